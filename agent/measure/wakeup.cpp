// The wakeup test: records other tasks from the kernel's trace. Each CPU has a series for the whole
// wait; those for the timer offset, the wake-up delay and preemptions follow.
#include "agent/measure/traced.h"
#include "agent/protocol/kernel_text.h"
#include "agent/protocol/text.h"
#include "agent/record/sections.h"
#include "agent/record/wakeup_events.h"
#include "agent/system/clock.h"
#include "agent/system/facts.h"
#include "agent/system/files.h"
#include "agent/system/threads.h"
#include "agent/trace/ring.h"

#include <algorithm>
#include <sys/resource.h>

namespace latlab::agent {
namespace {

/// The task with the longest wait, from the reader to the supervisor.
struct WorstWait {
    std::atomic<std::uint32_t> version{0}; ///< Odd while it is written.
    std::int64_t sumNs = -1;
    WakeupStep step;

    void offer(std::int64_t ns, const WakeupStep& ran) {
        if (ns > sumNs) {
            ++version;
            sumNs = ns;
            step = ran;
            ++version;
        }
    }

    void report(std::uint32_t& reported, Update& update) const {
        const std::uint32_t before = version;
        const WakeupStep ran = step;
        const Nanoseconds sum(sumNs);
        std::atomic_thread_fence(std::memory_order_acquire);
        if (before % 2 == 0 && before == version && std::exchange(reported, before) != before) {
            const int priority = ran.priority < 0 ? 100 : std::max(99 - ran.priority, 0);
            update.events.push_back({std::clamp<std::int64_t>(ran.atNs, 0, update.endNs),
                                     "worst",
                                     printable(ran.name.data()),
                                     {{{"tid", ran.task},
                                       {"priority", priority},
                                       {"cpu", ran.cpu},
                                       {"latency", sum}}}});
            if (ran.priority == unknownPriority) {
                update.events.back().settings.values.erase("priority");
            }
        }
    }
};

/// The CPU on which a task is ready to run, and the time for which it has run so far.
std::optional<std::pair<int, std::string>> readyOn(int tid) {
    constexpr std::size_t cpuField = 36;
    const std::string folder = "/proc/" + std::to_string(tid) + "/task/" + std::to_string(tid);
    const std::string stat = readText(folder + "/stat").value_or("");
    const auto fields = wordsOf(stat.substr(stat.rfind(')') + 1));
    if (fields.size() <= cpuField || fields[0] != "R") {
        return std::nullopt;
    }
    return std::pair(static_cast<int>(parseInteger(fields[cpuField]).value_or(-1)),
                     readText(folder + "/schedstat").value_or(fields[11] + ' ' + fields[12]));
}

class WakeupReader {
public:
    WakeupReader(WakeupEvents& events, const CpuList& traced, CpuList measured,
                 std::int64_t durationNs, WorstWait& worst)
        : m_events(events), m_cpus(std::move(measured)), m_durationNs(durationNs), m_worst(worst),
          m_lastSeenNs(traced.size()), m_lost(traced.size()) {
        setpriority(PRIO_PROCESS, 0, -20); // ahead of the loads, or the kernel's buffer would fill
        for (const int cpu : traced) {
            m_rings.emplace_back(events.instance(), cpu);
        }
    }

