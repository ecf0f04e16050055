// The wakeup test: records other tasks from the kernel's trace. Each CPU has a series for the whole
// wait; those for the timer offset, the wake-up delay and preemptions follow.
#include "agent/common/catalog/availability.h"
#include "agent/common/catalog/common_parameters.h"
#include "agent/common/util/kernel_text.h"
#include "agent/common/util/text.h"
#include "agent/measure/traced.h"
#include "agent/record/named_tasks.h"
#include "agent/record/ready_tasks.h"
#include "agent/record/sections.h"
#include "agent/record/wakeup_events.h"
#include "agent/system/clock.h"
#include "agent/system/cpus.h"
#include "agent/system/files.h"
#include "agent/system/threads.h"
#include "agent/trace/facts.h"
#include "agent/trace/merger.h"

#include <algorithm>

namespace latlab::key {
constexpr Key<std::int64_t> cpu{"cpu"};
} // namespace latlab::key

namespace latlab::agent {
namespace {

using namespace describe;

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

    void report(Event::Kind kind, std::uint32_t& reported, Update& update) const {
        const std::uint32_t before = version;
        const WakeupStep ran = step;
        const Nanoseconds sum(sumNs);
        std::atomic_thread_fence(std::memory_order_acquire);
        if (before % 2 == 0 && before == version && std::exchange(reported, before) != before) {
            const int priority = ran.priority < 0 ? 100 : std::max(99 - ran.priority, 0);
            update.events.push_back({std::clamp<std::int64_t>(ran.atNs, 0, update.endNs),
                                     kind,
                                     printable(ran.name.data()),
                                     {{{key::tid.name, ran.task},
                                       {key::priority.name, priority},
                                       {key::cpu.name, ran.cpu},
                                       {key::latency.name, sum}}}});
            if (ran.priority == unknownPriority) {
                update.events.back().settings.values.erase(key::priority.name);
            }
        }
    }
};

/// What the reader passes to the supervisor, besides the samples.
struct RecordingState {
    explicit RecordingState(NamedTasks tasks) : named(std::move(tasks)) {}

    SharedArray<WorstWait> worst{2}; ///< Of the wake-ups, and of the preemptions.
    NamedTasks named;
};

class WakeupReader {
public:
    WakeupReader(WakeupEvents& events, const TaskChoice& tasks, const CpuList& traced,
                 CpuList measured, std::int64_t durationNs, RecordingState& news)
        : m_events(events), m_cpus(std::move(measured)), m_durationNs(durationNs), m_news(news),
          m_matcher(events.completeSinceNs()), m_early(tasks) {
        runAheadOfLoads(); // or the trace buffer would fill
        m_merger.add(events.instance(), traced);
    }

    void run(const SharedCounters& counters) {
        // The trace of a spike must still be there when the spike is noted.
        const bool isExplained = counters.series()[0].spikes.aboveNs != INT64_MAX;
        const std::int64_t pollNs = (isExplained ? 25 : 100) * nsPerMs;
        m_endNs = m_durationNs > 0 ? counters.control().startNs + m_durationNs : INT64_MAX;
        for (std::int64_t untilNs = 0; (untilNs = readTrace(counters)) < m_endNs;) {
            m_news.named.noteStopped();
            sleepNs(m_early.any() ? nsPerMs : std::clamp(m_endNs - untilNs, unsettledNs, pollNs));
            m_endNs = counters.control().stopped() ? std::min(m_endNs, nowNs()) : m_endNs;
        }
        m_news.named.finish();
        noteStarved(counters);
        // Read once more, or a wait that began in the run and has just ended would be missed.
        sleepNs(unsettledNs);
        readTrace(counters);
        counters.control().metrics[0] += m_events.dropped();
    }

private:
    /// Returns the time up to which it has counted.
    std::int64_t readTrace(const SharedCounters& counters) {
        for (const WakeupStep& step : m_early.takeEnded()) {
            count({std::nullopt, step.timeNs, std::nullopt}, step, counters);
        }
        const std::int64_t untilNs = nowNs() - unsettledNs;
        for (const WakeupStep& step : stepsIn(m_merger.take(untilNs))) {
            if (const auto wakeup = m_matcher.take(step)) {
                count(*wakeup, step, counters);
            }
        }
        // The trace began before the run, and may have overflowed by then.
        counters.control().metrics[0] += m_merger.takeLost(counters.control().startNs);
        return untilNs;
    }

