#include "agent/jobs/worst_jobs.h"

#include "agent/common/util/text.h"

namespace latlab::agent {
namespace {

/// A delay that is under a tenth of the job counts only if it is a fault.
JobState mainDelayOf(const Job& job) {
    JobState state = JobState::Running;
    std::int64_t largestNs = 0;
    for (const Share& share : job.shares) {
        if (share.state != JobState::Running && share.state != JobState::Behind &&
            share.ns > largestNs &&
            (share.ns >= job.ownNs() / 10 || share.state == JobState::Faulting)) {
            state = share.state;
            largestNs = share.ns;
        }
    }
    return state;
}

class JobExcerpt {
public:
    JobExcerpt(Spike& spike, std::int64_t fromNs, std::int64_t toNs)
        : m_spike(spike), m_job(spike.job.value()), m_fromNs(fromNs), m_toNs(toNs) {}

    void fill(const Surroundings& around, const WorstJobs::WaitOf& waitOf) {
        m_job.threads[m_spike.task] = m_job.name;
        for (std::size_t cpu = 0; cpu < around.cpus.size(); ++cpu) {
            addCpu(around.cpus[cpu].history, static_cast<int>(cpu), waitOf);
        }
        for (const StateSpan& state : around.states) {
            if (state.endNs > m_fromNs && state.startNs < m_toNs) {
                addState(state, waitOf(state.task));
            }
        }
        keepLongestSpans();
        m_job.wakes = nearest(around.wakes);
        m_job.releases = nearest(around.releases);
    }

private:
    using Span = JobTrace::Span;

    /// Adds the CPU only if one of the program's threads ran on it.
    void addCpu(const CpuHistory& history, int cpu, const WorstJobs::WaitOf& waitOf) {
        const std::size_t before = m_job.spans.size();
        bool isUsed = cpu == m_spike.cpu;
        const std::int64_t knownNs = history.walk(
            m_fromNs, m_toNs, [&](const Occupant& one, std::int64_t startNs, std::int64_t endNs) {
                if (one.task != 0 && waitOf(one.task) != nullptr) {
                    isUsed = true;
                    m_job.threads.try_emplace(one.task, printable(one.name.data()));
                }
                if (!one.isIdle()) {
                    m_job.spans.push_back(
                        {one.kind, cpu, one.task, one.priority, startNs, endNs, one.name.data()});
                }
            });
        m_job.spans.resize(isUsed ? m_job.spans.size() : before);
        m_job.isThinned = m_job.isThinned || (cpu == m_spike.cpu && knownNs > m_spike.startNs());
    }

    void addState(const StateSpan& state, const Wait* forWork) {
        // Until a thread's loop is known, only a mutex is surely not its wait for work.
        const bool mayBeIdle =
            state.wait.call != nullptr && state.wait.call->mayWaitForWork() && !state.wait.isMutex;
        const bool isIdle = state.kind == Span::Kind::Blocked && forWork != nullptr &&
                            (forWork->call == nullptr ? mayBeIdle : state.wait.isSameAs(*forWork));
        if (m_job.threads.contains(state.task) && !isIdle) {
            const bool isNamed = state.kind == Span::Kind::Blocked && state.wait.call != nullptr;
            m_job.spans.push_back({state.kind, 0, state.task, 0, std::max(state.startNs, m_fromNs),
                                   std::min(state.endNs, m_toNs),
                                   isNamed ? state.wait.call->name : ""});
        }
    }

    void keepLongestSpans() {
        if (m_job.spans.size() > maxJobSpans) {
            const auto weight = [this](const Span& span) {
                const bool isInside = span.endNs > m_spike.startNs() && span.startNs < m_spike.atNs;
                return std::pair(isInside && span.task == m_spike.task,
                                 (span.endNs - span.startNs) * (isInside ? 10 : 1));
            };
            std::ranges::nth_element(m_job.spans, m_job.spans.begin() + maxJobSpans, std::greater(),
                                     weight);
            m_job.spans.resize(maxJobSpans);
            m_job.isThinned = true;
        }
        std::ranges::sort(m_job.spans, {}, &Span::startNs);
        for (Span& span : m_job.spans) {
            span.name = printable(span.name);
        }
    }

