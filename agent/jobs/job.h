// Joins a thread's stints into jobs.
#pragma once

#include "agent/jobs/loop_shape.h"

namespace latlab::agent {

struct Job {
    std::int64_t releasedNs = 0;
    std::int64_t endNs = 0;
    std::int64_t behindNs = 0;
    std::int64_t cpuNs = 0;
    int cpu = 0;
    int priority = 0;
    std::vector<Share> shares{};
    std::int64_t oddSleepNs = 0; ///< The relative sleep before it, if that was over two periods.

    [[nodiscard]] std::int64_t responseNs() const { return endNs - releasedNs; }
    /// Without the time for which earlier jobs are to blame.
    [[nodiscard]] std::int64_t ownNs() const { return responseNs() - behindNs; }
};

class JobJoiner {
public:
    explicit JobJoiner(const LoopShape& loop) : m_loop(loop) {}

    /// Returns the job that the stint ends.
    std::optional<Job> take(Stint stint);
    /// The job that has begun and not ended, up to the last stint.
    [[nodiscard]] const std::optional<Job>& open() const { return m_job; }
    /// Forgets that job.
    void drop();

    [[nodiscard]] const LoopShape& loop() const { return m_loop; }
    /// Whether the thread now waits for work elsewhere, or has a shorter period.
    [[nodiscard]] bool hasLeftLoop() const;

private:
    void begin(Stint& stint);

    LoopShape m_loop;
    std::optional<Job> m_job;
    std::optional<std::int64_t> m_lastReleaseNs;
    int m_otherWaits = 0; ///< In the open job.
    int m_shortGaps = 0;  ///< In a row.
};

} // namespace latlab::agent
