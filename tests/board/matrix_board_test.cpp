// The whole way from measuring to undoing, on each kind of board that users have.
#include "agent/common/util/kernel_text.h"
#include "agent/common/util/text.h"
#include "tests/board/board_state.h"
#include "tests/support/catch.h"

using namespace latlab;
using namespace latlab::test;

namespace {

void measureAndExplain(const Board& board) {
    const Json run =
        board.run({"--loops", "100", "--interval", "5ms", "--deadline", "1min"}).json();
    CHECK(run["verdict"] == "met");
    CHECK(run["series"].size() == 2);
    for (const Json& warning : run["warnings"]) {
        CAPTURE(warning);
        CHECK(warning["id"] == "virtual-machine");
    }
    const Json stalled =
        board
            .run({"--cpus", "1", "--duration", "2s", "--interval", "5ms", "--explain-above", "20ms",
                  "--load", "stall:length=60ms,period=400ms"})
            .json();
    CHECK(stalled["total"]["max_ns"] > 50'000'000);
    CHECK(std::ranges::any_of(stalled["spikes"], [](const Json& spike) {
        return spike["cause"]["kind"] == "task" && spike["cause"]["name"] == "latlab-stall";
    }));
    const Json irq =
        board.run({"--test", "irq", "--cpus", "1", "--interval", "10ms", "--duration", "1s"})
            .json();
    CHECK(irq["total"]["samples"] > 10);
    const Json recorded =
        board
            .run({"--test", "wakeup", "--set", "tasks=sleep", "--set", "ordinary=on", "--duration",
                  "2s", "--load", "command:run=while :; do /bin/sleep 0.05; done"})
            .json();
    CHECK(std::ranges::any_of(recorded["series"], [](const Json& series) {
        return series["quantity"] == "timer_offset" && series["samples"] > 0;
    }));
}

/// Beside the expected ones, every board here is emulated, has no boot parameters and no sensors.
void checkWarnings(const Json& report, const std::string& expected) {
    for (const Json& finding : report["checks"]) {
        CAPTURE(finding["id"], finding["found"]);
        CHECK((finding["status"] == "pass" || finding["status"] == "n/a" ||
               contains(finding["found"].get<std::string>(), "hpet is in use") ||
               std::ranges::count(
                   wordsOf(expected + " virtualization nohz-full rcu-offload thermal smi"),
                   finding["id"].get<std::string>()) > 0));
    }
}

void applyAll(const Board& board, const Words& checks) {
    const Outcome outcome = board.latlab(Words{"tune", "apply", "--yes", "--cpus", "1"} + checks);
    CHECK(outcome.status == 0);
    const Json report = outcome.json();
    REQUIRE_FALSE(report.at("changes").empty());
    for (const Json& change : report["changes"]) {
        CAPTURE(change);
        CHECK((change["state"] == "in-force" || change["state"] == "pending"));
    }
    for (const Json& finding : report["checks"]) {
        CAPTURE(finding["id"]);
        CHECK((finding["changes"].empty() ||
               (checks.empty() && !finding["risk"].get<std::string>().empty())));
    }
    checkWarnings(report, checks.empty() ? "rt-throttling watchdogs" : "");
}

void goThrough(const Words& options) {
    const Scratch scratch;
    const Board board(options);
    board.shell("dmesg -c >/dev/null");
    const Facts before = stateOf(board);
    measureAndExplain(board);
    checkWarnings(board.latlab({"check"}).json(),
                  "affinity irq-affinity workqueues housekeeping rt-throttling watchdogs");
    checkRestored(board, before, {{"changes", Json::array()}});

    applyAll(board, {});
    const std::string ownCpus = "grep Cpus_allowed_list /proc/self/status";
    CHECK(board.shell(ownCpus) == "Cpus_allowed_list:\t0");
    CHECK(board.shell("taskset 2 " + ownCpus) == "Cpus_allowed_list:\t1");
    for (const auto& [name, value] : stateOf(board)) {
        if ((contains(name, "watchdog") && name.starts_with('/')) || contains(name, "runtime")) {
            CAPTURE(name);
            CHECK(value == before.at(name));
        }
    }
    const Json run =
        board.run({"--cpus", "1", "--loops", "50", "--interval", "5ms", "--load", "cpu"}).json();
    CHECK(run["series"][0]["samples"] == 50);
    CHECK(run["events"][0]["settings"]["ran_on"] == "0");
    CHECK_THAT(run["evidence"].dump(), has("under the cpu load on CPU 0"));

    applyAll(board, {"rt-throttling", "watchdogs", "cpuset"});
    checkRestored(board, before, board.latlab({"tune", "undo"}).json());
    CHECK(board.shell(ownCpus) == "Cpus_allowed_list:\t0-1");
    CHECK_THAT(board.shell("dmesg"), !has("WARNING") && !has("Oops") && !has("BUG") &&
                                         !has("Call Trace") && !has("Call trace") &&
                                         !has("deprecated"));
}

} // namespace

TEST_CASE("the lab works and does no harm on 5.10 RT", "[long]") {
    goThrough({"--kernel", "rt-5.10"});
}

TEST_CASE("the lab works and does no harm on 6.1 RT", "[long]") {
    goThrough({"--kernel", "rt"});
}

TEST_CASE("the lab works and does no harm on 6.12 RT", "[long]") {
    goThrough({"--kernel", "rt-6.12"});
}

TEST_CASE("the lab works and does no harm on the newest RT kernel", "[long]") {
    goThrough({"--kernel", "rt-newest"});
}

TEST_CASE("the lab works and does no harm on arm64", "[long]") {
    goThrough({"--kernel", "arm64"});
}

TEST_CASE("the lab works and does no harm on armhf", "[long]") {
    goThrough({"--kernel", "armhf"});
}

TEST_CASE("the lab works and does no harm on armhf under an arm64 kernel", "[long]") {
    goThrough({"--kernel", "armhf-on-arm64"});
}

TEST_CASE("the lab works and does no harm on a board with nothing mounted", "[long]") {
    goThrough({"--bare"});
}

TEST_CASE("no shield is made under cgroup v2 where that would crash the kernel", "[long]") {
    const Scratch scratch;
    const Board board({"--kernel", "rt-5.10"});
    board.shell("mount -t cgroup2 none /sys/fs/cgroup; dmesg -c >/dev/null");
    const Outcome outcome = board.latlab({"tune", "apply", "--yes", "cpuset", "watchdogs"});
    CHECK(outcome.status == 0);
    CHECK_THAT(findingIn(outcome.json(), "cpuset")["found"].get<std::string>(), has("can crash"));
    CHECK(findingIn(outcome.json(), "watchdogs")["status"] == "pass");
    CHECK_THAT(board.shell("dmesg; ls /sys/fs/cgroup"), !has("Oops") && !has("latlab"));
}
