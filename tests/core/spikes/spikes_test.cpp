// From a spike's events to its cause, and what becomes of it afterwards. The events are made up.
#include "core/export/archive.h"
#include "core/export/data.h"
#include "core/export/report_html.h"
#include "core/spikes/schedule.h"
#include "core/text/cyclictest_line.h"
#include "core/text/run_json.h"
#include "core/text/run_line.h"
#include "core/text/spike_text.h"
#include "tests/support/catch.h"
#include "tests/support/files.h"
#include "tests/support/samples.h"
#include "tests/support/scratch.h"
#include "tests/support/stores.h"

using namespace latlab;
using namespace latlab::test;

namespace {

/// Writes a CPU's events, with times in microseconds. The waiter is task 1, at FIFO 80, due at
/// zero.
class Script {
public:
    using Kind = TraceEvent::Kind;
    static constexpr int ordinary = 120;

    Script& run(int at, int task, const std::string& name, int priority,
                bool wasPreempted = false) {
        m_resched = false;
        add(at, Kind::SwitchOut, wasPreempted ? 1 : 0, m_task.value, m_task.name);
        add(at, Kind::SwitchIn, task, priority, name);
        m_spike.events.back().flags = priority < 100 ? TraceEvent::Fifo : 0;
        m_task = m_spike.events.back();
        return *this;
    }
    Script& add(int at, Kind kind, int id = 0, int value = 0, const std::string& name = {}) {
        m_inIrq = m_inIrq || kind == Kind::IrqEntry;
        const int flags =
            (m_inIrq ? TraceEvent::InIrq : 0) | (m_resched ? TraceEvent::NeedsResched : 0);
        m_spike.events.push_back({std::int64_t{at} * 1000, kind, static_cast<std::uint16_t>(flags),
                                  m_task.id, id, value, name});
        m_inIrq = m_inIrq && kind != Kind::IrqExit;
        return *this;
    }
    Script& irq(int from, int to, const std::string& name) {
        return add(from, Kind::IrqEntry, 5, 0, name).add(to, Kind::IrqExit);
    }
    /// A timer's interrupt of 2 µs that wakes the waiter.
    Script& wake(int at, const std::string& timer = "hrtimer_wakeup") {
        add(at, Kind::IrqEntry, -1, 0, "local_timer").add(at, Kind::Timer, 0, 0, timer);
        if (timer == "hrtimer_wakeup") {
            add(at + 1, Kind::Waking, 1, 19, "waiter");
        }
        m_resched = m_task.value > 19 && !m_raised;
        return add(at + 2, Kind::IrqExit);
    }
    /// The scheduler has been called, and has kept the task.
    Script& keep() {
        m_resched = false;
        return *this;
    }
    /// The running task raises its priority for the next wake-up, and no switch will show it.
    Script& raised() {
        m_raised = true;
        return *this;
    }
    Script& interrupting(const std::vector<std::string>& frames) {
        m_spike.stack = {"try_to_wake_up", "asm_sysvec_apic_timer_interrupt"};
        std::ranges::copy(frames, std::back_inserter(m_spike.stack));
        return *this;
    }
    /// A timer's function in an interrupt that has no events of its own.
    Script& timer(int at, int pass, const std::string& function) {
        m_inIrq = true;
        add(at, Kind::Timer, pass, 0, function);
        if (function == "hrtimer_wakeup") {
            add(at + 1, Kind::Waking, 1, 19, "waiter");
            m_resched = m_task.value > 19 && !m_raised;
        }
        m_inIrq = false;
        return *this;
    }
    Script& alarm(int at, int pass, const std::vector<std::string>& frames) {
        m_spike.stack = frames;
        m_spike.lateStack = {std::int64_t{at} * 1000 + 500, m_task.id};
        return timer(at, pass, "perf_swevent_hrtimer");
    }
    Spike end(int at, bool preempts) {
        run(at - 1, 1, "waiter", 19, preempts);
        return close(at);
    }
    Spike end(int at) { return end(at, false); }

private:
    Spike close(int at) {
        m_spike.atNs = m_spike.latencyNs = std::int64_t{at} * 1000;
        return m_spike;
    }

