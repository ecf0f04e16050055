// Every test against every disturbance that applies to it, on real kernels. Each row is also run
// undisturbed, and must then be met.
#include "agent/common/catalog/catalog.h"
#include "agent/common/util/kernel_text.h"
#include "agent/common/util/text.h"
#include "tests/support/board.h"
#include "tests/support/catch.h"

#include <csignal>

using namespace latlab;
using namespace latlab::test;

namespace {

enum Disturbance : unsigned {
    StallAtStart = 1U << 0U,
    StallInMiddle = 1U << 1U,
    StallOverEnd = 1U << 2U,
    LongWork = 1U << 3U,
    LoadDies = 1U << 4U,
    LoadNeverStarts = 1U << 5U,
    LoadFallsShort = 1U << 6U,
    StoppedEarly = 1U << 7U,
    CpuOffline = 1U << 8U,
    TaskMissing = 1U << 9U,
    TaskNeverWoken = 1U << 10U,
    TaskEnds = 1U << 11U,
    ProbeMissing = 1U << 12U,
    ProbeCloses = 1U << 13U,
    ProbeComesLate = 1U << 14U,
    Preempted = 1U << 15U,
    ThreadUnseen = 1U << 16U,
    TaskStopped = 1U << 17U,
    SamplerStarved = 1U << 18U,
};

constexpr unsigned stalls = StallAtStart | StallInMiddle | StallOverEnd;
constexpr unsigned anyTests =
    LoadDies | LoadNeverStarts | LoadFallsShort | StoppedEarly | CpuOffline;

struct VerdictRow {
    std::string test;
    std::string options;
    unsigned disturbances;
    std::string stalled; ///< The quantity that a stall makes miss the deadline.
};

/// The variants of a test repeat only the stalls, since the rest does not depend on them.
const std::vector<VerdictRow> verdictRows{
    {"timer", "", stalls | anyTests, "latency"},
    {"timer", "--set sleep=relative", stalls, "latency"},
    {"timer", "--set sleep=posix-timer", stalls, "latency"},
    {"timer", "--set clock=realtime", stalls, "latency"},
    {"timer", "--interval 10ms --set work=1ms", stalls, "response_time"},
    {"timer", "--interval 100ms", LongWork, ""},
    {"thread-switch", "", stalls | anyTests, "hold_up"},
    {"process-switch", "", stalls | anyTests, "hold_up"},
    {"jitter", "", stalls | anyTests, "period_error"},
    {"jitter", "--set source=rtc", stalls, "period_error"},
    {"irq", "--set source=timerlat", stalls | anyTests, "latency"},
    {"irq", "--set source=tracepoints", stalls, "latency"},
    // A task cannot make a gap while interrupts are off.
    {"hardware", "--set window=50ms --set width=200us --set threshold=20ms",
     anyTests | SamplerStarved, ""},
    {"noise", "--set window=10ms --set width=200us", stalls | anyTests, "gap"},
    {"inversion", "--set hog=100us", stalls | anyTests, "hold_up"},
    {"page-fault", "", stalls | anyTests, "hold_up"},
    {"clock-read", "", stalls | anyTests, "hold_up"},
    {"pendulum", "--set work=100us", stalls | anyTests, "latency"},
    {"ping", "--set address=127.0.0.1", stalls | anyTests, "hold_up"},
    {"wakeup", "--set source=hist --set tasks=cyclictest",
     stalls | anyTests | ThreadUnseen | TaskStopped | TaskMissing | TaskNeverWoken | TaskEnds |
         Preempted,
     "latency"},
    {"wakeup", "--set source=tracepoints --set tasks=cyclictest",
     stalls | TaskMissing | TaskNeverWoken | TaskEnds | Preempted, "latency"},
    {"application", "--set tasks=cyclictest", stalls | anyTests, "response_time"},
    {"probe", "--set probes=control",
     stalls | anyTests | ProbeMissing | ProbeCloses | ProbeComesLate, "response_time"},
    // The responder or the sender is ready before the peer begins to time, so their stall is in the
    // middle of their own run.
    {"external", "--interval 10ms --set timeout=2s", StallInMiddle | anyTests, "round_trip"},
    {"stream", "--set streams=2", StallInMiddle | anyTests, "delay_variation"}};

struct DisturbanceCase {
    Disturbance disturbance;
    /// Options that are added. One that begins with a comma is added to the row's last value, and
    /// one that begins with an equals sign replaces that.
    Words options;
    std::string reason;   ///< Why there is no verdict. Empty if the deadline is missed.
    std::string missed{}; ///< The quantity that misses it, if it is not the row's.
};

Words commandLoad(const std::string& script) {
    return {"--load", "command:run=" + script + "; exec sleep 100000"};
}

/// For a run of a second with a deadline of 30 ms, on a board whose time is counted.
const std::vector<DisturbanceCase> countedCases{
    {StallAtStart, {"--load", "stall:length=100ms,count=1,delay=0"}, ""},
    {StallInMiddle, {"--load", "stall:length=100ms,count=1,delay=405500us"}, ""},
    {StallOverEnd, {"--load", "stall:length=100ms,count=1,delay=935500us"}, ""},
    {LongWork, {"--set", "work=60ms"}, "", "response_time"},
    {LoadDies, {"--load", "command:run=sleep 0.2"}, "load-died"},
    {LoadNeverStarts, {"--load", "stall:count=1,delay=1h"}, "load-not-started"},
    {LoadFallsShort, {"--load", "interrupts:rate=200000"}, "load-short"},
    {StoppedEarly, {"--load", "cpu:percent=5"}, "stopped-early"},
    {SamplerStarved, commandLoad("sleep 0.2; subject hold"), "time-unaccounted"},
    {TaskMissing, {",ghost"}, "task-not-found"},
    {TaskNeverWoken, {",asleep"}, "task-not-woken"},
    {TaskEnds, Words{",subject"} + commandLoad("subject timerfd"), "task-ended"},
    {Preempted,
     Words{"=subject", "--load", "stall:length=60ms,count=1,delay=150ms"} +
         commandLoad("subject busy"),
     "", "preempted"},
    {ThreadUnseen, Words{",subject"} + commandLoad("subject spawning"), "thread-not-recorded"},
    {TaskStopped,
     Words{",probed"} +
         commandLoad("sleep 0.3; killall -STOP probed; sleep 0.3; killall -CONT probed"),
     "task-stopped"},
    {ProbeMissing, {",ghost"}, "probe-silent"},
    {ProbeCloses, Words{",brief"} + commandLoad("probed brief short"), "probe-closed"},
    {ProbeComesLate, Words{",late"} + commandLoad("sleep 0.5; probed late endless"), "probe-late"}};

/// For a run of 4 s on CPU 1 with a deadline of 400 ms, on a board that feels this computer's
/// noise.
const std::vector<DisturbanceCase> twoCpuCases{
    {StallInMiddle, commandLoad("sleep 3; taskset 2 subject hold"), ""},
    {LoadDies, {"--load", "command:run=sleep 0.2"}, "load-died"},
    {LoadNeverStarts, {"--load", "stall:count=1,delay=1h"}, "load-not-started"},
    {LoadFallsShort, {"--load", "interrupts:cpus=0,rate=200000"}, "load-short"},
    {StoppedEarly, {}, "stopped-early"},
    {CpuOffline,
     commandLoad("cd /sys/devices/system/cpu/cpu1; sleep 0.3; echo 0 >online; echo 1 >online"),
     "cpu-offline"}};

void putOn(const Board& board) {
    for (const std::string name : {"subject", "probed"}) {
        board.shell("cat >/bin/" + name + "; chmod +x /bin/" + name, built(name));
    }
    board.shell(
        "cp /bin/subject /bin/asleep; exec >/dev/null 2>&1; asleep asleep & "
        "cyclictest -q -a $(($(nproc) - 1)) -p60 -i2000 & chrt -f 60 probed control endless &");
}

Words wordsFor(const VerdictRow& row, const Words& added) {
    Words words = wordsOf("--test " + row.test + ' ' + row.options);
    for (const std::string& word : added) {
        if (word.starts_with('=')) {
            words.back().replace(words.back().find('='), std::string::npos, word);
        } else {
            (word.starts_with(',') ? words.back() : words.emplace_back()) += word;
        }
    }
    return words;
}

Outcome stopEarly(const Board& board, const Words& words) {
    Process lab(board.command(Words{"run", "--duration", "300d"} + words));
    REQUIRE(lab.prints("Measuring run"));
    lab.signal(SIGINT);
    return lab.finish();
}

void checkMet(const Outcome& outcome) {
    INFO(outcome.errors);
    const Json run = outcome.json();
    CHECK(run["verdict_reasons"] == Json::array());
    CHECK(run["verdict"] == "met");
    CHECK(outcome.status == 0);
}

void checkDisturbed(const Outcome& outcome, const VerdictRow& row, const DisturbanceCase& one) {
    INFO(outcome.errors);
    const Json run = outcome.json();
    CAPTURE(run["verdict_reasons"], run["verdict_max_ns"]);
    if (one.reason.empty()) {
        CHECK(run["verdict"] == "missed");
        CHECK(run["verdict_quantity"] == (one.missed.empty() ? row.stalled : one.missed));
        CHECK(outcome.status == 1);
        return;
    }
    CHECK(run["verdict"].is_null());
    CHECK_THAT(run["verdict_reasons"].dump(), has('"' + one.reason + '"'));
    CHECK(outcome.status == (one.disturbance == StoppedEarly ? 128 + SIGINT : 5));
}

void goThrough(const Board& board, const VerdictRow& row, const std::vector<DisturbanceCase>& cases,
               unsigned chosen, const Words& common, const std::string& duration) {
    CAPTURE(row.test, row.options);
    checkMet(board.run(wordsFor(row, common + Words{"--duration", duration})));
    for (const DisturbanceCase& one : cases) {
        if ((row.disturbances & chosen & one.disturbance) == 0) {
            continue;
        }
        CAPTURE(one.options);
        const Words words = wordsFor(row, one.options + common);
        checkDisturbed(one.disturbance == StoppedEarly
                           ? stopEarly(board, words)
                           : board.run(words + Words{"--duration", duration}),
                       row, one);
    }
}

bool needsPeer(const VerdictRow& row) {
    return findTest(row.test).has(key::peer);
}

} // namespace