    /// Those that are nearest to the job's release or to its end.
    template <typename Item>
    [[nodiscard]] std::vector<Item> nearest(const std::deque<Item>& items) const {
        constexpr std::size_t kept = maxJobSpans / 4;
        std::vector<Item> found;
        std::ranges::copy_if(items, std::back_inserter(found), [this](const Item& item) {
            return item.atNs >= m_fromNs && item.atNs <= m_toNs;
        });
        std::ranges::sort(found, {}, [this](const Item& item) {
            return std::min(std::abs(item.atNs - m_spike.startNs()),
                            std::abs(item.atNs - m_spike.atNs));
        });
        found.resize(std::min(found.size(), kept));
        return found;
    }

    Spike& m_spike;
    JobTrace& m_job;
    std::int64_t m_fromNs;
    std::int64_t m_toNs;
};

} // namespace

std::optional<std::size_t> WorstJobs::slotFor(const Slot& wanted) {
    std::optional<std::size_t> leastAlike;
    std::optional<std::size_t> leastOwn;
    int alike = 0;
    for (std::size_t i = 0; i < m_slots.size(); ++i) {
        const auto isLess = [&](const auto& least) {
            return !least || m_slots[i].ownNs < m_slots[*least].ownNs;
        };
        if (m_slots[i].series == wanted.series) {
            const bool isAlike = m_slots[i].state == wanted.state;
            leastOwn = isLess(leastOwn) ? i : leastOwn;
            leastAlike = isAlike && isLess(leastAlike) ? i : leastAlike;
            alike += isAlike ? 1 : 0;
        }
    }
    if (alike < 2 && m_slots.size() < (leastOwn ? maxSpikes - maxThreads : maxSpikes)) {
        m_slots.push_back(wanted);
        return m_slots.size() - 1;
    }
    const auto replaced = leastAlike ? leastAlike : leastOwn;
    if (!replaced || wanted.ownNs <= m_slots[*replaced].ownNs) {
        return std::nullopt;
    }
    m_slots[*replaced] = wanted;
    return replaced;
}

void WorstJobs::offer(const Job& job, const ThreadTotals& thread) {
    const ThreadProfile& profile = thread.profile();
    const auto slot =
        job.ownNs() > 0 ? slotFor({profile.series, mainDelayOf(job), job.ownNs()}) : std::nullopt;
    if (!slot) {
        return;
    }
    JobTrace trace{static_cast<int>(*slot), profile.name, job.priority, profile.deadlineNs};
    for (const Share& share : job.shares) {
        trace.parts.push_back(thread.named(share));
    }
    m_waiting[*slot] = {.series = profile.series,
                        .cpu = job.cpu,
                        .atNs = job.endNs,
                        .latencyNs = job.responseNs(),
                        .task = profile.tid,
                        .job = std::move(trace)};
    m_complete.erase(*slot);
}

void WorstJobs::complete(std::int64_t untilNs, bool isEnd, const Surroundings& around,
                         const WaitOf& waitOf) {
    constexpr std::int64_t longestWaitNs = 50'000'000; // or the history could be overwritten
    for (auto next = m_waiting.begin(); next != m_waiting.end();) {
        const auto entry = next++;
        Spike& spike = entry->second;
        const std::int64_t marginNs = std::max(
            spike.latencyNs, std::min(spike.job.value().deadlineNs * 2, 10 * spike.latencyNs));
        const std::int64_t toNs = spike.atNs + std::min(marginNs, longestWaitNs);
        if (toNs <= untilNs || isEnd) {
            JobExcerpt(spike, spike.startNs() - marginNs, std::min(toNs, untilNs))
                .fill(around, waitOf);
            m_complete.insert(m_waiting.extract(entry));
        }
    }
}

std::vector<Spike> WorstJobs::take(std::int64_t startNs) {
    std::vector<Spike> spikes;
    for (auto& [slot, spike] : std::exchange(m_complete, {})) {
        JobTrace& job = spike.job.value();
        spike.atNs -= startNs;
        for (JobTrace::Span& span : job.spans) {
            span.startNs -= startNs;
            span.endNs -= startNs;
        }
        for (JobTrace::Wake& wake : job.wakes) {
            wake.atNs -= startNs;
        }
        for (JobTrace::Release& release : job.releases) {
            release.atNs -= startNs;
        }
        spikes.push_back(std::move(spike));
    }
    return spikes;
}

} // namespace latlab::agent
