// Explaining spikes, and recording other tasks, on real kernels.
#include "agent/common/util/text.h"
#include "tests/support/board.h"
#include "tests/support/catch.h"
#include "tests/support/lab.h"
#include "tests/support/planting.h"

using namespace latlab;
using namespace latlab::test;

namespace {

/// All of tracefs that the lab could disturb or leave behind.
std::string tracingState(const Board& board) {
    return board.shell(
        "cd /sys/kernel/tracing; ls instances; cat current_tracer tracing_on set_event "
        "trace_clock trace_options synthetic_events events/sched/sched_waking/trigger");
}

/// Once a run has begun: the command, and then a task that takes all that throttling lets it.
void starveSoon(const Board& board, const std::string& command) {
    board.shell(
        "(until pidof latlab-worker; do sleep 0.1; done; sleep 0.5; " + command +
        " & sleep 0.1; timeout 12 chrt -f 99 sh -c 'while :; do :; done') >/dev/null 2>&1 &");
}

Json ofQuantity(const Json& run, const std::string& quantity) {
    const auto found = std::ranges::find_if(
        run["series"], [&](const Json& series) { return series["quantity"] == quantity; });
    REQUIRE(found != run["series"].end());
    return *found;
}

/// A figure in cyclictest's last line, which the command load has kept.
double cyclictestsOwn(const Json& run, const std::string& label) {
    const std::string events = run["events"].dump();
    REQUIRE(contains(events, label));
    return std::stod(events.substr(events.rfind(label) + label.size()));
}

} // namespace