TEST_CASE("every test in the catalogue is in the table of verdicts") {
    for (const TestDescription& test : allTests()) {
        CAPTURE(test.name);
        CHECK(std::ranges::any_of(verdictRows, [&](const VerdictRow& row) {
            return row.test == test.name && (row.disturbances & anyTests) == anyTests;
        }));
    }
}

TEST_CASE("a recording of all tasks needs a program to be woken", "[long]") {
    const Scratch scratch;
    const Board board({"--counted"});
    const Words words = wordsOf("--test wakeup --duration 2s --deadline 30ms");
    // Each tick of this timer wakes one of the kernel's real-time threads.
    const Outcome outcome = board.run(words + Words{"--load", "interrupts:rate=100"});
    CHECK(outcome.json()["total"]["samples"] > 0);
    CHECK(outcome.json()["verdict_reasons"].at(0)["id"] == "task-not-woken");
    CHECK(outcome.status == 5);
    putOn(board);
    checkMet(board.run(words));
}

TEST_CASE("no test meets its deadline through a stall", "[long]") {
    const Scratch scratch;
    const Board board({"--counted"});
    putOn(board);
    for (const VerdictRow& row : verdictRows) {
        if (!needsPeer(row)) {
            goThrough(board, row, countedCases, stalls | LongWork | Preempted,
                      {"--deadline", "30ms"}, "1s");
        }
    }
}

