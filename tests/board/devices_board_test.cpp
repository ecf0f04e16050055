// A network card and a serial console, on real kernels.
#include "agent/common/util/kernel_text.h"
#include "agent/common/util/text.h"
#include "tests/support/board.h"
#include "tests/support/catch.h"

using namespace latlab;
using namespace latlab::test;

TEST_CASE("an emulated card's coalescing is applied, exported and undone", "[long]") {
    const Scratch scratch;
    const Board board;
    // ethtool is the independent witness. The agent must not find it.
    execute(
        {"sh", "-c",
         R"(tar -chf "$0" /usr/sbin/ethtool $(ldd /usr/sbin/ethtool | grep -o '/[^ ]*libmnl[^ ]*'))",
         scratch.path("tools.tar")});
    board.shell("tar -x -C /; mv /usr/sbin/ethtool /tmp", scratch.path("tools.tar"));
    const auto card = [&] {
        return board.shell(
            "/tmp/ethtool -c eth0 | grep ^rx-usecs:; /tmp/ethtool -k eth0 | grep ^generic-receive");
    };
    const std::string before = card();
    CHECK(before == "rx-usecs: 3\ngeneric-receive-offload: on");
    CHECK_THAT(board.latlab({"check"}).output, !has("net-coalescing"));

    const Words device{"--device", "10.0.2.2", "--cpus", "1"};
    const Json report = board.latlab(Words{"check"} + device).json();
    CHECK_THAT(findingIn(report, "devices")["found"].get<std::string>(),
               has("eth0 (the route to 10.0.2.2) has IRQ"));
    CHECK(findingIn(report, "net-coalescing")["status"] == "warn");
    CHECK(findingIn(report, "net-receive")["status"] == "pass");
    REQUIRE(board.latlab(Words{"tune", "apply", "--yes"} + device).status == 0);
    const std::string tuned = "rx-usecs: 0\ngeneric-receive-offload: off";
    CHECK(card() == tuned);
    CHECK(board.shell("cat /proc/irq/*/eth0/../smp_affinity_list") == "1");
    const Json run = board
                         .run(wordsOf("--test ping --set address=10.0.2.2 --interval 5ms --loops "
                                      "100 --cpus 1 --set timeout=5s"))
                         .json();
    CHECK(run["total"]["samples"] == 100);
    CHECK(findingIn(run, "net-coalescing")["status"] == "pass");
    REQUIRE(board
                .latlab(Words{"tune", "export", "net-coalescing", "net-batching", "-o",
                              scratch.path("tuning")} +
                        device)
                .status == 0);
    REQUIRE(board.latlab({"tune", "undo"}).status == 0);
    CHECK(card() == before);
    board.shell("PATH=$PATH:/tmp sh", scratch.path("tuning/latlab-tuning.sh"));
    CHECK(card() == tuned);
}

TEST_CASE("the devices of a program are found from its files and its sockets", "[long]") {
    const Scratch scratch;
    const Board board;
    const std::string pid =
        board.shell("sleep 100 3</dev/rtc0 4</dev/zero >/dev/null 2>&1 & echo $!");
    CHECK_THAT(findingIn(board.latlab({"check", "--process", pid}).json(), "devices")["found"]
                   .get<std::string>(),
               has("rtc0 (open in your program)") && !has("zero"));
    Process login({"ssh", "-F", "none", "-i", board.target().identityFile,
                   "-oNoHostAuthenticationForLocalhost=yes", "ssh://" + board.target().address,
                   "echo $PPID >/tmp/server; echo there; sleep 100"});
    REQUIRE(login.prints("there"));
    CHECK_THAT(
        findingIn(board.latlab({"check", "--process", board.shell("cat /tmp/server")}).json(),
                  "devices")["found"]
            .get<std::string>(),
        has("eth0 (your program's route to 10.0.2.2)"));
}

TEST_CASE("a board with only a console is measured, tuned and restored, through noise and damage",
          "[long]") {
    const Scratch scratch;
    const ConsoleBoard board(scratch);
    ConsoleWire& wire = board.wire();
    wire.damageOneIn = 100'000;
    wire.messagesPerSecond = 1;
    const auto lab = [&](const std::string& words, const Words& more = {}) {
        const Outcome outcome =
            latlabSays(wordsOf(words + " --json --timeout 30s --target " + wire.address()) + more);
        INFO(words << ": " << outcome.errors);
        REQUIRE(outcome.status <= 1);
        return outcome.json();
    };
    CHECK(findingIn(lab("check --cpus 1"), "affinity")["status"] != "pass");
    CHECK(wire.damaged > 5);

    wire.damageOneIn = 10'000;
    lab("tune apply --yes --cpus 1 affinity housekeeping");
    // The kernel's own messages too. The agent counts the loops, and the raw samples apart from
    // them.
    const Json run =
        lab("run --set threads=4 --interval 2ms --loops 2500 --set keep_samples=5ms",
            {"--load", "command:run=while sleep 0.2; do echo '<2>noise' >/dev/kmsg; done"});
    for (const Json& series : run["series"]) {
        CHECK(series["samples"] == 2500);
    }
    CHECK(run["series"].size() == 4);
    CHECK(warningIn(run, "raw-samples-missing").empty());
    CHECK(findingIn(run, "housekeeping")["status"] == "pass");
    CHECK_THAT(wire.shown(), has("] noise"));
    const Json detached = lab("run --detach --cpus 1 --interval 2ms --loops 2000");
    CHECK(lab("attach " + detached["id"].dump())["total"]["samples"] == 2000);
    lab("tune undo");
    CHECK(findingIn(lab("check --cpus 1"), "housekeeping")["status"] == "warn");
    CHECK(waitUntil(
        [&] { return contains(wire.shown().substr(wire.shown().rfind("#<")), "login: "); }));
}
