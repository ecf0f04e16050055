// The one rule by which a run meets or misses its deadline. It is in the shared code because the
// agent also judges, when it runs without the lab.
#pragma once

#include "agent/common/verdict/evidence.h"

namespace latlab {

enum class Verdict { None, Met, Missed };
/// "none", "met" or "missed".
const char* verdictName(Verdict verdict);

struct Judgement {
    Verdict verdict = Verdict::None;
    /// Why a run that has a deadline has no verdict.
    std::vector<EvidenceGap> reasons{};
    /// What missed the deadline, or else the main quantity that the deadline covers.
    std::string quantity{};
    std::optional<std::int64_t> maxNs{}; ///< Of that quantity.
    /// The position of the series with the worst sample that the deadline covers.
    /// Where the deadlines differ, the worst is the largest fraction of its deadline.
    std::optional<std::size_t> worstSeries{};
    std::optional<Nanoseconds> deadline{}; ///< Of that series, or else of the run.
    AllowedMisses allowed{};
    bool hasMisses = false; ///< Also if they are allowed.

    /// Whether the deadline is met so far, and the run only has to finish.
    [[nodiscard]] bool isMetSoFar() const {
        return reasons.size() == 1 && reasons.front().id == stillRunningGap;
    }
};

/// One delay beyond the deadline is a miss, and misses the deadline unless the run allows it. The
/// verdict "met" needs evidence without gaps.
Judgement judgeDeadline(const RunEvidence& run);

/// Whether the deadline applies to the end of the test's work, and no series has timed that. A
/// stored run can be like this.
bool lacksResponseTimes(const RunEvidence& run);

/// The exit statuses that report a run, for latlab and latlab-agent alike.
enum class RunStatus { Done = 0, Missed = 1, BrokeOff = 4, NoVerdict = 5 };
RunStatus statusOf(const Judgement& judgement, RunState state);

/// A series' quantity in words, such as "wake-up latency".
std::string quantityName(const std::string& quantity, const std::string& test);

} // namespace latlab