    Spike m_spike{.cpu = 0, .task = 1, .pinned = true};
    TraceEvent m_task{.value = ordinary, .name = "swapper/0"};
    bool m_inIrq = false;
    bool m_resched = false;
    bool m_raised = false;
};

Script busyWith(const std::string& name, int priority) {
    return Script().run(-500, 2, name, priority);
}

std::string sentenceOf(const Spike& spike) {
    return spikeSentence(spike, explain(spike));
}

std::string causeOf(const Spike& spike) {
    const SpikePart cause = explain(spike).cause;
    return blameName(cause.blame) + ' ' + cause.name;
}

Run runWith(const std::vector<Spike>& spikes) {
    Run run = emptyRun(1);
    run.metrics[spikeThresholdMetric] = 1000;
    std::int64_t shiftNs = 0;
    for (Spike spike : spikes) { // a second apart
        spike.atNs += shiftNs += 1'000'000'000;
        for (TraceEvent& event : spike.events) {
            event.atNs += shiftNs;
        }
        run.series[0].tally.add(spike.latencyNs, spike.atNs);
        keepWorst(run.spikes, {spike});
    }
    return run;
}

} // namespace

TEST_CASE("each cause is named from its evidence") {
    using Kind = TraceEvent::Kind;
    constexpr int ordinary = Script::ordinary;
    CHECK(sentenceOf(busyWith("multipathd", 0).wake(5).irq(1000, 1090, "eth0").end(4100)) ==
          "4.10 ms: multipathd, FIFO 99, ran for 4.00 ms");
    CHECK_THAT(sentenceOf(busyWith("app", 18).wake(5).run(20, 3, "app", 0).end(900)),
               has("app, FIFO 99, ran for 879"));
    CHECK(causeOf(Script()
                      .add(-300, Kind::IdleEntry, 3, 170, "C6")
                      .add(130, Kind::IdleExit, -1)
                      .end(135)) == "idle-exit C6"); // woken from afar
    CHECK(sentenceOf(busyWith("ceiling", ordinary).raised().wake(5).end(900)) ==
          "900 µs: ceiling ran for 892 µs");
    CHECK(causeOf(busyWith("peer", 19).wake(5).end(900)) == "task peer");
    CHECK(causeOf(busyWith("irq/9-acpi", 10).wake(5).end(900)) == "irq irq/9-acpi");
    CHECK(causeOf(busyWith("rm", ordinary).wake(5).irq(400, 402, "local_timer").end(900)) ==
          "kernel-section rm");
    CHECK(causeOf(busyWith("rm", ordinary).irq(-10, 800, "i8042").wake(801).end(810)) ==
          "irq i8042");
    CHECK(causeOf(busyWith("rm", ordinary)
                      .add(-9, Kind::SoftirqEntry, 3, 0, "NET_RX")
                      .wake(5)
                      .add(800, Kind::SoftirqExit, 3, 0, "NET_RX")
                      .end(810)) == "softirq NET_RX");
    CHECK_THAT(sentenceOf(busyWith("rm", ordinary)
                              .wake(800)
                              .interrupting({"_raw_spin_unlock_irqrestore", "nand_wait"})
                              .end(810)),
               has("rm, normal, kept interrupts off for 800 µs, in nand_wait"));
    CHECK(causeOf(Script()
                      .add(-300, Kind::IdleEntry, 3, 170, "C6")
                      .add(200, Kind::IdleExit, -1)
                      .wake(201)
                      .end(210)) == "idle-exit C6");
    CHECK(causeOf(busyWith("rm", ordinary)
                      .wake(5)
                      .keep()
                      .wake(9000, "sched_rt_period_timer")
                      .end(9010)) == "throttling real-time throttling");
}

TEST_CASE("the causes are the same without the events of the timer's interrupt") {
    const auto woken = [](int at) {
        return busyWith("rm", Script::ordinary).timer(at, 1, "hrtimer_wakeup");
    };
    const std::vector<std::string> unlocking{"_raw_spin_unlock_irqrestore", "nand_wait"};
    const Spike section = woken(2).alarm(40, 2, {"unmap_page_range"}).end(900, true);
    CHECK_THAT(sentenceOf(section),
               has("held the CPU in the kernel") && has("in unmap_page_range"));
    CHECK(causeOf(woken(2).alarm(40, 2, unlocking).end(900, true)) == "kernel-section rm");
    CHECK(causeOf(woken(800).alarm(803, 1, unlocking).end(830, true)) == "irqs-off rm");
    CHECK_FALSE(explain(woken(800).alarm(803, 1, {"copy_page"}).end(830, true)).cause.isCause());
    CHECK_FALSE(explain(woken(2).alarm(40, 2, {}).end(900, true)).cause.isCause()); // in user space
    CHECK(causeOf(busyWith("ceiling", 60)
                      .raised()
                      .timer(2, 1, "hrtimer_wakeup")
                      .alarm(40, 2, {})
                      .end(900)) == "task ceiling");
    CHECK(causeOf(busyWith("rm", Script::ordinary)
                      .timer(-50, 7, "slow_poll")
                      .timer(700, 8, "hrtimer_wakeup")
                      .end(710, true)) == "irq local_timer (slow_poll)");
    CHECK_FALSE(explain(busyWith("rm", Script::ordinary)
                            .timer(-50, 7, "tick_sched_timer")
                            .timer(700, 8, "hrtimer_wakeup")
                            .end(710, true))
                    .cause.isCause());
}

