// Real kernels under QEMU, with BusyBox and Dropbear.
#include "core/model/target_facts.h"
#include "tests/support/board.h"
#include "tests/support/catch.h"
#include "tests/support/lab.h"

using namespace latlab;
using namespace latlab::test;
using namespace std::chrono_literals;

namespace {

bool loadsEnd(const Board& board) {
    return waitUntil(
        [&] { return board.shell("cat /proc/[0-9]*/comm | grep -c latlab-load; true") == "0"; });
}

} // namespace

TEST_CASE("a run under load over SSH succeeds on a PREEMPT_RT board") {
    const Scratch scratch;
    const Board board;
    const Outcome outcome = board.run({"--policy", "fifo", "--duration", "2s", "--interval", "2ms",
                                       "--load", "scheduler:groups=1,pairs=2"});
    CAPTURE(outcome.errors);
    REQUIRE(outcome.status == 0);
    const Json run = outcome.json();
    CHECK(kernelType(run["facts"]) == "PREEMPT_RT");
    CHECK(run["origin"] == "emulated");
    CHECK(run["warnings"].size() == 1); // that it is emulated
    CHECK(run["in_force"] == Json{{"mlockall", true}, {"dma_latency", true}, {"kernel_log", true}});
    CHECK(run["metrics"]["page_faults"] == 0);
    REQUIRE(run["series"].size() == 2);
    for (const Json& series : run["series"]) {
        CHECK(series["in_force"]["policy"] == "fifo");
        CHECK(series["in_force"]["priority"] == 80);
        CHECK(series["samples"].get<int>() + series["missed_periods"].get<int>() == 1000);
    }
    CHECK(loadsEnd(board));
    CHECK(findingIn(run, "preemption")["status"] == "pass");
}

