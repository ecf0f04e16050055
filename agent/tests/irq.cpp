// The irq test: two times for each timer event, to the interrupt handler and to the thread. The
// thread series come first, and then an IRQ series for each of them.
#include "agent/common/catalog/availability.h"
#include "agent/common/catalog/common_parameters.h"
#include "agent/measure/traced.h"
#include "agent/system/clock.h"
#include "agent/system/threads.h"
#include "agent/trace/facts.h"

#include <algorithm>
#include <sched.h>

namespace latlab::agent {
namespace {

using namespace describe;

/// Reads "#1 context irq timer_latency 932 ns", and then the same for "thread".
class TimerlatReader : public TraceReader {
public:
    TimerlatReader(const Settings& settings, CpuList cpus)
        : m_cpus(std::move(cpus)), m_intervalNs(settings.nsOf(key::interval)),
          m_endNs(settings.nsOf(key::duration) > 0 ? settings.nsOf(key::duration) : INT64_MAX),
          m_tracks(m_cpus.size(),
                   {settings.get(key::loops) > 0 ? settings.get(key::loops) : INT64_MAX,
                    m_intervalNs}) {}

    void take(const TraceLine& line, const SharedCounters& counters) override {
        const auto index = positionIn(m_cpus, line.cpu);
        const auto lateNs = line.numberAfter("timer_latency");
        if (!index || !lateNs) {
            return;
        }
        Track& track = m_tracks[*index];
        const std::int64_t atNs = line.timeNs - counters.control().startNs;
        const std::int64_t dueNs = atNs - *lateNs;
        if (dueNs < 0) { // the tracer was running before the run began
            takeEarly(line, dueNs, atNs, track, counters.series()[*index]);
            return;
        }
        if (line.wordAfter("context") == "irq") {
            // The tracer also skips periods that end after its thread has read the clock. Count
            // them, unless the sequence numbers show that events are missing in between.
            const std::int64_t number = line.numberAfter("#").value_or(0);
            const bool follows = track.number > 0 && number == track.number + 1;
            track.number = number;
            track.skippedNs += follows ? dueNs - track.dueNs : 0;
            track.dueNs = dueNs;
            track.counting = awaits(track);
            if (track.counting) {
                counters.series()[m_cpus.size() + *index].record(*lateNs, atNs, 0);
            }
        } else if (std::exchange(track.counting, false)) {
            countThread(*lateNs, atNs, track, counters.series()[*index]);
        }
    }

    bool finished(const SharedCounters& counters) override {
        const std::int64_t elapsedNs = nowNs() - counters.control().startNs;
        if (counters.control().stopped()) {
            m_stoppedAtNs = std::min(m_stoppedAtNs, elapsedNs);
            m_endNs = std::min(m_endNs, m_stoppedAtNs);
        }
        return elapsedNs - 100 * nsPerMs > m_stoppedAtNs ||
               std::ranges::none_of(m_tracks, [this](const Track& track) { return awaits(track); });
    }

    /// Only at the end: until the whole trace is read, a late reader looks like a stalled thread.
    void finish(const SharedCounters& counters) override {
        for (std::size_t i = 0; i < m_tracks.size(); ++i) {
            if (awaits(m_tracks[i])) {
                counters.series()[i].dueAtNs = m_tracks[i].dueNs;
            }
        }
    }

private:
    struct Track {
        std::int64_t samplesLeft;
        std::int64_t dueNs;         ///< Of the event that the thread has yet to see.
        std::int64_t skippedNs = 0; ///< Not yet counted. Errors of single time stamps cancel here.
        std::int64_t number = 0;
        bool counting = false; ///< Its interrupt was counted.
    };

    void countThread(std::int64_t lateNs, std::int64_t atNs, Track& track,
                     SeriesCounter& counter) const {
        const std::int64_t skipped = lateNs / m_intervalNs;
        const auto missed =
            std::clamp<std::int64_t>((m_endNs - track.dueNs) / m_intervalNs, 0, skipped);
        const std::int64_t unseen =
            std::max<std::int64_t>(track.skippedNs + m_intervalNs / 4, 0) / m_intervalNs;
        track.skippedNs -= unseen * m_intervalNs;
        counter.record(lateNs, atNs, static_cast<std::uint64_t>(missed + unseen));
        track.dueNs += (skipped + 1) * m_intervalNs;
        --track.samplesLeft;
    }

