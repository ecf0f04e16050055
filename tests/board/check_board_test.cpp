// The traps that users fall into, staged on real kernels.
#include "agent/common/util/text.h"
#include "tests/support/board.h"
#include "tests/support/catch.h"

using namespace latlab;
using namespace latlab::test;

namespace {

std::string verdictOn(const Json& report, const std::string& id) {
    const Json finding = findingIn(report, id);
    return finding["status"].get<std::string>() + ": " + finding["found"].get<std::string>();
}

/// Starts a shell script under this name, and waits until it runs.
void startDaemon(const Board& board, const std::string& prefix, const std::string& name,
                 const std::string& body) {
    board.shell("printf '#!/bin/sh\\n%s\\n' " + shellWord(body) + " >/" + name + "; chmod +x /" +
                name + "; " + prefix + " /" + name + " </dev/null >/dev/null 2>&1 & until pidof " +
                name + "; do :; done");
}

} // namespace

TEST_CASE("the usual traps are found on a real kernel", "[long]") {
    const Scratch scratch;
    const Board board({"--append", "tsc=unstable"});
    startDaemon(board, "chrt -f 99", "multipathd", "while :; do sleep 100; done");
    startDaemon(
        board, "", "irqbalance",
        "echo 1 >/proc/irq/10/smp_affinity_list; until pidof latlab-worker; do sleep 0.2; done; "
        "echo 0 >/proc/irq/10/smp_affinity_list; sleep 100");
    // The lab's own link may be silent while it counts. QEMU itself answers at this address.
    startDaemon(board, "", "traffic", "ping -q -i 0.05 10.0.2.2; exit");
    board.shell("echo 1 >/sys/kernel/tracing/events/sched/sched_process_exit/enable");
    const Json report = board.latlab({"check"}).json();
    CHECK_THAT(verdictOn(report, "competing-tasks"),
               has("warn") && has("multipathd (FIFO 99") && !has("migration"));
    CHECK_THAT(verdictOn(report, "rt-throttling"), has("warn") && has("50.0 ms"));
    CHECK_THAT(verdictOn(report, "irq-affinity"), has("fail") && has("IRQ 10 (eth0) at"));
    CHECK_THAT(verdictOn(report, "irqbalance"), has("warn"));
    CHECK_THAT(verdictOn(report, "tracers"), has("warn") && has("trace events"));
    CHECK_THAT(verdictOn(report, "clocksource"),
               has("warn") && has("hpet") && has("unstable due to boot parameter"));
    CHECK_THAT(verdictOn(report, "irq-threading"), has("pass") && has("at priority 50"));
    CHECK_THAT(
        warningIn(board.run({"--cpus", "0", "--duration", "4s"}).json(), "irq-affinity-changed"),
        has("eth0"));

    const Json ordinary = board.latlab({"check"}, "ops").json();
    CHECK_THAT(verdictOn(ordinary, "priority"), has("fail") && has("RLIMIT_RTPRIO"));
    CHECK_THAT(verdictOn(ordinary, "timer-slack"), has("warn") && has("50.0 µs"));
    CHECK_THAT(verdictOn(ordinary, "memory-lock"), has("warn") && has("8192 KiB"));
    CHECK_THAT(verdictOn(ordinary, "tracers"), has("unknown") && has("Permission denied"));
    const Outcome refused = board.latlab({"tune", "apply", "--yes"}, "ops");
    CHECK(refused.status == 3);
    CHECK_THAT(refused.output, has("needs root") && !has("in-force"));
    CHECK_THAT(findingIn(ordinary, "priority")["fix"].get<std::string>(),
               has("ulimit -r 99") && !has("USER")); // Dropbear has no PAM
    CHECK(board.latlab({"tune", "apply", "--yes", "--sudo", "affinity"}, "ops").status == 0);
    CHECK(board.latlab({"run", "--cpus", "1", "--loops", "1"}, "ops").status == 0);
    CHECK(board.latlab({"tune", "apply", "--yes", "--sudo", "cpuset"}, "ops").status == 0);
    CHECK_THAT(board.latlab({"run", "--cpus", "1", "--loops", "1"}, "ops").errors, has("shielded"));
}