TEST_CASE("no test gets a verdict without its loads, its tasks and its length", "[long]") {
    const Scratch scratch;
    const Board board({"--counted"});
    putOn(board);
    for (const VerdictRow& row : verdictRows) {
        if (const unsigned chosen = ~(stalls | LongWork | Preempted);
            !needsPeer(row) && (row.disturbances & chosen) != 0) {
            goThrough(board, row, countedCases, chosen, {"--deadline", "30ms"}, "1s");
        }
    }
}

TEST_CASE("no test gets a verdict without its CPU, and none with a peer passes falsely", "[long]") {
    const Scratch scratch;
    const Board board;
    putOn(board);
    for (const VerdictRow& row : verdictRows) {
        if (needsPeer(row)) {
            goThrough(board, row, twoCpuCases, ~unsigned{CpuOffline},
                      {"--cpus", "1", "--deadline", "400ms", "--peer", board.target().address,
                       "--set", "peer_cpu=0"},
                      "4s");
        }
    }
    for (const VerdictRow& row : verdictRows) {
        if ((row.disturbances & CpuOffline) != 0) {
            // Taking a CPU away stops the whole machine for a while, which is no miss here.
            const Words peer = needsPeer(row)
                                   ? Words{"--peer", board.target().address, "--set", "peer_cpu=0"}
                                   : Words();
            board.shell(
                "for t in /proc/$(pidof cyclictest)/task/*; do taskset -p 2 ${t##*/}; done");
            goThrough(board, row, twoCpuCases, CpuOffline,
                      Words{"--cpus", "1", "--deadline", "1min"} + peer, "2s");
        }
    }
}