TEST_CASE("what the trace cannot account for is unknown") {
    using Kind = TraceEvent::Kind;
    constexpr int ordinary = Script::ordinary;
    const Spike late = busyWith("innocent", 0).wake(800).interrupting({"copy_page"}).end(810);
    CHECK_THAT(sentenceOf(late), has("the timer interrupt came 800 µs late") && !has("innocent"));
    CHECK_THAT(spikeRemark(emptyRun(1), late, explain(late)), has("irmware") && has("hypervisor"));
    for (const Spike& spike :
         {late,
          Script()
              .add(-300, Kind::IdleEntry, 1, 2, "C1")
              .add(900, Kind::IdleExit, -1)
              .wake(901)
              .end(910),
          busyWith("innocent", ordinary).wake(5).interrupting({}).end(900), // it was in user space
          busyWith("innocent", ordinary).wake(5).keep().irq(800, 802, "local_timer").end(810),
          busyWith("innocent", ordinary).irq(-5, 3000, "local_timer").wake(3001).end(3010),
          busyWith("innocent", 0).wake(5).add(7, Kind::Lost).irq(800, 802, "eth0").end(900),
          Script().run(700, 2, "innocent", 0).end(900), Spike{.atNs = 900, .latencyNs = 900}}) {
        CAPTURE(sentenceOf(spike));
        CHECK(causeOf(spike) == "unknown ");
    }
    CHECK_THAT(sentenceOf(busyWith("x", 0).wake(5).add(7, Kind::Lost).end(900)),
               has("events were lost"));
    CHECK(causeOf(busyWith("innocent", ordinary)
                      .add(-9, Kind::SoftirqEntry, 3, 0, "NET_RX")
                      .wake(800)
                      .interrupting({"_raw_spin_unlock_irqrestore"})
                      .end(810)) == "unknown ");
    for (Spike elsewhere : {busyWith("x", ordinary).irq(-5, 880, "eth0").end(900),
                            busyWith("x", 0).wake(5).run(20, 3, "y", ordinary).end(900)}) {
        CHECK(causeOf(elsewhere) != "unknown ");
        elsewhere.pinned = false;
        CHECK(causeOf(elsewhere) == "unknown ");
    }
    Spike roaming = busyWith("innocent", 0).end(900); // woken on another CPU
    CHECK(causeOf(roaming) == "task innocent");
    roaming.pinned = false;
    CHECK(causeOf(roaming) == "unknown ");
}

