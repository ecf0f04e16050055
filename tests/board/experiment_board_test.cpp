// Experiments and the search for a tuning, on real kernels.
#include "tests/support/board.h"
#include "tests/support/catch.h"

#include <csignal>

using namespace latlab;
using namespace latlab::test;

namespace {

std::string preemptionOf(const Board& board) {
    return board.shell("grep -o '(.*)' /sys/kernel/debug/sched/preempt");
}

} // namespace

TEST_CASE("under the memory load the search picks full preemption and nothing else", "[long]") {
    const Scratch scratch;
    const Board board({"--counted", "--kernel", "plain", "--append", "preempt=none"});
    const Outcome outcome = board.latlab({"tune", "find", "--load", "memory", "--deadline", "100us",
                                          "--budget", "4min", "--duration", "300ms", "watchdogs"});
    const Json search = outcome.json();
    CAPTURE(search["effects"], search["summary"]);
    CHECK(outcome.status == 1);
    CHECK(search["tuning"]["fixes"] == Json{"preemption"});
    CHECK_THAT(search["effects"].dump(),
               has("housekeeping") && has("watchdogs") && !has("rt-throttling"));
    CHECK(search["tuning"]["verdict"] == "missed");
    CHECK(search["tuning"]["causes"].at(0)["check"] == "preemption");
    CHECK(preemptionOf(board) == "(none)");
    CHECK(board.latlab({"check"}).json()["tuning"].empty());

    CHECK(latlabSays({"tune", "find", "--show", "1", "--keep", "-o", scratch.path("out")}).status ==
          0);
    CHECK(preemptionOf(board) == "(full)");
    CHECK(board.latlab({"check"}).json()["tuning"].size() == 1);
    CHECK_THAT(readFile(scratch.path("out/latlab-tuning.sh")), has("sched/preempt"));
}

TEST_CASE("a killed experiment leaves a real kernel's preemption as it was and resumes", "[long]") {
    const Scratch scratch;
    // With a second CPU at work, such as on this test's questions, a switch can lock QEMU up.
    const Board board({"--kernel", "plain", "--append", "preempt=voluntary nr_cpus=1"});
    const Target target = board.target();
    Process first({built("latlab"), "experiment", "--preset", "Three preemption models", "--rounds",
                   "2", "--duration", "1s", "--target", target.address, "--identity",
                   target.identityFile, "--accept-new-host-key"});
    REQUIRE(waitUntil([&] { return preemptionOf(board) == "(full)"; }));
    first.signal(SIGKILL);
    CHECK(waitUntil([&] { return preemptionOf(board) == "(voluntary)"; }));
    REQUIRE(waitUntil([&] { return board.shell("pidof latlab-run || true").empty(); }));

    const Json whole = latlabSays({"experiment", "--resume", "1", "--json"}).json();
    REQUIRE(whole["trials"].size() == 18);
    for (const Json& trial : whole["trials"]) {
        const Json run = latlabSays({"show", trial["run"].dump(), "--json"}).json();
        CHECK(run["test"] == trial["levels"]["test"]);
        CHECK_THAT(findingIn(run, "preemption")["found"].get<std::string>(),
                   has("set to " + trial["levels"]["preempt"].get<std::string>()));
    }
    CHECK(preemptionOf(board) == "(voluntary)");
}