    [[nodiscard]] std::vector<WakeupStep>
    stepsIn(std::span<const TraceMerger::Entry> entries) const {
        std::vector<WakeupStep> steps;
        steps.reserve(entries.size());
        for (const auto& [record, cpu, lostUntilNs] : entries) {
            if (record.bytes.empty()) {
                steps.push_back({record.timeNs, WakeupStep::Kind::Lost, 0, lostUntilNs});
            } else {
                m_events.decode(record, cpu, steps);
            }
        }
        return steps;
    }

    /// A wait counts if it ends on a measured CPU, and any of it lies within the run.
    void count(const Wakeup& wakeup, WakeupStep step, const SharedCounters& counters) {
        const auto position = positionIn(m_cpus, step.cpu);
        if (!position || step.atNs < counters.control().startNs ||
            step.atNs - std::max(wakeup.sumNs(), wakeup.preemptedNs.value_or(0)) > m_endNs) {
            return;
        }
        step.atNs -= counters.control().startNs;
        const auto series = counters.series().subspan(*position);
        // A deadline task that yields until its next period looks like a preempted task.
        if (wakeup.preemptedNs && step.priority >= 0) {
            series[3 * m_cpus.size()].record(*wakeup.preemptedNs, step.atNs, 0);
            m_news.worst[1].offer(*wakeup.preemptedNs, step);
        }
        if (!wakeup.delayNs) {
            return;
        }
        series[0].record(wakeup.sumNs(), step.atNs, 0, step.task);
        if (wakeup.timerOffsetNs) {
            series[m_cpus.size()].record(*wakeup.timerOffsetNs, step.atNs - *wakeup.delayNs, 0);
        }
        series[2 * m_cpus.size()].record(*wakeup.delayNs, step.atNs, 0);
        m_news.worst[0].offer(wakeup.sumNs(), step);
        m_news.named.noteSample(step);
    }

    void noteWaiting(const WaitingTask& waiting, std::size_t position,
                     const SharedCounters& counters) const {
        const std::int64_t startNs = counters.control().startNs;
        SeriesCounter& counter =
            counters.series()[position + (waiting.wasPreempted ? 3 * m_cpus.size() : 0)];
        const auto thread = readThread(waiting.task, waiting.task);
        if (!thread || waiting.sinceNs - startNs >= counter.dueAtNs ||
            (waiting.wasPreempted && kernelPriorityOf(*thread) < 0)) {
            return;
        }
        counter.dueAtNs = waiting.sinceNs - startNs;
        counter.dueTask = waiting.task;
        WakeupStep step{.atNs = nowNs() - startNs,
                        .task = waiting.task,
                        .cpu = m_cpus[position],
                        .priority = kernelPriorityOf(*thread)};
        thread->name.copy(step.name.data(), step.name.size() - 1);
        m_news.worst[waiting.wasPreempted ? 1 : 0].offer(step.atNs - counter.dueAtNs, step);
    }

    /// A task that never got to run has no switch, and would be the worst case of all.
    void noteStarved(const SharedCounters& counters) const {
        std::vector<WaitingTask> waiting = m_matcher.waiting();
        std::ranges::copy(m_early.waiting(), std::back_inserter(waiting));
        for (const int tid : m_events.pairedTasks()) {
            waiting.push_back({tid, nowNs()});
        }
        const std::vector<WakeupStep> latest = stepsIn(m_merger.pending());
        std::vector<std::pair<WaitingTask, ReadyState>> suspects;
        for (const WaitingTask& one : waiting) {
            const bool ranSince = std::ranges::any_of(latest, [&](const WakeupStep& step) {
                return step.task == one.task && step.kind != WakeupStep::Kind::Woken;
            });
            if (const auto state = !ranSince && m_events.isChosen(one.task) ? readyStateOf(one.task)
                                                                            : std::nullopt) {
                suspects.emplace_back(one, *state);
            }
        }
        sleepNs(suspects.empty() ? 0 : readyStateLagNs);
        for (const auto& [one, state] : suspects) {
            if (const auto position = positionIn(m_cpus, state.cpu);
                position && readyStateOf(one.task) == state) {
                noteWaiting(one, *position, counters);
            }
        }
    }