TEST_CASE("the parts add up to the spike, and so does a CPU's schedule, whatever the events") {
    Random random(11);
    for (int round = 0; round < 1500; ++round) {
        const auto upTo = [&](unsigned limit) { return static_cast<int>(random() % limit); };
        Spike spike{.atNs = 2'000'000,
                    .latencyNs = 1 + upTo(2'000'000),
                    .task = upTo(3),
                    .pinned = upTo(2) == 0};
        spike.stack = {"el1h_64_irq", "_raw_spin_unlock_irq"};
        for (std::int64_t atNs = upTo(1'000'000) - 500'000; upTo(30) > 0;
             atNs += upTo(2) * upTo(300'000)) {
            spike.events.push_back({atNs, static_cast<TraceEvent::Kind>(upTo(12)),
                                    static_cast<std::uint16_t>(upTo(32)), upTo(4), upTo(4),
                                    upTo(140) - 1, std::to_string(upTo(3))});
        }
        const Explanation explanation = explain(spike);
        std::int64_t sumNs = 0;
        for (const SpikePart& part : explanation.parts) {
            REQUIRE(part.ns > 0);
            sumNs += part.ns;
        }
        REQUIRE(sumNs == spike.latencyNs);
        sumNs = 0;
        for (const ScheduleRow& row : scheduleOf(spike).rows) {
            for (const ScheduleBar& bar : row.bars) {
                const std::int64_t ns =
                    std::min(bar.endNs, spike.atNs) - std::max(bar.startNs, spike.startNs());
                sumNs += row.kind <= ScheduleRow::Kind::Irqs ? std::max<std::int64_t>(ns, 0) : 0;
            }
        }
        REQUIRE(sumNs == (spike.task != 0 ? spike.latencyNs : 0));
        REQUIRE(Json::parse(runJson(runWith({spike})))["spikes"].size() == 1);
    }
}

TEST_CASE("the store and an archive keep the same worst spikes as the live run") {
    const Scratch scratch;
    Random random(3);
    Stores store(scratch.path("runs.db"));
    Run live = emptyRun(1);
    const std::int64_t id = store.createRun(live);
    int most = 0;
    for (Update& update : randomUpdates(random, 90, 1)) {
        for (int i = 0; i < 3; ++i) {
            Spike spike = busyWith("hog", 0).wake(5).end(10 + static_cast<int>(random() % 400));
            spike.belowThreshold = random() % 4 == 0;
            most = std::max(most, static_cast<int>(spike.latencyNs));
            keepWorst(update.spikes, {spike});
        }
        live.apply(update);
        store.append(id, {&update, 1});
        store.append(id, {&update, 1}); // a replay
    }
    CHECK(live.spikes.size() == maxSpikes);
    CHECK(live.spikes.front().latencyNs == most);
    CHECK(store.loadRun(id).spikes == live.spikes);
    const WholeRun whole = store.loadWhole(id);
    Stores other(scratch.path("other.db"));
    const auto added = other.addRuns(std::vector<WholeRun>{{imported(archiveOf({&whole, 1}))}});
    CHECK(other.loadRun(added.at(0).id).spikes == live.spikes);
}

TEST_CASE("causes are ranked, reported and exported with a task's name as text") {
    const std::string name = "<b>a] \"[c";
    const Run run = runWith({busyWith(name, 0).wake(5).end(900), busyWith(name, 0).wake(5).end(700),
                             busyWith("rm", Script::ordinary).wake(5).end(800)});
    const Json json = Json::parse(runJson(run));
    REQUIRE(json["causes"].size() == 2);
    CHECK(json["causes"][0]["name"] == name);
    CHECK(json["causes"][0]["spikes"] == 2);
    CHECK(json["spikes"][1]["check"] == "preemption");
    CHECK_THAT(reportHtml({&run, 1}, {}),
               has("&lt;b&gt;a] &quot;[c, FIFO 99, ran for") && !has(name));
    const Json events = Json::parse(perfettoTraceOf({&run, 1}))["traceEvents"];
    CHECK(std::ranges::count_if(events, [&](const Json& event) {
              return event["ph"] == "X" && event["name"] == name && event["dur"] > 600;
          }) == 4); // of its CPU, and of its thread
    const Run plain = emptyRun(1);
    CHECK_THAT(failureOf([&] { return perfettoTraceOf({&plain, 1}); }).fix, has("--explain-above"));
}

TEST_CASE("explaining is asked for by any of its settings, and refused where it cannot work") {
    const auto request = [](const std::string& test, const TypedSettings& typed) {
        return makeRunRequest(test, typed, {}, "", "");
    };
    CHECK(runLine(request("timer", {{"explain_above", "auto"}}), "local") ==
          "latlab run --explain-above auto");
    CHECK(runLine(request("timer", {{"explain_above", "1ms"}, {"explain", "off"}}), "local") ==
          "latlab run");
    CHECK(runLine(request("wakeup", {{"tasks", "my loop"}}), "local") ==
          "latlab run --test wakeup --set 'tasks=my loop'");
    CHECK_THAT(failureOf([&] {
                   request("hardware", {{"explain_above", "1ms"}});
               }).fix,
               has("wakeup"));
    CHECK_THAT(failureOf([&] {
                   request("timer", {{"explain_stop", "on"}});
               }).message,
               has("threshold"));
    CHECK_THAT(failureOf([&] {
                   request("timer", {{"explain_functions", "on"}});
               }).fix,
               has("explain_stop"));
    const RunRequest breaking =
        request("timer", parseCyclictestLine("cyclictest -p80 -b200").settings);
    CHECK(breaking.plan.settings.get(key::explainStop));
    CHECK_THAT(cyclictestLine(breaking.plan).line, has("-b200"));
}
