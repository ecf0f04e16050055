#include "agent/jobs/job.h"

#include <utility>

namespace latlab::agent {

void JobJoiner::begin(Stint& stint) {
    std::int64_t releasedNs = stint.releasedNs;
    if (!stint.wasReleased && m_loop.isOnGrid && m_lastReleaseNs) { // overdue, with no timer event
        releasedNs = std::min(*m_lastReleaseNs + m_loop.periodNs, stint.enteredNs);
    }
    const bool isEarly = m_lastReleaseNs && stint.dueNs != 0 && m_loop.isOnGrid &&
                         releasedNs - *m_lastReleaseNs < m_loop.periodNs / 10 * 9;
    m_shortGaps = isEarly ? m_shortGaps + 1 : 0;
    m_otherWaits = 0;
    // A due time from before the last release, such as zero, is a way to say "now".
    if (releasedNs < std::min(m_lastReleaseNs.value_or(INT64_MIN), stint.enteredNs)) {
        releasedNs = stint.enteredNs;
    }
    m_lastReleaseNs = releasedNs;
    m_job = {.releasedNs = releasedNs,
             .behindNs = std::max<std::int64_t>(stint.enteredNs - releasedNs, 0),
             .shares = std::move(stint.shares)};
    const bool isSleep =
        stint.wait.is(SystemCall::Kind::Sleep) || stint.wait.is(SystemCall::Kind::ClockSleep);
    if (isSleep && stint.wait.isRelative && m_loop.periodNs > 0 &&
        stint.askedNs > 2 * m_loop.periodNs) {
        m_job->oddSleepNs = stint.askedNs;
    }
    if (m_job->behindNs > 0) {
        m_job->shares.push_back({.state = JobState::Behind, .ns = m_job->behindNs});
    }
}

std::optional<Job> JobJoiner::take(Stint stint) {
    if (stint.wait.isSameAs(m_loop.wait)) {
        begin(stint);
    } else if (m_job) {
        if (stint.releasedNs > stint.enteredNs) {
            addShare(m_job->shares,
                     Share::asleep(stint.wait, stint.waker, stint.releasedNs - stint.enteredNs));
            m_otherWaits += stint.wait.isMutex ? 0 : 1;
        }
        for (const Share& share : stint.shares) {
            addShare(m_job->shares, share);
        }
    }
    if (!m_job) {
        return std::nullopt;
    }
    m_job->endNs = stint.endNs;
    m_job->cpuNs += stint.cpuNs;
    m_job->cpu = stint.cpu;
    m_job->priority = stint.priority;
    return stint.next.isSameAs(m_loop.wait) ? std::exchange(m_job, std::nullopt) : std::nullopt;
}

void JobJoiner::drop() {
    m_job.reset();
    m_lastReleaseNs.reset();
}

bool JobJoiner::hasLeftLoop() const {
    constexpr int many = 32;
    return m_shortGaps >= many ||
           (m_job && m_otherWaits >= many &&
            m_job->ownNs() > std::max<std::int64_t>(4 * m_loop.periodNs, 1'000'000'000));
}

} // namespace latlab::agent
