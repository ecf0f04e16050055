// How often a spike gets its right cause, and what tracing costs.
#include "agent/common/util/text.h"
#include "tests/support/board.h"
#include "tests/support/catch.h"
#include "tests/support/planting.h"

using namespace latlab;
using namespace latlab::test;

namespace {

void printScore(const char* where, const Score& score) {
    std::printf("Planted spikes, %s: %d right, %d unknown, %d wrong\n%s", where, score.right,
                score.unknown, score.wrong, score.misses.c_str());
}

Score scoreOn(const Words& options) {
    const Board board(options + Words{"--counted"});
    const Runner run = [&](const Words& arguments) { return board.run(arguments); };
    Score score = plantAndScore(run,
                                {{"higher", 600},
                                 {"equal", 9000},
                                 {"kernel-section", 400},
                                 {"handler", 5000},
                                 {"irqs-off", 700},
                                 {"higher", 20'000},
                                 {"kernel-section", 12'000},
                                 {"handler", 500}},
                                2);
    score += plantAndScore(run,
                           {{"equal", 450},
                            {"irqs-off", 15'000},
                            {"handler", 30'000},
                            {"kernel-section", 2500},
                            {"irqs-off", 3000},
                            {"equal", 2000},
                            {"higher", 4000},
                            {"irqs-off", 400}},
                           2);
    board.shell(tightenThrottling);
    score += plantAndScore(run, {{"throttling", 45'000}, {"throttling", 55'000}}, 4);
    return score;
}

double spareIn(const std::string& text) {
    REQUIRE(text.starts_with("spare "));
    return std::stod(text.substr(6));
}

/// The usual recipes: one histogram of wake-up delays, and one of timer offsets.
constexpr const char* histRecipes = R"sh(cd /sys/kernel/tracing
echo 'wake u64 us; pid_t tid' >>synthetic_events
echo 'late s64 ns' >>synthetic_events
cd events
echo 'hist:keys=pid:t0=common_timestamp.usecs if prio<100' >>sched/sched_waking/trigger
echo 'hist:keys=next_pid:d=common_timestamp.usecs-$t0:onmatch(sched.sched_waking).wake($d,next_pid)' >>sched/sched_switch/trigger
echo 'hist:keys=us:size=16384' >>synthetic/wake/trigger
echo 'hist:keys=hrtimer:due=softexpires:size=16384' >>timer/hrtimer_start/trigger
echo 'hist:keys=hrtimer:x=now-$due:onmatch(timer.hrtimer_start).late($x)' >>timer/hrtimer_expire_entry/trigger
echo 'hist:keys=ns.log2' >>synthetic/late/trigger)sh";

} // namespace

TEST_CASE("100 planted spikes get their causes") {
    SKIP_UNLESS(agentCanTrace(), "needs root, for tracing");
    const Scratch scratch;
    const Runner here = [](const Words& arguments) {
        return latlabSays(Words{"run", "--json"} + arguments);
    };
    Score all;
    for (const auto& [where, score] :
         {std::pair("no preemption", scoreOn({"--kernel", "plain", "--append", "preempt=none"})),
          {"PREEMPT_RT", scoreOn({})},
          {"this computer",
           plantAndScore(
               here, {{"higher", 15'000}, {"equal", 20'000}, {"higher", 35'000}, {"equal", 30'000}},
               5)}}) {
        printScore(where, score);
        all += score;
    }
    CHECK(all.right + all.unknown + all.wrong == 100);
    CHECK(all.right >= 95);
    CHECK(all.wrong == 0);
}

TEST_CASE("what explaining adds to a sample") {
    const Scratch scratch;
    const Board board({"--counted"});
    for (const Words& load : {Words{}, Words{"--load", "scheduler"}}) {
        const auto medianWith = [&](const Words& more) {
            return board.run(Words{"--interval", "499us", "--loops", "2000"} + load + more)
                       .json()["total"]["p50_ns"]
                       .get<double>() /
                   1e3;
        };
        const double plain = medianWith({});
        const double explained = medianWith({"--explain-above", "auto"});
        std::printf("Median, %s: %.1f µs untraced, %.1f µs explained (%.2f times)\n",
                    load.empty() ? "idle" : "scheduler load", plain, explained, explained / plain);
        CHECK(explained / plain <= 1.6);
    }
}

TEST_CASE("what recording costs at 1,000 wake-ups a second") {
    const Scratch scratch;
    const Board board({"--counted"});
    board.shell("cat >/bin/subject; chmod +x /bin/subject", built("subject"));
    const std::string work = "cyclictest -q -m -p90 -i1000 -l3500 >/dev/null & subject spare; wait";
    const double alone = spareIn(board.shell(work));
    const double whole = spareIn(board.shell("subject spare"));
    const auto percent = [&](double spare) { return (alone - spare) / whole * 100; };
    std::map<std::string, double> costs;
    std::map<std::string, double> status;
    for (const std::string source : {"hist", "tracepoints"}) {
        const auto record = [&](const std::string& command) {
            board.shell("(until pidof latlab-worker; do sleep 0.5; done; sleep 1; (" + command +
                        ") >/tmp/spare) >/dev/null 2>&1 &");
            REQUIRE(board
                        .run({"--test", "wakeup", "--set", "source=" + source, "--set",
                              "tasks=cyclictest", "--duration", "6s"})
                        .status == 0);
            return spareIn(board.shell("cat /tmp/spare; rm /tmp/spare"));
        };
        costs[source] = percent(record(work));
        status[source] = (whole - record("subject spare")) / whole * 100;
        std::printf("Recording by %s: %.2f%% of the CPU in all, of which %.2f%% with no wake-up; "
                    "%.1f µs for each\n",
                    source.c_str(), costs[source], status[source],
                    (costs[source] - status[source]) * 10);
    }
    board.shell(histRecipes);
    const double recipes = percent(spareIn(board.shell(work)));
    std::printf(
        "The plain hist-trigger recipes, unread: %.2f%%; the lab takes %.2f and %.2f times that\n",
        recipes, costs["hist"] / recipes, costs["tracepoints"] / recipes);
    // The recipes report to nobody, and how often the lab's link does depends on this computer's
    // speed.
    CHECK(costs["hist"] - status["hist"] < std::min(recipes, 2.7));
    CHECK(costs["tracepoints"] < std::min(recipes, 2.7));
}

TEST_CASE("what following a program costs at 1,000 jobs a second") {
    const Scratch scratch;
    const Board board({"--counted"});
    board.shell("cat >/bin/subject; chmod +x /bin/subject", built("subject"));
    const double whole = spareIn(board.shell("subject spare"));
    // Its main thread adds 100 jobs a second.
    const std::string loop = "cyclictest -q -m -p90 -i1000 -l9500";
    const std::string counting = "(until pidof cyclictest; do sleep 0.5; done; sleep 5; subject "
                                 "spare >/tmp/spare) >/dev/null 2>&1 &";
    const auto spareWhile = [&](const std::function<void()>& work) {
        board.shell(counting);
        work();
        return spareIn(board.shell("cat /tmp/spare; rm /tmp/spare"));
    };
    const double alone = spareWhile([&] { board.shell(loop); });
    const auto costOf = [&](const Words& test) {
        const auto measure = [&] {
            CHECK(board.run(test + Words{"--duration", "9s"}).json()["total"]["samples"] > 7000);
        };
        return (alone - spareWhile(measure)) / whole * 100;
    };
    const double following = costOf({"--test", "application", "--set", "launch=" + loop});
    board.shell("(until pidof latlab-worker; do sleep 0.5; done; " + loop + ") >/dev/null 2>&1 &");
    const double recording = costOf({"--test", "wakeup", "--set", "source=tracepoints"});
    std::printf("Following a program: %.2f%% of the CPU, %.2f times recording its wake-ups\n",
                following, following / recording);
    CHECK(following < 4);
}