    WakeupEvents& m_events;
    CpuList m_cpus;
    std::int64_t m_durationNs;
    std::int64_t m_endNs = INT64_MAX;
    RecordingState& m_news;
    TraceMerger m_merger;
    WakeupMatcher m_matcher;
    EarlyWaits m_early;
};

std::shared_ptr<WakeupEvents> startRecording(TestPlan& plan, const std::string& source,
                                             const CpuList& traced, const TaskChoice& tasks) {
    plan.tracing.reset(); // first remove what an earlier attempt left
    plan.tracing = std::make_shared<Tracing>();
    const bool byTriggers = source != "tracepoints" && collectFacts()["hist_triggers"] == "1";
    plan.effective.set(key::source, byTriggers ? "hist" : "tracepoints");
    try {
        return std::make_shared<WakeupEvents>(*plan.tracing, traced, tasks, byTriggers);
    } catch (const Failure&) { // an older kernel's triggers may lack features
        if (!byTriggers || source != "auto") {
            throw;
        }
    }
    return startRecording(plan, "tracepoints", traced, tasks);
}

TestPlan planWakeup(const Settings& settings, const CpuList& cpus) {
    TestPlan plan;
    const TaskChoice tasks(settings);
    // A task can be woken from any CPU, and its timer can fire on any.
    const CpuList traced = onlineCpus();
    const auto events = startRecording(plan, settings.get(key::source), traced, tasks);
    const std::int64_t durationNs = settings.nsOf(key::duration);
    const auto news = std::make_shared<RecordingState>(NamedTasks(tasks, durationNs));
    plan.sliceNs = nsPerSecond;
    plan.warnings = tasks.warnings();
    plan.waiters = tasks.filter("");
    plan.metrics = {lostEventsMetric};
    plan.noteEvents = [news, reported = std::array<std::uint32_t, 2>{}](Update& update) mutable {
        news->worst[0].report(Event::Kind::Worst, reported[0], update);
        news->worst[1].report(Event::Kind::Preempted, reported[1], update);
        news->named.report(update);
    };
    addTracedSeries(plan, cpus, "sum", "", "latency", 0);
    addTracedSeries(plan, cpus, "timer", " timer offset", "timer_offset", 0);
    addTracedSeries(plan, cpus, "wakeup", " wake-up delay", "wakeup_delay", 0);
    addTracedSeries(plan, cpus, "preempted", " preempted", preemptedQuantity, 0);
    plan.tasks.push_back({"latlab-trace", std::nullopt, [=]() -> Loop {
                              return [reader = std::make_shared<WakeupReader>(
                                          *events, tasks, traced, cpus, durationNs, *news)](
                                         const SharedCounters& counters) { reader->run(counters); };
                          }});
    if (settings.get(key::sections)) {
        addSections(plan, events->instance(), cpus, durationNs);
    }
    return plan;
}

std::vector<Parameter> recordingParameters() {
    return {
        prominent(line(key::tasks, "Tasks", "every real-time one",
                       "Names or ids of processes or threads, with commas between them. A "
                       "thread that starts later is found by its own name only.")),
        flag(key::ordinary, "Record normal threads too", false,
             "Also records those of the chosen tasks' threads that are not real-time."),
        choice(
            key::source, "Source", {"auto", "hist", "tracepoints"},
            "auto uses hist triggers, if the kernel has them, to pair each wake-up with its "
            "context switch inside the kernel. Otherwise the agent pairs the plain tracepoints."),
        flag(key::sections, "Time critical sections", true,
             "Adds the sections with interrupts off and with preemption off, on a kernel that "
             "has events for them. These are frequent, so they cost far more than the rest.")};
}

void checkRecording(const Settings& settings) {
    if (settings.get(key::ordinary) && itemsOf(settings.get(key::tasks)).empty()) {
        throw settingFailure("Normal threads are recorded only for chosen tasks.",
                             "Name them in the setting tasks.");
    }
}

std::optional<Failure> whyNoRecording(const Facts& facts, const Settings& settings) {
    const std::string source = settings.valueOr(key::source, "auto");
    if (source == "hist" && fact(facts, "hist_triggers") == "0") {
        return lacksKernelOption("hist triggers",
                                 "CONFIG_HIST_TRIGGERS, or the source \"tracepoints\"");
    }
    return whyNoEventTracing(facts);
}

TestDescription describeWakeup() {
    // Deep sleep stays allowed, to record the application under its usual conditions.
    return {{"wakeup", "Task wake-up latency",
             "Records the wake-up latency of running tasks from inside the kernel, with no test "
             "thread. Each wake-up is a sample: how late its timer was, if it had one, and then "
             "how long it waited for a CPU.",
             Parameters{measuredCpus()} + recordingParameters() + Parameters{runDuration()} +
                 surroundings(false),
             checkRecording},
            {"latency",
             "a task's timer being due",
             {"the task is woken: the timer offset ends, and the wake-up delay begins"},
             "the switch to that task"},
            {.sampling = Sampling::Recorded,
             .summary = Summary::WorstTask,
             .canBeExplained = true,
             .canBeMonitored = true,
             .whyUnavailable = whyNoRecording}};
}

const RegisteredTest wakeupTest(110, describeWakeup(), planWakeup);

} // namespace
} // namespace latlab::agent