    /// A wake-up that was due before the run is timed from the first period of the run that it
    /// delayed, if there is one.
    void takeEarly(const TraceLine& line, std::int64_t dueNs, std::int64_t atNs, Track& track,
                   SeriesCounter& counter) const {
        track.dueNs = (dueNs % m_intervalNs + m_intervalNs) % m_intervalNs;
        if (line.wordAfter("context") != "irq" && atNs > track.dueNs) {
            countThread(atNs - track.dueNs, atNs, track, counter);
        }
    }

    [[nodiscard]] bool awaits(const Track& track) const {
        return track.samplesLeft > 0 && track.dueNs <= m_endNs;
    }

    CpuList m_cpus;
    std::int64_t m_intervalNs;
    std::int64_t m_endNs;
    std::int64_t m_stoppedAtNs = INT64_MAX;
    std::vector<Track> m_tracks;
};

/// Pairs the start of each measuring thread's timer, which has its due time, with its expiry,
/// which has the time that the interrupt handler read first.
class TracepointReader : public TraceReader {
public:
    explicit TracepointReader(CpuList cpus) : m_cpus(std::move(cpus)), m_timers(m_cpus.size()) {}

    void take(const TraceLine& line, const SharedCounters& counters) override {
        const auto own = positionIn(m_cpus, line.cpu);
        const std::string_view address = line.wordAfter("hrtimer=");
        if (line.wordAfter("function=") != "hrtimer_wakeup") {
            return;
        }
        if (line.text.starts_with("hrtimer_start") && own) {
            m_timers[*own] = {std::string(address), line.numberAfter(" expires=").value_or(0)};
            return;
        }
        const std::int64_t firedNs = line.numberAfter("now=").value_or(0);
        // A timer fires on its thread's CPU, unless the kernel has moved it.
        for (std::size_t step = 0; step < m_timers.size(); ++step) {
            const std::size_t i = (own.value_or(0) + step) % m_timers.size();
            if (m_timers[i].address == address && firedNs >= m_timers[i].dueNs) {
                counters.series()[m_cpus.size() + i].record(
                    firedNs - m_timers[i].dueNs, firedNs - counters.control().startNs, 0);
                m_timers[i] = {};
                return;
            }
        }
    }

    bool finished(const SharedCounters& counters) override {
        return counters.control().stopped() || counters.control().tasksEnded == m_cpus.size();
    }

private:
    struct Timer {
        std::string address;
        std::int64_t dueNs = INT64_MAX;
    };

