// Measuring from outside, and without SSH, on real kernels.
#include "agent/common/util/text.h"
#include "tests/support/board.h"
#include "tests/support/catch.h"

#include <csignal>

using namespace latlab;
using namespace latlab::test;

namespace {

/// gpio-sim does not loop outputs back, so a shell copies line 1 to line 2, and line 3 to line 0.
constexpr const char* wiredChip = R"sh(set -e
mount -t configfs configfs /sys/kernel/config
cd /sys/kernel/config/gpio-sim; mkdir -p sim/bank; echo 8 >sim/bank/num_lines; echo 1 >sim/live
cd /sys/devices/platform/gpio-sim.0/gpiochip0
copy() { read -r level <sim_gpio$1/value; [ "$level" = 1 ] && pull=up || pull=down; echo pull-$pull >sim_gpio$2/pull; }
(while [ ! -e /tmp/cut ]; do copy 1 2; copy 3 0; done) >/dev/null 2>&1 &)sh";

} // namespace

TEST_CASE("a delay in the responder appears on simulated GPIO lines", "[long]") {
    const Scratch scratch;
    const Board board({"--kernel", "debug"});
    board.shell(wiredChip);
    const auto over = [&](const std::string& lines) {
        return Words{"--test",     "external",
                     "--peer",     board.target().address,
                     "--set",      "link=gpio",
                     "--set",      "device=/dev/gpiochip0",
                     "--set",      "peer_device=/dev/gpiochip0",
                     "--set",      "peer_lines=0,1",
                     "--set",      "lines=" + lines,
                     "--set",      "timeout=3s",
                     "--interval", "10ms"};
    };
    const auto run = [&](const std::string& lines, const Words& more) {
        return board.run(over(lines) + more);
    };
    const Json plain = run("2,3", {"--loops", "100"}).json();
    const Json delayed = run("2,3", {"--loops", "40", "--set", "delay=30ms"}).json();
    CAPTURE(plain, delayed);
    CHECK(plain["total"]["samples"] == 100);
    CHECK(plain["total"]["min_ns"] < 5'000'000);
    CHECK(plain["metrics"]["duplicated"] == 0);
    CHECK(delayed["total"]["min_ns"] >= 30'000'000);
    CHECK(delayed["total"]["min_ns"] < 36'000'000);
    CHECK_THAT(run("2,8", {}).output, has("has no line 8"));
    CHECK_THAT(run("2,1", {}).output, has("busy"));
    CHECK_THAT(run("4,5", {}).output, has("does not answer"));

    Process lab(board.command({"run"}) + over("2,3") + Words{"--deadline", "1h"});
    REQUIRE(lab.prints("Measuring run"));
    board.shell("touch /tmp/cut");
    REQUIRE(lab.prints("Some answers were lost"));
    lab.signal(SIGINT);
    CHECK(lab.finish().json()["verdict"] == "missed");
    CHECK(board.shell("cat /sys/devices/platform/gpio-sim.0/gpiochip0/sim_gpio[13]/value") ==
          "0\n0");
}

TEST_CASE("this computer sees a stall that the board cannot, through NAT", "[long]") {
    const Scratch scratch;
    const int port = freePort();
    const Board board({}, port);
    const Words nat{"--set", "listen=10.0.2.15", "--set", "port=" + std::to_string(port)};
    CHECK_THAT(board.run({"--test", "external"}).output, has("Nothing answers"));

    const Json stream = board
                            .run(Words{"--test", "stream", "--set", "streams=5", "--duration", "3s",
                                       "--load", "stall:length=40ms"} +
                                 nat)
                            .json();
    // A packet of the trim counts too, if a stall holds it up until the duration has begun.
    CHECK(stream["total"]["samples"] >= 750);
    CHECK(stream["total"]["samples"] <= 760);
    CHECK(stream["total"]["max_ns"] >= 35'000'000);

    Process lab(board.command({"run"}) + Words{"--test", "external", "--set", "timeout=10s"} + nat);
    REQUIRE(lab.prints("Measuring run"));
    board.signal(SIGSTOP);
    idleFor(std::chrono::milliseconds(700));
    board.signal(SIGCONT);
    idleFor(std::chrono::seconds(1));
    lab.signal(SIGINT);
    const Json run = lab.finish().json();
    CHECK(run["total"]["max_ns"] >= 500'000'000);
    CHECK(run["facts"]["hostname"] == "board");
    CHECK(run["series"][0]["in_force"]["policy"] == "fifo");
    CHECK(run["origin"] == "emulated");
    CHECK(warningIn(run, "one-machine").empty());
}

TEST_CASE("BusyBox is enough for a target behind a command and for the agent alone", "[long]") {
    const Scratch scratch;
    const int port = freePort();
    const Board board({}, port);
    const std::string via =
        "ssh -T -F none -oBatchMode=yes -oNoHostAuthenticationForLocalhost=yes -i " +
        shellWord(board.target().identityFile) + " -p " + std::to_string(port) + " ops@127.0.0.1";
    const Json run =
        latlabSays({"run", "--json", "--via", via, "--sudo", "--loops", "200", "--timeout", "1min"})
            .json();
    CHECK(run["facts"]["uid"] == "0");
    CHECK(run["series"][0]["samples"] == 200);

    const std::string log =
        board.shell("/home/ops/.cache/latlab/latlab-agent run -o /tmp/run --loops 300 "
                    "--explain-above 5ms --load stall:length=20ms,count=1 2>&1; cat /tmp/run");
    const Json alone = latlabSays({"import", scratch.write("log", log), "--json"}).json().at(0);
    CHECK(alone["series"][0]["samples"] == 300);
    CHECK(findingIn(alone, "preemption")["status"] == "pass");
    CHECK(alone["in_force"]["explained_by"] == "trace");
}