TEST_CASE("a planted 30 ms stall is the maximum and its periods are accounted for", "[long]") {
    const Scratch scratch;
    const Board board({"--counted"});
    board.shell("cat >/stall; chmod +x /stall", built("stall"));
    REQUIRE(board.run({"--loops", "1"}).status == 0); // uploads the agent
    board.shell("/stall </dev/null >/dev/null 2>&1 &");
    const Json total = board.run({"--duration", "5s"}).json()["total"];
    // It begins up to one interval before the wake-up that it delays.
    CHECK(total["max_ns"] > 29'000'000);
    CHECK(total["max_ns"] < 30'500'000);
    CHECK(total["p999_ns"] < 100'000);
    CHECK(total["missed_periods"] == total["max_ns"].get<int>() / 1'000'000);
    CHECK(total["samples"].get<int>() + total["missed_periods"].get<int>() == 5000);
}

TEST_CASE("the scheduler load tells a kernel without preemption from PREEMPT_RT", "[long]") {
    const Scratch scratch;
    const auto tailOn = [](const Words& options, const std::string& type) {
        const Json run =
            Board(Words{"--counted"} + options)
                .run({"--duration", "5s", "--interval", "499us", "--load", "scheduler"})
                .json();
        CHECK(kernelType(run["facts"]) == type);
        // Not the maximum, which hangs on whether a short run meets the kernel's rarest paths.
        return run["total"]["p999_ns"].get<double>();
    };
    const double plain =
        tailOn({"--kernel", "plain", "--append", "preempt=none"}, "PREEMPT_DYNAMIC (none)");
    CHECK(plain > 1.4 * tailOn({}, "PREEMPT_RT"));
}

TEST_CASE("every policy is in force as the kernel sees it and isolated CPUs are measured",
          "[long]") {
    const Scratch scratch;
    const Board board({"--append", "isolcpus=1"});
    Lab lab(board.target());
    for (const auto& [policy, kernelView] :
         {std::pair("fifo", "1 80"), {"rr", "2 80"}, {"other", "0 0"}}) {
        lab.start({{"policy", policy}, {"interval", "5ms"}});
        lab.awaitSamples(20);
        CHECK(board.shell("grep -h '(latlab-timer)' /proc/[0-9]*/task/*/stat | awk '{print $39, "
                          "$41, $40}'") == "0 " + std::string(kernelView) + "\n1 " + kernelView);
        CHECK(board.shell("od -An -td4 /dev/cpu_dma_latency") == "0");
        lab.controller->stop();
        CHECK(lab.finish().state == RunState::Stopped);
    }
    CHECK(board.shell("od -An -td4 /dev/cpu_dma_latency") != "0");
}

TEST_CASE("deadline threads run unpinned and say so", "[long]") {
    const Scratch scratch;
    const Board board;
    const Json run =
        board.run({"--policy", "deadline", "--interval", "10ms", "--loops", "50"}).json();
    CHECK(run["total"]["samples"] == 100);
    CHECK(run["series"][0]["in_force"]["policy"] == "deadline");
    CHECK(run["series"][0]["in_force"]["runtime_ns"] == 2'500'000);
    CHECK(run["series"][0]["cpu"].is_null());
    CHECK_THAT(warningIn(run, "not-pinned"), has("cpuset partition"));
    CHECK_THAT(
        board.run({"--policy", "deadline", "--interval", "50ms", "--set", "threads=12"}).errors,
        has("bandwidth"));
    board.shell("echo 0 >/sys/devices/system/cpu/cpu1/online");
    CHECK_THAT(board.run({"--cpus", "1"}).errors, has("CPU 1 is offline"));
}

TEST_CASE("sudo makes the agent root with and without a password", "[long]") {
    const Scratch scratch;
    const Board board;
    Target target = board.target("ops");
    target.rootAccess = RootAccess::Sudo;
    Lab ops(target);
    REQUIRE(ops.connect() == "ready");
    CHECK(runsAsRoot(ops.connection.facts()));

    target.address = board.target("lab").address;
    CHECK_THAT(Lab(target).connect(), has("sudo wants a password"));
    CHECK_THAT(Lab(target, {"a", "b", "c"}).connect(),
               has("root-refused") && has("incorrect password"));
    target.identityFile.clear(); // so Dropbear asks for the password too
    Lab lab(target, {"lab", "wrong", "lab"});
    lab.start({{"policy", "fifo"}, {"interval", "5ms"}}, {parseLoad("cpu:percent=10")});
    lab.awaitSamples(20);
    CHECK_THAT(latlabSays({"run", "--target", board.target("ops").address, "--identity",
                           board.target().identityFile})
                   .errors,
               has("busy")); // for another user too
    lab.connection.close();
    CHECK(loadsEnd(board));

    board.shell("echo 'lab ALL=(ALL) /bin/true' >/etc/sudoers");
    CHECK_THAT(Lab(target, {"lab", "lab"}).connect(), has("root-refused") && has("not allowed"));
}

TEST_CASE("a read-only home and a noexec tmp are worked around or named", "[long]") {
    const Scratch scratch;
    const Board board;
    board.shell("mount --bind /root /root && mount -o remount,bind,ro /root && "
                "mount -t tmpfs -o noexec tmpfs /tmp && mount -t tmpfs -o size=64k tmpfs /var/tmp");
    CHECK(board.run({"--loops", "5"}).status == 0);
    CHECK(board.shell("ls /dev/shm/latlab-agent-0") == "latlab-agent");
    board.shell("mount -o remount,noexec /dev/shm && ln -s /etc /run/latlab-agent-0");
    const Outcome outcome = board.run({"--loops", "5"});
    CHECK(outcome.status == 3);
    CHECK_THAT(outcome.errors,
               has("/tmp is mounted noexec") && has("No space left") && has("symbolic link"));
}

TEST_CASE("a pulled cable ends the run on the board too", "[long]") {
    const Scratch scratch;
    const Board board;
    Target target = board.target();
    target.timeout = 8s;
    Lab lab(target);
    lab.start({{"interval", "5ms"}}, {parseLoad("cpu:percent=10")});
    lab.awaitSamples(50);
    // The board counts its loads while the cable is still out.
    board.shell("(sleep 1; ip link set eth0 down; sleep 14; cat /proc/[0-9]*/comm >/seen; "
                "ip link set eth0 up) </dev/null >/dev/null 2>&1 &");
    const Run run = lab.finish();
    CHECK(run.failure.value().id == "link-silent");
    CHECK(run.total().moments.samples >= 50);
    CHECK_THAT(board.shell("cat /seen"),
               has("dropbear") && !has("latlab-load") && !has("latlab-worker"));
}

TEST_CASE("Dropbear on one CPU survives the set-up commands every time", "[long]") {
    const Scratch scratch;
    const Board board({"--counted"});
    for (int attempt = 0; attempt < 10; ++attempt) {
        REQUIRE(Lab(board.target()).connect() == "ready");
    }
}

TEST_CASE("an interval that would starve a slow board is refused and the board lives", "[long]") {
    const Scratch scratch;
    const Board board({"--counted"});
    const Outcome outcome =
        board.run({"--interval", "10us", "--set", "threads=4", "--duration", "1s"});
    CHECK(outcome.json()["error"]["id"] == "interval-too-short");
    CHECK(board.shell("echo alive") == "alive");
}
