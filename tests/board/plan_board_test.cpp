// Test plans, the regression gate, the worst load and recurring spikes on real kernels.
#include "agent/common/util/text.h"
#include "tests/support/board.h"
#include "tests/support/catch.h"

#include <csignal>

using namespace latlab;
using namespace latlab::test;

namespace {

const Words countedWithoutPreemption{"--counted", "--kernel", "plain", "--append", "preempt=none"};

} // namespace

TEST_CASE("a plan and the gate pass with PREEMPT_RT and fail without preemption", "[long]") {
    const Scratch scratch;
    // An interval that divides the tick would lock each run to a phase of its own.
    const std::string plan = scratch.write("plan.yaml", R"(name: Sign-off
checks: [hrtimers]
gate: yes
steps:
  - {name: Idle, set: {interval: 997us}, loops: 3000, deadline: 200us}
  - {name: Memory, loads: [memory], set: {interval: 997us}, loops: 6000, deadline: 200us}
  - {name: Processes, loads: [process], set: {interval: 997us}, loops: 3000, limits: {p99: 200us}}
)");
    const auto stepOf = [](const Outcome& outcome, std::size_t step) {
        return outcome.json()["targets"].at(0)["steps"].at(step);
    };
    const int port = freePort();
    std::optional<Board> board(std::in_place, Words{"--counted"}, port);
    Process first(board->command({"plan", "run", plan}));
    REQUIRE(first.prints("Step 2 of 3"));
    REQUIRE(waitUntil([&] {
        return stepOf(latlabSays({"plan", "show", "1", "--json"}), 1)["attempts"] == 1;
    }));
    first.signal(SIGKILL);
    REQUIRE(waitUntil([&] { return board->shell("pidof latlab-run || true").empty(); }));
    const Outcome resumed = latlabSays({"plan", "run", "--resume", "1", "--json"});
    CAPTURE(resumed.output);
    CHECK(stepOf(resumed, 0)["attempts"] == 1);
    CHECK(stepOf(resumed, 1)["attempts"] == 2);
    CHECK(resumed.status == 5); // the gate has no baseline
    CHECK(latlabSays({"plan", "accept", "1", "--json"}).json()["verdict"] == "met");
    const Outcome again = board->latlab({"plan", "run", plan});
    CAPTURE(again.output);
    CHECK(again.status == 0);

    board.emplace(countedWithoutPreemption, port);
    const Outcome slow = board->latlab({"plan", "run", plan});
    CHECK(slow.status == 1);
    CHECK(stepOf(slow, 1)["verdict"] == "missed");
    CHECK(stepOf(slow, 1)["regression"]["conclusion"] == "worse");

    const std::string one = stepOf(resumed, 1)["run"].dump();
    const std::string two = stepOf(again, 1)["run"].dump();
    CHECK(latlabSays({"compare", one, two, "--gate"}).status == 0);
    const Outcome gate =
        latlabSays({"compare", one + ',' + two, stepOf(slow, 1)["run"].dump(), "--gate", "--json"});
    CHECK(gate.status == 1);
    CHECK(gate.json()["regression"]["low"] > 5);
    WARN(stepOf(again, 1)["regression"]["summary"] << gate.json()["regression"]["summary"]);
    const Outcome history =
        latlabSays({"plan", "history", plan, "--target", board->target().address});
    CHECK_THAT(history.output, has("At 3. Worse") && !has("At 2.") && has("PREEMPT_RT"));
}

TEST_CASE("the search finds a load at least as bad as memory", "[long]") {
    const Scratch scratch;
    const Board board(countedWithoutPreemption);
    QElapsedTimer clock;
    clock.start();
    Process search(board.command({"worst-load", "--budget", "4min", "--keep"}));
    REQUIRE(waitUntil([&] { return !search.isRunning(); }, std::chrono::minutes(8)));
    const Json found = search.finish().json();
    WARN(found["summary"] << " in " << clock.elapsed() / 1000 << " s");
    CAPTURE(found["effects"], found["worst_load"]);
    REQUIRE_FALSE(found["worst_load"]["loads"].empty());
    CHECK(board.latlab({"require"}).json()["loads"].size() == found["worst_load"]["loads"].size());
    const double winnerNs = board.run({"--duration", "5s"}).json()["total"]["max_ns"];
    const double memoryNs =
        board.run({"--duration", "5s", "--load", "memory"}).json()["total"]["max_ns"];
    WARN(winnerNs << " ns against " << memoryNs << " ns");
    CHECK(winnerNs >= 0.85 * memoryNs); // two runs under memory differ that much
}

TEST_CASE("a stall that is planted in a real kernel gets its period", "[long]") {
    const Scratch scratch;
    const Board board({"--counted"});
    const Json run =
        board.run({"--duration", "30s", "--load", "stall:length=3ms,period=2371ms"}).json();
    const Json found = run["recurring_spikes"].at(0);
    CHECK(found["period_ns"].get<double>() == Approx(2371e6).epsilon(0.01));
    CHECK(found["suspects"] == Json{"this run's stall load"});
}
