// What is wrong in a program, from the totals of its threads. docs/application.md has the rules.
#pragma once

#include "core/model/run.h"

namespace latlab {

struct ProgramFinding {
    enum class Kind {
        PriorityInversion,
        LockWait,
        PageFaults,
        BlockingIo,
        Overrun,
        Preempted,
        RelativeSleep,
        NotRealTime,
        PriorityOrder
    };

    Kind kind = Kind::Preempted;
    std::size_t thread = 0; ///< A position among the run's threads.
    PartTotal evidence{};   ///< Its worst part is what the finding cost one job.
    std::string summary{};
    std::string fix{};
};
inline constexpr std::array programFindingNames{
    "priority-inversion", "lock-wait",      "page-faults",  "blocking-io",   "overrun",
    "preempted",          "relative-sleep", "not-realtime", "priority-order"};
inline constexpr std::array programFindingTitles{
    "Priority inversion", "Lock wait",      "Page faults",   "Blocking I/O",  "Overrun",
    "Preempted",          "Relative sleep", "Not real-time", "Priority order"};

/// The one that cost a job the most time is first.
std::vector<ProgramFinding> findingsOfProgram(const Run& run);

/// The one to show first: that with the most misses of the thread that the verdict is about, or
/// else with the most misses, or else the first. Null if there is none.
const ProgramFinding* mainFindingOf(const Run& run, const std::vector<ProgramFinding>& findings);

/// The position of the spike to show first. For a program it is the worst job of that thread.
std::size_t mainSpikeOf(const Run& run);

/// The misses that are the board's and not the program's, or empty text.
std::string lateWakeUpsSentence(const Run& run);

/// The main finding, or that there is none, and those misses. It is empty while there are no jobs.
std::string findingsSentence(const Run& run, bool withFix = false);

/// The kernel's priority as "priority 80", "a normal thread" or "SCHED_DEADLINE".
std::string priorityWords(int kernelPriority);

} // namespace latlab
