// Adds up the judged jobs of one thread.
#pragma once

#include "agent/common/stats/miss_counter.h"
#include "agent/common/wire/messages.h"
#include "agent/jobs/job.h"
#include <functional>

namespace latlab::agent {

class ThreadTotals {
public:
    /// What the totals need to know about the rest of the program.
    struct Program {
        std::function<bool(int tid)> hasThread;
        /// Whether the descriptor was closed after this time, and so may be another file now.
        std::function<bool(std::uint64_t descriptor, std::int64_t sinceNs)> wasClosed;
    };

    /// The run started at this time.
    ThreadTotals(ThreadProfile profile, std::int64_t startNs, std::int64_t keptAboveNs)
        : m_profile(std::move(profile)), m_startNs(startNs), m_keptAboveNs(keptAboveNs) {}

    void add(const Job& job, const Program& program);
    /// The part with its names, and with the place that the totals have for it.
    [[nodiscard]] JobPart named(const Share& share) const;

    /// Moves the samples since the last call into the update's slices. Adds its two series, if they
    /// are new or have changed.
    void report(Update& update);
    [[nodiscard]] ThreadProfile& profile() { return m_profile; }
    [[nodiscard]] const ThreadProfile& profile() const { return m_profile; }
    [[nodiscard]] std::int64_t lastEndNs() const { return m_lastEndNs; }

    /// The series' name, which the caller keeps unique.
    std::string label;
    MissCounter misses;

private:
    std::size_t positionOf(const Share& share);
    void addPart(const Job& job, const Share& share, bool isLargest, const Program& program);

    ThreadProfile m_profile;
    std::vector<Share> m_keys; ///< Of the profile's parts.
    std::int64_t m_startNs;
    std::optional<std::int64_t> m_firstReleaseNs;
    std::int64_t m_lastReleaseNs = 0;
    std::int64_t m_lastEndNs = 0;
    std::int64_t m_keptAboveNs;
    std::map<std::size_t, RawSamples> m_kept;
    Tally m_response;
    Tally m_execution;
    SeriesInfo m_reported;
};

/// The two series of a thread.
std::array<SeriesInfo, 2> seriesOfThread(const ThreadProfile& thread, const std::string& label);

} // namespace latlab::agent