TEST_CASE("mainline PREEMPT_RT and its fair server are recognised", "[long]") {
    const Scratch scratch;
    const Board board({"--kernel", "rt-6.12", "--append", "highres=off"});
    board.shell(
        "[ ! -e /sys/kernel/realtime ] || mount --bind /dev/null /sys/kernel/realtime"); // Debian
                                                                                         // adds it
    const Json report = board.latlab({"check"}).json();
    CHECK_THAT(verdictOn(report, "preemption"), has("pass") && has("6.12"));
    CHECK_THAT(verdictOn(report, "rt-throttling"),
               has("warn") && has("fair server") && has("50.0 ms"));
    CHECK_THAT(verdictOn(report, "hrtimers"), has("fail") && has("4.00 ms"));
}

TEST_CASE("suggested boot parameters are verified after the reboot and the run is offered again",
          "[long]") {
    const Scratch scratch;
    const int port = freePort();
    std::string parameters;
    {
        const Board stock({"--kernel", "plain"}, port);
        REQUIRE(stock.run({"--cpus", "1", "--loops", "30", "--interval", "3ms"}).status == 0);
        const Json report = stock.latlab({"check"}).json();
        CHECK_FALSE(report.contains("repeat_run"));
        parameters = join(report["boot_parameters"], " ");
        CHECK_THAT(parameters, has("isolcpus") && has("nohz_full=1") && has("threadirqs") &&
                                   has("preempt=full"));
    }
    const Board rebooted({"--kernel", "plain", "--append", parameters}, port);
    const Json report = rebooted.latlab({"check"}).json();
    CHECK_THAT(verdictOn(report, "boot-parameters"),
               has("pass") && has("In effect: " + parameters));
    for (const char* id :
         {"affinity", "nohz-full", "rcu-offload", "irq-threading", "irq-affinity"}) {
        CHECK_THAT(verdictOn(report, id), has("pass: "));
    }
    REQUIRE(report["repeat_run"] == 1);
    const Json again = rebooted.run({"--again", "1"}).json();
    CHECK(again["settings"] == latlabSays({"show", "1", "--json"}).json()["settings"]);
    CHECK(again["series"][0]["cpu"] == 1);
    CHECK_FALSE(rebooted.latlab({"check"}).json().contains("repeat_run"));
}

TEST_CASE("a program is judged by its own priority, limits and cgroup on a real kernel", "[long]") {
    const Scratch scratch;
    const Board board;
    board.shell("mount -t cgroup2 none /sys/fs/cgroup; cd /sys/fs/cgroup; "
                "echo +cpu >cgroup.subtree_control; mkdir -p app/loop; echo 20000 >app/cpu.max; "
                "mkfifo -m 666 /never");
    startDaemon(board, "taskset 2 chrt -f 60", "rival", "read -r _ <>/never");
    startDaemon(board, "taskset 2 chrt -f 55", "myloop", "read -r _ <>/never");
    const Json outranked = board.latlab({"check", "--process", "myloop"}).json();
    CHECK(outranked["priority"] == 55);
    CHECK_THAT(verdictOn(outranked, "competing-tasks"),
               has("warn") && has("rival (FIFO 60") && has("outranks myloop (FIFO 55"));
    CHECK_THAT(verdictOn(outranked, "process-limits"), has("pass"));

    startDaemon(board, "ulimit -l 64; su ops -c", "humble", "read -r _ <>/never");
    board.shell("pidof humble >/sys/fs/cgroup/app/loop/cgroup.procs");
    const Json limited = board.latlab({"check", "--process", "humble"}).json();
    CHECK_THAT(verdictOn(limited, "priority"), has("fail") && has("RLIMIT_RTPRIO of 0"));
    CHECK_THAT(verdictOn(limited, "memory-lock"), has("fail") && has("is 64 KiB"));
    CHECK_THAT(verdictOn(limited, "process-limits"), has("warn") && has("20.0 ms of every 100 ms"));
}
