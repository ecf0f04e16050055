// Keeps each thread's worst jobs, with what happened around them.
#pragma once

#include "agent/jobs/stint_cutter.h"
#include "agent/jobs/thread_totals.h"

namespace latlab::agent {

/// A thread keeps its two worst jobs for each state that delayed a job most, so that every finding
/// has its evidence. Once the run's limit is near, each thread is still sure of one.
class WorstJobs {
public:
    /// The thread's wait for work, with no call if that is not known. Null for another program's.
    using WaitOf = std::function<const Wait*(int tid)>;

    void offer(const Job& job, const ThreadTotals& thread);
    /// Adds the surroundings to the jobs for which they are known by this time, or at the end to
    /// all.
    void complete(std::int64_t untilNs, bool isEnd, const Surroundings& around,
                  const WaitOf& waitOf);
    /// Those that were completed since the last call, with times from the start of the run.
    std::vector<Spike> take(std::int64_t startNs);

private:
    struct Slot {
        std::size_t series;
        JobState state;
        std::int64_t ownNs;
    };

    std::optional<std::size_t> slotFor(const Slot& wanted);

    std::vector<Slot> m_slots;
    std::map<std::size_t, Spike> m_waiting; ///< By slot, as are the next.
    std::map<std::size_t, Spike> m_complete;
};

} // namespace latlab::agent