TEST_CASE("each kind of planted spike gets its cause", "[long]") {
    const Scratch scratch;
    const Board board(GENERATE(Words{"--counted", "--kernel", "plain", "--append", "preempt=none"},
                               Words{"--counted"}));
    const Runner run = [&](const Words& arguments) { return board.run(arguments); };
    Score score = plantAndScore(run,
                                {{"higher", 3000},
                                 {"equal", 800},
                                 {"kernel-section", 6000},
                                 {"handler", 1500},
                                 {"irqs-off", 900}},
                                3);
    board.shell(tightenThrottling);
    score += plantAndScore(run, {{"throttling", 50'000}}, 3);
    INFO(score.misses);
    CHECK(score.right == 18);
}

TEST_CASE("a blocker's stack, a stop at the first spike, and a thread that never wakes", "[long]") {
    const Scratch scratch;
    const Board board({"--counted", "--kernel", "plain", "--append", "preempt=none"});
    const Json real =
        board.run({"--duration", "1s", "--explain-above", "auto", "--load", "memory"}).json();
    CHECK(real["spikes"][0]["latency_ns"] == real["total"]["max_ns"]);
    CHECK(real["spikes"][0]["cause"]["kind"] == "kernel-section");
    CHECK_THAT(real["spikes"][0]["stack"].dump(),
               has("do_syscall_64") && !has("hrtimer_interrupt"));

    const Json stopped =
        board
            .run({"--duration", "1min", "--explain-above", "5ms", "--set", "explain_stop=on",
                  "--set", "explain_functions=on", "--load", "stall:kind=irqs-off,length=10ms"})
            .json();
    CHECK(stopped["state"] == "stopped");
    CHECK(stopped["elapsed_ns"] < 2'000'000'000);
    REQUIRE(stopped["spikes"].size() == 1);
    // Without preemption, a wake-up on the way into the driver waits for the whole system call.
    const Json& spike = stopped["spikes"][0];
    CHECK(spike["cause"]["name"] == "latlab-stall");
    CHECK(spike["cause"]["kind"] ==
          (contains(spike["stack"].dump(), "unlock_irq") ? "irqs-off" : "kernel-section"));
    CHECK_THAT(
        latlabSays({"export", stopped["id"].dump(), "--format", "perfetto", "-o", "-"}).output,
        has("\"Calls\"") && has("try_to_wake_up"));
    CHECK(board.shell("cat /sys/kernel/tracing/current_tracer") == "nop");

    // Throttling leaves the agent a little time, and the test none.
    starveSoon(board, "true");
    const Json starved = board.run({"--duration", "2s", "--explain-above", "100ms"}).json();
    CHECK_FALSE(warningIn(starved, "still-stalled").empty());
    CHECK(starved["spikes"][0]["latency_ns"] == starved["total"]["max_ns"]);
    CHECK(starved["spikes"][0]["task"] == "latlab-timer");
    CHECK(starved["spikes"][0]["cause"]["name"] != "latlab-timer");
}

TEST_CASE("a wake-up that waits for the timer thread is blamed on what held that up", "[long]") {
    const Scratch scratch;
    const Board board({"--counted"});
    const Json run = board
                         .run({"--duration", "1s", "--set", "sleep=posix-timer", "--explain-above",
                               "2ms", "--load", "stall:priority=10,length=8ms,count=1"})
                         .json();
    REQUIRE(run["spikes"].size() == 1);
    CHECK(run["spikes"][0]["cause"]["name"] == "latlab-stall");
    const Json hinted =
        board.latlab({"run", "--duration", "1s", "--explain-above", "auto"}, "ops").json();
    CHECK_THAT(warningIn(hinted, "hints-only"), has("root"));
    CHECK(hinted["spikes"][0]["hints"].size() >= 3);
    CHECK(hinted["spikes"][0]["cause"]["kind"] == "unknown");
    CHECK_THAT(hinted["spikes"][0]["remark"].get<std::string>(), has("Hints only"));
}

TEST_CASE("the lab's tracing leaves that of others alone, and goes after any crash", "[long]") {
    const Scratch scratch;
    const Board board;
    board.shell(
        "cd /sys/kernel/tracing; mkdir instances/theirs; echo 1 "
        ">events/syscalls/sys_enter_sync/enable; "
        "echo timerlat >instances/theirs/current_tracer; echo 100000 >osnoise/timerlat_period_us; "
        "echo kept >trace_marker");
    const std::string before = tracingState(board);
    const TypedSettings settings{{"explain", "on"}, {"source", "hist"}};
    Lab lab(board.target());
    lab.startTest("wakeup", settings);
    lab.awaitSamples(5);
    CHECK(tracingState(board) != before);
    CHECK(lab.stop().effective.get(key::explainedBy) == "trace");
    CHECK(tracingState(board) == before);

    lab.startTest("wakeup", settings);
    lab.awaitSamples(5);
    board.shell(
        "all=$(pidof latlab-guard latlab-run latlab-worker); kill -STOP $all; kill -9 $all");
    CHECK(lab.finish().state == RunState::Interrupted);
    CHECK(tracingState(board) != before);
    CHECK(Lab(board.target()).connect() == "ready");
    CHECK(tracingState(board) == before);
    CHECK(board.shell("grep -v '^#' /sys/kernel/tracing/trace | sed 's/.*: //'") == "kept");
    board.shell("ln -s /bin/busybox /tmp/sync; /tmp/sync");
    CHECK_THAT(board.shell("tail -n 1 /sys/kernel/tracing/trace"),
               has("sync-")); // names are still recorded
}

TEST_CASE("a recording of cyclictest agrees with its own figures, by both methods", "[long]") {
    const Scratch scratch;
    const Board board(GENERATE(Words{"--counted"}, Words{"--counted", "--kernel", "plain"}));
    for (const std::string source : {"hist", "tracepoints"}) {
        const auto record = [&](const Words& more) {
            return board
                .run(Words{"--test", "wakeup", "--set", "source=" + source, "--set",
                           "tasks=cyclictest", "--duration", "3s", "--load",
                           "command:run=sleep 0.2; cyclictest -q -N -m -p90 -i499 -l4000"} +
                     more)
                .json();
        };
        CAPTURE(source);
        // There are three stalls, since one in thirty comes while cyclictest is at work.
        const Json run = record({"--load", "stall:length=30ms,count=3,period=301ms,delay=800ms",
                                 "--load", "interrupts:rate=500"});
        CHECK(run["in_force"]["source"] == source);
        CHECK(run["metrics"]["lost_events"] == 0);
        CHECK(run["total"]["samples"].get<double>() ==
              Approx(cyclictestsOwn(run, "C:")).epsilon(0.01));
        CHECK(run["total"]["max_ns"].get<double>() == Approx(30e6).epsilon(0.05));
        CHECK(run["total"]["max_ns"].get<double>() ==
              Approx(cyclictestsOwn(run, "Max:")).epsilon(0.02));
        CHECK(run["worst_task"]["name"] == "cyclictest");
        CHECK(ofQuantity(run, "wakeup_delay")["max_ns"] > 28'000'000);
        CHECK(ofQuantity(run, "timer_offset")["max_ns"] < 2'000'000);
        CHECK(ofQuantity(run, "timer_offset")["samples"].get<double>() ==
              Approx(4000).epsilon(0.01));

        const Json quiet = record({});
        const double offsetNs =
            cyclictestsOwn(quiet, "Avg:") - quiet["total"]["mean_ns"].get<double>();
        std::printf("%s: %d wake-ups; cyclictest's own mean is %.0f ns higher\n", source.c_str(),
                    quiet["total"]["samples"].get<int>(), offsetNs);
        CHECK((offsetNs > 0 && offsetNs < 10'000));
    }
}

TEST_CASE("a timer counts only for the wake-up that it brings", "[long]") {
    const Scratch scratch;
    const Board board({"--counted", "--kernel", "plain"});
    board.shell("cat >/bin/subject; chmod +x /bin/subject; cp /bin/subject '/bin/a \"b] <c>'",
                built("subject"));
    const std::string source = GENERATE("hist", "tracepoints");
    const auto record = [&](const std::string& tasks, const std::string& command) {
        return board
            .run({"--test", "wakeup", "--set", "source=" + source, "--set", "tasks=" + tasks,
                  "--duration", "2s", "--load", "command:run=sleep 0.2; " + command})
            .json();
    };
    const Json timed = record("a \"b] <c>", "subject timerfd & '/bin/a \"b] <c>' timerfd; wait");
    CHECK(timed["worst_task"]["name"] == "a \"b] <c>");
    CHECK(ofQuantity(timed, "timer_offset")["samples"].get<double>() == Approx(200).margin(2));
    const Json posted = record("subject", "subject posted");
    CHECK(posted["total"]["samples"].get<double>() == Approx(200).margin(2));
    CHECK(ofQuantity(posted, "timer_offset")["samples"] == 0);

    const Json busy =
        board
            .run({"--test", "wakeup", "--set", "source=" + source, "--set", "tasks=subject",
                  "--duration", "2s", "--load", "command:run=subject busy", "--load",
                  "stall:length=20ms,period=170ms"})
            .json();
    CHECK(ofQuantity(busy, "preempted")["max_ns"].get<double>() == Approx(20e6).epsilon(0.01));

    starveSoon(board, "subject timerfd");
    const Json starved = board
                             .run({"--test", "wakeup", "--set", "source=" + source, "--set",
                                   "tasks=subject", "--duration", "2s", "--explain-above", "100ms"})
                             .json();
    CHECK(starved["worst_task"]["name"] == "subject");
    CHECK(starved["spikes"][0]["task"] == "subject");
    CHECK(starved["total"]["max_ns"] > 1'000'000'000);
    CHECK(starved["total"]["max_is_lower_bound"] == true);
}

TEST_CASE("a kernel with events for critical sections has those recorded too", "[long]") {
    const Scratch scratch;
    const Board board({"--counted", "--kernel", "debug"});
    const Json run =
        board
            .run({"--test", "wakeup", "--duration", "1s", "--load", "stall:length=20ms,count=1",
                  "--load", "command:run=sleep 0.2; cyclictest -q -p90 -l500"})
            .json();
    CHECK(run["in_force"]["source"] == "tracepoints"); // it has no hist triggers
    CHECK(run["metrics"]["lost_section_events"] == 0);
    for (const char* quantity : {"irqs_off", "preemption_off"}) {
        CAPTURE(quantity);
        CHECK(ofQuantity(run, quantity)["samples"] > 500);
        CHECK(ofQuantity(run, quantity)["max_ns"] > 1000);
        CHECK(ofQuantity(run, quantity)["max_ns"] < 900'000); // neither idle time nor the stall
    }
    CHECK_THAT(board.run({"--test", "wakeup", "--set", "source=hist"}).errors,
               has("CONFIG_HIST_TRIGGERS"));
}