    CpuList m_cpus;
    std::vector<Timer> m_timers;
};

/// The tracer's threads set priority 95 when they start, so set our priority after that.
std::map<int, ThreadFacts> prioritiseTimerlat(const CpuList& cpus, int priority) {
    std::map<int, ThreadFacts> found;
    for (int attempt = 0; attempt < 100 && found.size() < cpus.size(); ++attempt) {
        sleepNs(10 * nsPerMs);
        for (const ThreadFacts& thread : allThreads()) {
            const auto cpu = std::ranges::find(
                cpus, thread.name, [](int n) { return "timerlat/" + std::to_string(n); });
            if (cpu != cpus.end() && thread.kernel && thread.isRealTime()) {
                applyScheduling({SCHED_FIFO, priority}, thread.tid);
                found[*cpu] = readThread(thread.pid, thread.tid).value_or(thread);
            }
        }
    }
    return found;
}

TestPlan planWithTimerlat(const Settings& settings, const CpuList& cpus) {
    TestPlan plan;
    plan.realTimeFraction = refuseStarvation(planThreads(settings, cpus), measureCycleCostNs());
    plan.tracing = std::make_shared<Tracing>();
    Tracing& tracing = *plan.tracing;
    const TraceInstance instance = tracing.addTextInstance();
    tracing.setGlobal("osnoise/cpus", formatCpuList(cpus));
    tracing.setGlobal("osnoise/timerlat_period_us",
                      std::to_string(settings.nsOf(key::interval) / 1000));
    for (const std::string file : {"stop_tracing_us", "stop_tracing_total_us", "print_stack"}) {
        tracing.setGlobal("osnoise/" + file, "0", true);
    }
    instance.set("current_tracer", "timerlat");

    addTracedSeries(plan, cpus, "thread", " thread", "latency", settings.nsOf(key::interval));
    const int priority = static_cast<int>(settings.get(key::priority));
    const auto threads = prioritiseTimerlat(cpus, priority);
    for (std::size_t i = 0; i < cpus.size(); ++i) {
        const auto thread = threads.find(cpus[i]);
        if (thread == threads.end()) {
            throw targetFailure("tracer-refused",
                                "The timerlat tracer started no thread on CPU " +
                                    std::to_string(cpus[i]) + ".",
                                "Use the source \"tracepoints\".");
        }
        plan.series[i].info.effective.set(key::policy, thread->second.policy);
        plan.series[i].info.effective.set(key::priority, thread->second.priority);
    }
    addTraceReader(plan, instance, std::make_shared<TimerlatReader>(settings, cpus), 0);
    return plan;
}

TestPlan planWithTracepoints(const Settings& settings, const CpuList& cpus) {
    TestPlan plan = planTest("timer", settings);
    for (std::size_t i = 0; i < cpus.size(); ++i) {
        plan.series[i].info.name = "CPU " + std::to_string(cpus[i]) + " thread";
    }
    plan.tracing = std::make_shared<Tracing>();
    const TraceInstance instance = plan.tracing->addTextInstance();
    instance.enable("timer/hrtimer_start", "comm == \"latlab-timer\"");
    instance.enable("timer/hrtimer_expire_entry");
    addTraceReader(plan, instance, std::make_shared<TracepointReader>(cpus), 1);
    return plan;
}

TestPlan planIrq(const Settings& settings, const CpuList& cpus) {
    const bool timerlat =
        settings.get(key::source) != "tracepoints" && hasTracer(collectFacts(), "timerlat");
    TestPlan plan =
        timerlat ? planWithTimerlat(settings, cpus) : planWithTracepoints(settings, cpus);
    plan.effective.set(key::source, timerlat ? "timerlat" : "tracepoints");
    addTracedSeries(plan, cpus, "irq", " IRQ", "irq_latency", settings.nsOf(key::interval));
    return plan;
}

void checkIrq(const Settings& settings) {
    checkCycles(settings);
    if (settings.get(key::interval) % 1us != 0ns) {
        throw settingFailure("The interval must be whole microseconds.",
                             "The kernel's timerlat tracer has a resolution of 1 µs.");
    }
}

std::optional<Failure> whyNoIrqTest(const Facts& facts, const Settings& settings) {
    const std::string source = settings.valueOr(key::source, "auto");
    if (source == "timerlat" || (source == "auto" && hasTracer(facts, "timerlat"))) {
        return whyNoTracer(facts, "timerlat", "CONFIG_TIMERLAT_TRACER");
    }
    const std::string option = source == "auto" ? "CONFIG_TIMERLAT_TRACER or CONFIG_EVENT_TRACING"
                                                : "CONFIG_EVENT_TRACING";
    if (fact(facts, "timer_tracepoints") == "0") {
        return lacksKernelOption("timer tracepoints", option);
    }
    return whyNoTracing(facts, option);
}

TestDescription describeIrq() {
    return {
        {"irq", "Interrupt latency",
         "The kernel's tracer times each timer event twice: at the interrupt handler, and at the "
         "thread. A late handler means that interrupts were off. If only the thread is late, "
         "preemption was off. The deadline applies to the thread.",
         Parameters{measuredCpus(), realTimePriority(), cycleInterval(1ms, 100us, 1s),
                    runDuration(),
                    choice(key::source, "Source", {"auto", "timerlat", "tracepoints"},
                           "auto uses the timerlat tracer if the kernel has it. Otherwise it "
                           "follows a thread of the agent through the timer tracepoints."),
                    loopCount(), memoryLock()} +
             surroundings(),
         checkIrq},
        {"latency",
         "the timer's due time",
         {"the interrupt handler runs: the IRQ series", "the scheduler switches"},
         "the thread running",
         "the handler (IRQ)"},
        {.summary = Summary::HandlerLatency, .timesPeriods = true, .whyUnavailable = whyNoIrqTest}};
}

const RegisteredTest irqTest(50, describeIrq(), planIrq);

} // namespace
} // namespace latlab::agent