    void run(const SharedCounters& counters) {
        // The trace of a spike must still be there when the spike is noted.
        const bool isExplained = counters.series()[0].spikes.aboveNs != INT64_MAX;
        const std::int64_t pollNs = (isExplained ? 25 : 100) * nsPerMs;
        m_events.instance().set("tracing_on", "1");
        const std::int64_t startNs = counters.control().startNs;
        std::int64_t endNs = m_durationNs > 0 ? startNs + m_durationNs : INT64_MAX;
        for (std::int64_t untilNs = 0; untilNs < endNs;) {
            sleepNs(pollNs);
            endNs = counters.control().stopped() ? std::min(endNs, nowNs()) : endNs;
            // Another CPU may still be writing an event that it has dated already.
            untilNs = std::min(nowNs() - 2 * nsPerMs, endNs);
            for (std::size_t i = 0; i < m_rings.size(); ++i) {
                readRing(i, untilNs, counters);
            }
            takeSteps(untilNs, counters);
        }
        counters.control().metrics[0] += m_events.dropped();
        noteStarved(counters);
    }

private:
    void readRing(std::size_t i, std::int64_t untilNs, const SharedCounters& counters) {
        TraceRing& ring = m_rings[i];
        const std::ptrdiff_t old = std::ssize(m_steps);
        bool lostSome = false;
        ring.drain(untilNs, [&](std::string_view page) {
            if (PageCursor::followsLoss(page)) {
                m_steps.push_back(
                    {m_lastSeenNs[i], WakeupStep::Kind::Lost, 0, PageCursor::startOf(page)});
                lostSome = true;
            }
            PageCursor cursor(page, ring.longBytes());
            while (const auto record = cursor.next()) {
                m_events.decode(*record, ring.cpu(), m_steps);
                m_lastSeenNs[i] = record->timeNs;
            }
        });
        if (old > 0 && old < std::ssize(m_steps) && m_steps[old].atNs < m_steps[old - 1].atNs) {
            std::ranges::inplace_merge(m_steps, m_steps.begin() + old, {}, &WakeupStep::atNs);
        }
        if (lostSome) {
            const std::int64_t lost = std::max(ring.lostEvents(), m_lost[i] + 1);
            counters.control().metrics[0] += lost - std::exchange(m_lost[i], lost);
        }
    }

    void takeSteps(std::int64_t untilNs, const SharedCounters& counters) {
        const std::int64_t startNs = counters.control().startNs;
        auto step = m_steps.begin();
        for (; step != m_steps.end() && step->atNs <= untilNs; ++step) {
            const auto wakeup = m_matcher.take(*step);
            const auto position = wakeup ? positionIn(m_cpus, step->cpu) : std::nullopt;
            if (!position) {
                continue;
            }
            const auto series = counters.series().subspan(*position);
            step->atNs -= startNs;
            // A deadline task that yields until its next period looks just the same.
            if (wakeup->preemptedNs && step->priority >= 0) {
                series[3 * m_cpus.size()].record(*wakeup->preemptedNs, step->atNs, 0);
            }
            if (!wakeup->delayNs) {
                continue;
            }
            series[0].record(wakeup->sumNs(), step->atNs, 0, step->task);
            if (wakeup->timerOffsetNs) {
                series[m_cpus.size()].record(*wakeup->timerOffsetNs, step->atNs - *wakeup->delayNs,
                                             0);
            }
            series[2 * m_cpus.size()].record(*wakeup->delayNs, step->atNs, 0);
            m_worst.offer(wakeup->sumNs(), *step);
        }
        m_steps.erase(m_steps.begin(), step);
    }

    void noteWaiting(int tid, std::int64_t sinceNs, std::size_t position,
                     const SharedCounters& counters) const {
        SeriesCounter& counter = counters.series()[position];
        const auto thread = readThread(tid, tid);
        if (!thread || sinceNs >= counter.dueAtNs) {
            return;
        }
        counter.dueAtNs = sinceNs;
        counter.dueTask = tid;
        WakeupStep step{.atNs = nowNs() - counters.control().startNs,
                        .task = tid,
                        .cpu = m_cpus[position],
                        .priority = kernelPriorityOf(*thread)};
        thread->name.copy(step.name.data(), step.name.size() - 1);
        m_worst.offer(step.atNs - sinceNs, step);
    }

