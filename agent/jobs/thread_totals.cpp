#include "agent/jobs/thread_totals.h"

#include "agent/common/verdict/evidence.h"
#include "agent/jobs/places.h"

namespace latlab::agent {

std::array<SeriesInfo, 2> seriesOfThread(const ThreadProfile& thread, const std::string& label) {
    const std::string number = std::to_string(thread.series / 2);
    const bool isJudged = thread.series == 0 || thread.isJudged();
    SeriesInfo response{"response" + number,
                        label,
                        isJudged ? responseTimeQuantity : backgroundQuantity,
                        std::nullopt,
                        {}};
    response.effective.set(key::cpus, thread.cpus);
    SeriesInfo execution{"execution" + number, label + " execution", executionQuantity,
                         std::nullopt, response.effective};
    if (thread.tid != 0) {
        response.effective.set(key::tid, thread.tid);
        response.effective.set(key::policy, thread.policy);
        response.effective.set(
            key::priority,
            thread.priority < 0 ? 0 : std::max(firstNormalPriority - 1 - thread.priority, 0));
        response.effective.set(key::interval, Nanoseconds(thread.periodNs));
        response.effective.set(key::deadline, Nanoseconds(thread.deadlineNs));
    }
    return {response, execution};
}

std::size_t ThreadTotals::positionOf(const Share& share) {
    const auto find = [this](const Share& wanted) {
        return static_cast<std::size_t>(
            std::ranges::find_if(m_keys, [&](const Share& key) { return key.isSameAs(wanted); }) -
            m_keys.begin());
    };
    if (const std::size_t position = find(share); position < m_keys.size()) {
        return position;
    }
    const auto hasName = [](const Share& key) {
        return key.other.name[0] != 0 || key.call != nullptr;
    };
    // When the list is full, the named part that matters least joins the nameless one of its kind.
    if (hasName(share) &&
        std::cmp_greater_equal(std::ranges::count_if(m_keys, hasName), maxParts - 8)) {
        const auto weight = [&](const Share& key) {
            const PartTotal& part = m_profile.parts[static_cast<std::size_t>(&key - m_keys.data())];
            return std::tuple(!hasName(key), part.threats > 0, part.worst.ns);
        };
        const auto least =
            static_cast<std::size_t>(std::ranges::min_element(m_keys, {}, weight) - m_keys.begin());
        if (share.ns <= m_profile.parts[least].worst.ns) {
            return positionOf({.state = share.state});
        }
        const PartTotal old = std::exchange(m_profile.parts[least], {});
        m_keys[least] = share;
        PartTotal& rest = m_profile.parts[positionOf({.state = old.worst.state})];
        rest.totalNs += old.totalNs;
        rest.count += old.count;
        return least;
    }
    m_keys.push_back(share);
    m_profile.parts.push_back({.worst = {.state = share.state}});
    return m_keys.size() - 1;
}

void ThreadTotals::addPart(const Job& job, const Share& share, bool isLargest,
                           const Program& program) {
    PartTotal& part = m_profile.parts[positionOf(share)];
    part.totalNs += std::max<std::int64_t>(share.ns, 0);
    part.count += share.count;
    ++part.jobs;
    const bool isWorst = share.ns > part.worst.ns;
    if (isWorst) {
        std::string place = std::move(part.worst.place);
        part.worst = partOf(share);
        part.worst.place = std::move(place);
        part.worstAtNs = job.endNs - m_startNs;
    }
    if (share.state == JobState::Faulting && isWorst) {
        const std::string place = faultPlaceOf(m_profile.tid, share);
        part.worst.place = place.empty() ? part.worst.place : place;
    } else if (share.state == JobState::Blocked && share.call != nullptr &&
               share.call->takesDescriptor()) {
        if (program.wasClosed(share.where, m_firstReleaseNs.value_or(0))) {
            part.worst.place.clear();
        } else if (part.worst.place.empty()) {
            part.worst.place = fileOf(m_profile.tid, share.where);
        }
    }
    const std::int64_t deadlineNs = m_profile.deadlineNs;
    if (deadlineNs == 0 || job.ownNs() <= deadlineNs / 5 * 4) {
        return;
    }
    const bool isMiss = job.ownNs() > deadlineNs;
    const bool decides =
        share.ns >= job.ownNs() - deadlineNs || (isLargest && job.cpuNs <= deadlineNs);
    const bool isLarge = share.ns >= deadlineNs / 10;
    const bool isToBlame = share.state == JobState::Running
                               ? isMiss && share.ns > deadlineNs / 10 * 9
                           : isMiss ? decides && (isLarge || isLargest)
                                    : isLarge;
    part.threats += isToBlame ? 1 : 0;
    part.misses += isToBlame && isMiss ? 1 : 0;
}

void ThreadTotals::add(const Job& job, const Program& program) {
    const std::int64_t atNs = job.endNs - m_startNs;
    m_response.add(job.responseNs(), atNs);
    m_execution.add(job.cpuNs, atNs);
    if (job.responseNs() > m_keptAboveNs) {
        m_kept[m_profile.series].push_back({atNs, job.responseNs()});
    }
    if (job.cpuNs > m_keptAboveNs) {
        m_kept[m_profile.series + 1].push_back({atNs, job.cpuNs});
    }
    if (m_firstReleaseNs) {
        const std::int64_t gapNs = std::max<std::int64_t>(job.releasedNs - m_lastReleaseNs, 1);
        const std::int64_t periodNs = m_profile.periodNs;
        m_profile.shortestGapNs =
            m_profile.shortestGapNs == 0 ? gapNs : std::min(m_profile.shortestGapNs, gapNs);
        if (m_profile.releasedBy == ReleasedBy::Timer && m_profile.sleepNs == 0 && periodNs > 0 &&
            gapNs > periodNs * 3 / 2) {
            const auto skipped = static_cast<std::uint64_t>((gapNs - periodNs / 2) / periodNs);
            m_response.moments.missedPeriods += skipped;
            misses.miss(skipped);
        }
    } else {
        m_firstReleaseNs = job.releasedNs;
    }
    m_lastReleaseNs = job.releasedNs;
    m_lastEndNs = job.endNs;
    m_profile.cpu = job.cpu;
    m_profile.priority = job.priority;
    if (m_profile.deadlineNs > 0 && job.responseNs() > m_profile.deadlineNs) {
        ++m_profile.misses;
        misses.miss();
    } else {
        misses.hit();
    }
    std::int64_t blockedNs = 0;
    std::int64_t latencyNs = 0;
    std::int64_t largestNs = 0;
    for (const Share& share : job.shares) {
        const bool isForeign = share.state == JobState::Preempted &&
                               (share.other.task == 0 || share.other.priority > job.priority ||
                                !program.hasThread(share.other.task));
        blockedNs +=
            share.state == JobState::Locked || share.state == JobState::Blocked ? share.ns : 0;
        latencyNs += isForeign || share.state == JobState::Waking ? share.ns : 0;
        largestNs = share.state == JobState::Running || share.state == JobState::Behind
                        ? largestNs
                        : std::max(largestNs, share.ns);
    }
    for (const Share& share : job.shares) {
        addPart(job, share, share.ns == largestNs, program);
    }
    m_profile.worstBlockedNs = std::max(m_profile.worstBlockedNs, blockedNs);
    m_profile.worstLatencyNs = std::max(m_profile.worstLatencyNs, latencyNs);
}

JobPart ThreadTotals::named(const Share& share) const {
    JobPart part = partOf(share);
    for (std::size_t i = 0; i < m_keys.size(); ++i) {
        part.place = m_keys[i].isSameAs(share) ? m_profile.parts[i].worst.place : part.place;
    }
    return part;
}

void ThreadTotals::report(Update& update) {
    const std::size_t position = m_profile.series;
    update.slices.at(position) = std::exchange(m_response, {});
    update.slices.at(position + 1) = std::exchange(m_execution, {});
    update.samples.merge(m_kept);
    auto series = seriesOfThread(m_profile, label);
    // A series keeps its quantity, even if the thread changes its policy.
    series[0].quantity = m_reported.quantity.empty() ? series[0].quantity : m_reported.quantity;
    if (std::exchange(m_reported, series[0]) != series[0]) {
        update.series[position] = series[0];
        update.series[position + 1] = series[1];
    }
}

} // namespace latlab::agent