TEST_CASE("a recording counts a wait that began before its trace did", "[long]") {
    const Scratch scratch;
    const Board board({"--kernel", "plain", "--counted"});
    putOn(board);
    // Throttling leaves the agent half of the CPU, while the hog keeps cyclictest from all of it.
    board.shell(
        "cd /proc/sys/kernel; echo 5000 >sched_rt_runtime_us; echo 10000 >sched_rt_period_us");
    for (const std::string test :
         {"wakeup --set source=hist", "wakeup --set source=tracepoints", "application"}) {
        CAPTURE(test);
        board.shell("chrt -f 70 sh -c 'while :; do :; done' >/dev/null 2>&1 & echo $! >/tmp/hog");
        const Outcome outcome = board.run(
            wordsOf("--set tasks=cyclictest --duration 1s --deadline 100ms --test " + test) +
            commandLoad("sleep 0.3; kill -9 $(cat /tmp/hog)"));
        CHECK(outcome.status == 1);
        CHECK(outcome.json()["total"]["max_ns"] > 300'000'000);
        CHECK(outcome.json()["total"]["samples"] > 100);
    }
}

TEST_CASE("a recording pairs no wake-up from before its trace with a switch after it", "[long]") {
    const Scratch scratch;
    const Board board({"--counted"});
    // Most of hackbench's tasks are between a wake-up and its switch at any moment.
    board.shell("hackbench -g1 -f5 -l100000000 >/dev/null 2>&1 &");
    const Json run = board
                         .run(wordsOf("--test wakeup --set source=hist --set tasks=hackbench --set "
                                      "ordinary=on --duration 200ms"))
                         .json();
    CHECK(run["total"]["samples"] > 100);
    CHECK(run["total"]["min_ns"] > 0);
    // Whatever really keeps a woken task from the CPU keeps the preempted ones from it too.
    std::int64_t wokenLimitNs = 30'000'000;
    for (const Json& series : run["series"]) {
        if (series["quantity"] == "preempted" && series["samples"] > 0) {
            wokenLimitNs = std::max(wokenLimitNs, series["max_ns"].get<std::int64_t>() + 5'000'000);
        }
    }
    for (const Json& series : run["series"]) {
        CAPTURE(series["name"], series["min_ns"], series["max_ns"], wokenLimitNs);
        const std::int64_t limitNs = series["quantity"] == "preempted" ? 200'000'000 : wokenLimitNs;
        CHECK((series["samples"] == 0 || (series["min_ns"] >= 0 && series["max_ns"] < limitNs)));
    }
}
