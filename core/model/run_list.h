// A list of runs, and the search through it.
#pragma once

#include "agent/common/catalog/catalog.h"
#include "agent/common/verdict/verdict.h"
#include "core/model/run_labels.h"

namespace latlab {

struct RunSummary {
    std::int64_t id = 0;
    RunLabels labels;
    std::string startedAt;
    std::string test;
    std::string target; ///< The display name.
    std::string kernel; ///< Its release, if known.
    bool imported = false;
    RunState state = RunState::Running;
    std::int64_t elapsedNs = 0;
    std::string warningIds;
    std::optional<std::int64_t> maxNs;
    std::optional<Nanoseconds> deadline;
    bool maxIsLowerBound = false;
    bool dated = true; ///< Otherwise its time is only that of the import.
    Verdict verdict = Verdict::None;
    std::string quantity{}; ///< The one that the verdict is about.
    bool isMetSoFar = false;
    std::int64_t experiment = 0; ///< The one that it is a trial of, if any.
    std::string experimentName{};
    std::string allowedMisses{}; ///< As in its setting.

    [[nodiscard]] bool hasDeadline() const {
        return deadline || traitsOfTest(test).sampling == Sampling::Jobs;
    }
    bool operator==(const RunSummary&) const = default;
};

/// An empty field matches every run.
struct RunFilter {
    std::string search; ///< Words that must all occur, in any case, in the run's line or notes.
    std::string target;
    std::string test;
    std::string kernel;
    std::string tag;

    [[nodiscard]] bool passes(const RunSummary& run) const;
    bool operator==(const RunFilter&) const = default;
};

} // namespace latlab