    /// A task that never got to run has no switch, and would be the worst case of all.
    void noteStarved(const SharedCounters& counters) const {
        constexpr std::int64_t pauseNs = 20 * nsPerMs;
        std::vector<std::tuple<int, std::int64_t, std::pair<int, std::string>>> suspects;
        auto waiting = m_matcher.waiting();
        for (const int tid : m_events.pairedTasks()) {
            waiting.emplace_back(tid, nowNs());
        }
        for (const auto& [tid, sinceNs] : waiting) {
            const bool ranSince = std::ranges::any_of(m_steps, [tid = tid](const WakeupStep& step) {
                return step.task == tid && step.kind != WakeupStep::Kind::Woken;
            });
            if (const auto state =
                    !ranSince && m_events.isChosen(tid) ? readyOn(tid) : std::nullopt) {
                suspects.emplace_back(tid, sinceNs, *state);
            }
        }
        sleepNs(suspects.empty() ? 0 : pauseNs);
        for (const auto& [tid, sinceNs, state] : suspects) {
            if (const auto position = positionIn(m_cpus, state.first);
                position && readyOn(tid) == state) {
                noteWaiting(tid, sinceNs - counters.control().startNs, *position, counters);
            }
        }
    }

    WakeupEvents& m_events;
    CpuList m_cpus;
    std::int64_t m_durationNs;
    WorstWait& m_worst;
    std::vector<TraceRing> m_rings;
    std::vector<std::int64_t> m_lastSeenNs;
    std::vector<std::int64_t> m_lost;
    std::vector<WakeupStep> m_steps; ///< Read, and not yet taken; by time.
    WakeupMatcher m_matcher;
};

std::shared_ptr<WakeupEvents> startRecording(TestPlan& plan, const std::string& source,
                                             const CpuList& traced, const TaskChoice& tasks) {
    plan.tracing.reset(); // what an attempt before has left must go first
    plan.tracing = std::make_shared<Tracing>();
    const bool byTriggers = source != "tracepoints" && collectFacts()["hist_triggers"] == "1";
    plan.inForce.values["source"] = byTriggers ? "hist" : "tracepoints";
    try {
        return std::make_shared<WakeupEvents>(*plan.tracing, traced, tasks, byTriggers);
    } catch (const Failure&) { // the triggers of an older kernel may know less
        if (!byTriggers || source != "auto") {
            throw;
        }
    }
    return startRecording(plan, "tracepoints", traced, tasks);
}

} // namespace

TestPlan planWakeup(const Settings& settings, const CpuList& cpus) {
    TestPlan plan;
    const TaskChoice tasks(settings);
    // A task can be woken from any CPU, and its timer can fire on any.
    const CpuList traced =
        cpusInList(readText("/sys/devices/system/cpu/online").value_or("")).value_or(cpus);
    const auto events = startRecording(plan, settings.text("source"), traced, tasks);
    const auto worst = std::make_shared<SharedArray<WorstWait>>(1);
    const std::int64_t durationNs = settings.nsOf("duration");
    plan.sliceNs = nsPerSecond;
    plan.warnings = tasks.warnings();
    plan.waiters = tasks.filter("");
    plan.metrics = {lostEventsMetric};
    plan.noteEvents = [worst, reported = 0U](Update& update) mutable {
        (*worst)[0].report(reported, update);
    };
    addTracedSeries(plan, cpus, "sum", "", "latency", 0);
    addTracedSeries(plan, cpus, "timer", " timer offset", "timer_offset", 0);
    addTracedSeries(plan, cpus, "wakeup", " wake-up delay", "wakeup_delay", 0);
    addTracedSeries(plan, cpus, "preempted", " preempted", "preempted", 0);
    plan.tasks.push_back({"latlab-trace", std::nullopt, [=]() -> Loop {
                              return [reader = std::make_shared<WakeupReader>(
                                          *events, traced, cpus, durationNs, (*worst)[0])](
                                         const SharedCounters& counters) { reader->run(counters); };
                          }});
    if (settings.flag("sections")) {
        addSections(plan, events->instance(), cpus, durationNs);
    }
    return plan;
}

} // namespace latlab::agent
