// A test plan: checks that must pass, and then runs in order, each with its limits.
#pragma once

#include "agent/common/verdict/verdict.h"
#include "agent/common/wire/json.h"
#include "core/model/requirement.h"

namespace latlab {

struct PercentileName {
    const char* name;
    std::uint64_t oneIn;
};
inline constexpr auto percentileNames = std::to_array<PercentileName>({{"p50", 2},
                                                                       {"p90", 10},
                                                                       {"p99", 100},
                                                                       {"p99.9", 1000},
                                                                       {"p99.99", 10'000},
                                                                       {"p99.999", 100'000}});

struct StepLimits {
    std::optional<Nanoseconds> max{};
    std::map<std::uint64_t, Nanoseconds> percentiles{}; ///< By the `oneIn` of their names.
    std::uint64_t misses = 0;                           ///< Of the run's deadline.
};

struct PlanStep {
    Preset run; ///< Its name is the step's.
    StepLimits limits{};
    int line = 0; ///< In the plan's file. It is not stored.
};

struct TestPlan {
    std::string name{};
    std::string about{};
    std::vector<std::string> checks{};
    std::vector<PlanStep> steps{};
    /// With a tolerance, each step must also be no worse than in the last accepted result.
    std::optional<double> gateTolerance{};
    std::string fileName{}; ///< An absolute path, or the id of a plan that comes with the lab.

    [[nodiscard]] bool checksProgram() const;
};

/// A plan as it is run on one target.
struct Qualification {
    TestPlan plan;
    std::string program{}; ///< For the checks of a program.
    std::int64_t planRun =
        0; ///< The id of the first experiment of those that were started together.
    std::optional<std::vector<Finding>> findings{}; ///< Of the plan's checks, once they are made.
    std::optional<Failure> trouble{};               ///< Why it last stopped before its end.
    std::int64_t acceptance = 0; ///< Zero unless it was accepted. A later acceptance is higher.
};

Json toJson(const Qualification& qualification);
Qualification qualificationFrom(const Json& json);

/// What a step's limits are compared with.
struct StepEvidence {
    RunState state = RunState::Running;
    std::vector<EvidenceGap> gaps{};
    std::optional<std::int64_t> worstNs{}; ///< Of all that a deadline covers.
    Tally tally{}; ///< Of the response times, or else of the first quantity.
    std::uint64_t overruns = 0;
    /// A histogram's bucket can lie across the deadline. Once it is missed, overruns count as
    /// misses.
    std::uint64_t fewestMisses = 0;
    std::uint64_t mostMisses = 0;
    bool bearsMisses = false; ///< Its bursts of misses are within what its setting allows.
    std::string bursts{};     ///< A sentence on them.

    static StepEvidence of(const Run& run);
};

/// One thing that a plan demands.
struct Demand {
    Verdict verdict = Verdict::None;
    std::string text; ///< A sentence.
};
/// Missed if any is, and otherwise met only if there are some and all are.
Verdict verdictOfAll(std::span<const Demand> demands);

Demand demandOfCheck(const Finding& finding);
/// One for each limit, after one for each gap in the evidence.
std::vector<Demand> demandsOfStep(const PlanStep& step, const StepEvidence& evidence);

} // namespace latlab
