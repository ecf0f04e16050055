// Detached runs and the monitor on a real kernel, with real users and a real reboot.
#include "agent/common/util/text.h"
#include "tests/support/board.h"
#include "tests/support/catch.h"
#include "tests/support/lab.h"
#include "tests/support/stores.h"

using namespace latlab;
using namespace latlab::test;
using namespace std::chrono_literals;

TEST_CASE("a detached run outlives its login and belongs to its user alone", "[long]") {
    const Scratch scratch;
    const Board board;
    const Json run = board.latlab({"run", "--detach", "--name", "Secret"}, "ops").json();
    REQUIRE(run["state"] == "running");
    CHECK(warningIn(run, "record-on-disk").empty());
    CHECK(waitUntil(
        [&] { return board.shell("cat /proc/[0-9]*/comm | grep -c latlab-agent; true") == "0"; }));

    const std::string refusal = board.run({"--loops", "1"}).json()["error"]["message"];
    CHECK_THAT(refusal, has("ops is running the timer test") && !has("Secret"));
    CHECK(board.latlab({"attach", "1"}).json()["error"]["id"] == "not-your-run");
    CHECK(board.latlab({"stop", run["uuid"], "--db", scratch.path("other.db")})
              .json()["error"]["id"] == "no-record");

    const Json stopped = board.latlab({"stop", "1"}, "ops").json();
    CHECK(stopped["state"] == "stopped");
    CHECK(stopped["total"]["samples"] > 0);
    CHECK(board.shell("find /tmp /run /dev/shm -name '*.record*' -o -name '*.socket'").empty());
}

TEST_CASE("after a reboot a detached run keeps what had arrived and says what happened", "[long]") {
    const Scratch scratch;
    const int port = freePort();
    std::optional<Board> board(std::in_place, Words{}, port);
    Lab lab(board->target());
    lab.startDetached({});
    lab.awaitSamples(500);
    board.reset();
    REQUIRE(waitUntil([&] { return lab.controller->isReconnecting(); }));
    const Tally before = lab.controller->run()->total();
    board.emplace(Words{}, port);
    const Run run = lab.finish();
    CHECK(run.state == RunState::Interrupted);
    CHECK(run.failure.value().id == "rebooted");
    CHECK(Stores(defaultDatabasePath()).loadRun(run.id).total() == before);
}

TEST_CASE("the monitor records a real-time task's wake-ups and leaves no tracing", "[long]") {
    const Scratch scratch;
    const Board board;
    board.shell("cat >/agent; chmod +x /agent", built("latlab-agent"));
    board.shell("cyclictest -q -p 80 -i 5000 -D 120 </dev/null >/dev/null 2>&1 &");
    const std::string text =
        board.shell("/agent monitor -o /tmp/a.prom --test wakeup --duration 4s && cat /tmp/a.prom");
    CAPTURE(text);
    CHECK(std::ranges::any_of(split(text, '\n'), [](const std::string& line) {
        return line.starts_with("latlab_latency_seconds_count{test=\"wakeup\"") &&
               parseInteger(line.substr(line.rfind(' ') + 1)) > 100;
    }));
    CHECK_THAT(text, !has("missed_periods"));
    CHECK(board.shell("ls /sys/kernel/tracing/instances").empty());
}
