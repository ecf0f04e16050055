// Tuning real kernels, and getting them back exactly as they were.
#include "agent/protocol/text.h"
#include "tests/support/board.h"
#include "tests/support/catch.h"

using namespace latlab;
using namespace latlab::test;

namespace {

/// Every tunable file, the cgroups, and each lasting thread's policy, priority, CPUs and group.
Facts stateOf(const Board& board) {
    const std::string text = board.shell(R"sh(
        # Reading the limit would make 6.12 refuse changes to its fair server.
        [ -d /sys/kernel/debug/sched/fair_server ] || limit=/proc/sys/kernel/sched_rt_runtime_us
        grep -sH . /proc/irq/default_smp_affinity /proc/irq/*/smp_affinity_list \
            $limit /proc/sys/kernel/*watchdog* \
            /proc/sys/kernel/numa_balancing /proc/sys/kernel/timer_migration /proc/sys/vm/stat_interval \
            /sys/devices/system/clocksource/*/current_clocksource /sys/devices/virtual/workqueue/cpumask \
            /sys/kernel/debug/sched/preempt /sys/kernel/debug/sched/fair_server/*/runtime \
            /sys/kernel/mm/ksm/run /sys/kernel/mm/transparent_hugepage/enabled | sed 's/:/=/'
        mounts=$(awk '$3 ~ /cgroup/ { print $2 }' /proc/mounts)
        for top in $mounts; do
            echo groups=$(find $top -type d | sort; cat $top/cgroup.subtree_control $top/*load_balance 2>/dev/null)
        done
        for task in /proc/[0-9]*; do
            read -r name 2>/dev/null <$task/comm || continue
            case $name in kworker* | dropbear | sh | latlab-*) continue ;; esac
            read -r _ _ _ _ _ _ _ _ flags _ <$task/stat
            [ $((flags & 0x20)) = 0 ] || continue # a workqueue's rescuer, which places itself
            echo $name=$(awk '{ print $40, $41 }' $task/stat; grep allowed_list $task/status | head -n 1
                sed -n 's/^[0-9]*:[a-z]*:\(\/..*\)/\1/p' $task/cgroup)
        done)sh");
    Facts state;
    for (const std::string& line : split(text, '\n')) {
        state[line.substr(0, line.find('='))] = line.substr(line.find('=') + 1);
    }
    return state;
}

/// Programs that a shield must neither evict nor unpin, and features that are off by default.
void furnish(const Board& board) {
    board.shell(R"sh(
        for cpu in 0 1; do
            printf '#!/bin/sh\nread -r _ <>/never\n' >/pinned$cpu; chmod +x /pinned$cpu
        done
        mkfifo /never
        echo 0 >/proc/sys/kernel/timer_migration; echo 1 >/sys/kernel/mm/ksm/run
        taskset 1 /pinned0 </dev/null >/dev/null 2>&1 &
        taskset 2 /pinned1 </dev/null >/dev/null 2>&1 &
        until pidof pinned0 && pidof pinned1; do :; done)sh");
}

/// An interrupt's thread follows it, so it may lag where the undo says that the interrupt does.
void checkRestored(const Board& board, const Facts& before, const Json& undone) {
    Facts now = stateOf(board);
    for (const Json& change : undone["changes"]) {
        CHECK((change["state"] == "undone" || change["state"] == "undone-pending"));
        for (auto& [name, value] : now) {
            if (change["state"] == "undone-pending" &&
                name.starts_with("irq/" + change["subject"].get<std::string>() + '-')) {
                value.back() = before.at(name).back();
            }
        }
    }
    CHECK(now.size() == before.size());
    for (const auto& [name, value] : before) {
        CAPTURE(name);
        CHECK(now[name] == value);
    }
}

Words plainKernel() {
    return {"--kernel", "plain", "--append",
            "tsc=reliable clocksource=hpet transparent_hugepage=always numa_balancing=enable"};
}

Words applyAll() {
    return {"tune", "apply", "--yes", "--cpus", "1", "--keep-irq", "eth0"};
}

void checkShieldedCpuIsMeasured(const Board& board) {
    const Json run =
        board.run({"--loops", "20", "--interval", "5ms", "--load", "cpu:percent=5"}).json();
    REQUIRE(run["series"].size() == 2);
    CHECK(run["series"][0]["cpu"] == 0);
    CHECK(run["series"][1]["cpu"] == 1);
    CHECK(run["series"][1]["samples"] == 20);
    CHECK_THAT(warningIn(run, "outside-shield"), has("include CPU 0") && has("shielded CPU 1"));
    const Json inside = board.run({"--cpus", "1", "--loops", "5"}).json();
    CHECK(findingIn(inside, "affinity")["status"] == "pass");
    CHECK(warningIn(inside, "outside-shield").empty());
}

} // namespace

TEST_CASE("every fix takes effect on a real kernel and is undone exactly", "[long]") {
    const Scratch scratch;
    const auto [kernel, cgroups] = GENERATE(table<Words, const char*>(
        {{plainKernel(), "true"},
         {Words(),
          "mount -t cgroup2 none /sys/fs/cgroup && mkdir /sys/fs/cgroup/service && "
          "for p in $(pidof dropbear pinned1); do echo $p >/sys/fs/cgroup/service/cgroup.procs; "
          "done"},
         {Words(), "mount -t cgroup -o cpuset none /sys/fs/cgroup"},
         {{"--kernel", "rt-6.12"}, "true"}}));
    CAPTURE(kernel, cgroups);
    const Board board(kernel);
    furnish(board);
    board.shell(cgroups);
    const Facts before = stateOf(board);
    const Json stock = board.latlab({"check", "--cpus", "1", "--keep-irq", "eth0"}).json();
    const Outcome outcome = board.latlab(applyAll());
    CHECK(outcome.status == 0);
    for (const Json& finding : stock["checks"]) {
        const Json now = findingIn(outcome.json(), finding["id"]);
        CAPTURE(now);
        // Full preemption is all that an ordinary kernel can reach.
        CHECK((finding["changes"].empty() ||
               now["status"] == (now["id"] == "preemption" ? "warn" : "pass")));
        CHECK(now["changes"].empty());
    }
    Facts tuned = stateOf(board);
    CHECK_THAT(tuned["pinned1"], has("list: 1 /latlab"));
    CHECK_THAT(tuned["init"], has("list: 0") && !has("0-1"));
    CHECK(tuned["/proc/irq/10/smp_affinity_list"] == "1");
    CHECK(tuned["/proc/irq/4/smp_affinity_list"] == "0");
    CHECK(
        (kernel == plainKernel() || tuned["irq/10-eth0"].starts_with("85 1 Cpus_allowed_list: 1")));
    // What systemd does whenever it reloads.
    board.shell("echo -cpuset | tee /sys/fs/cgroup/cgroup.subtree_control "
                "/dev/latlab-cpuset/cgroup.subtree_control; true");
    checkShieldedCpuIsMeasured(board);

    CHECK(board.latlab({"tune", "apply", "--yes"}).json()["changes"].empty());
    // Under the shield, 6.12 may refuse this for now. The full undo then has to finish it.
    CHECK(board.latlab({"tune", "undo", "rt-throttling"}).json()["changes"].size() == 1);
    checkRestored(board, before, board.latlab({"tune", "undo"}).json());
    CHECK(board.latlab({"tune", "undo"}).json()["changes"].empty());
}

TEST_CASE("a kill in the middle of applying is undone", "[long]") {
    const Scratch scratch;
    // The killer keeps a CPU at work, beside which a switch of preemption can lock QEMU up.
    const Board board(GENERATE(plainKernel() + Words{"--append", "preempt=full"}, Words{}));
    furnish(board);
    const Facts before = stateOf(board);
    for (const auto& [moment, victims] :
         {std::pair("[ -d /dev/latlab-cpuset/latlab ]", "latlab-guard latlab-agent latlab-errand"),
          {"[ -d /dev/latlab-cpuset ]", "latlab-agent"},
          {"read -r cpus </proc/irq/4/smp_affinity_list && [ $cpus = 0 ]",
           "latlab-guard latlab-errand latlab-agent"}}) {
        CAPTURE(moment, victims);
        board.shell("chrt -f 90 sh -c 'touch /armed; until " + std::string(moment) +
                    "; do read -t 0.005 <>/never; done; killall -9 " + victims +
                    "' </dev/null >/dev/null 2>&1 & until rm /armed; do :; done");
        CHECK(board.latlab(applyAll()).status == 3);
        const Json undone = board.latlab({"tune", "undo"}).json();
        checkRestored(board, before, undone);
        if (!undone["changes"].empty()) {
            break; // an interrupt is pending, so the next round would not start from the same state
        }
    }
}

TEST_CASE("the exported script takes a fresh board to the same state", "[long]") {
    const Scratch scratch;
    const Words kernel = GENERATE(plainKernel(), Words{});
    Facts applied;
    {
        const Board first(kernel);
        furnish(first);
        REQUIRE(first.latlab(applyAll()).status == 0);
        applied = stateOf(first);
        REQUIRE(first.latlab({"tune", "export", "-o", scratch.path("out")}).status == 0);
    }
    const Board fresh(kernel);
    furnish(fresh);
    fresh.shell("cat >/tuning.sh && busybox sh /tuning.sh", scratch.path("out/latlab-tuning.sh"));
    Facts scripted = stateOf(fresh);
    CHECK(scripted.size() == applied.size());
    for (const auto& [name, value] : applied) {
        CAPTURE(name);
        CHECK(scripted[name] == value);
    }
    fresh.shell("busybox sh /tuning.sh"); // twice does no harm
    checkShieldedCpuIsMeasured(fresh);
}

TEST_CASE("a program with the exported C code passes all four steps inside the shield", "[long]") {
    const Scratch scratch;
    const Board board;
    board.shell(GENERATE("true", "mount -t cgroup -o cpuset none /sys/fs/cgroup"));
    REQUIRE(board.latlab({"tune", "apply", "--yes", "affinity"}).status == 0);
    REQUIRE(
        board.latlab({"tune", "export", "--priority", "70", "-o", scratch.path("out")}).status ==
        0);
    const auto source = scratch.write("out/loop.c", R"(#include "realtime_thread.c"
        int main(void) {
            if (prepare_process() || become_real_time()) return 1;
            usleep(1000); close(creat("/ready", 0600));
            for (;;) usleep(5000);
        })");
    REQUIRE(execute({"gcc", "-Wall", "-Wextra", "-Werror", "-static", source, "-o",
                     scratch.path("loop")})
                .errors.empty());
    board.shell("cat >/loop; chmod +x /loop; /loop </dev/null >/dev/null 2>&1 & until [ -e /ready "
                "]; do kill -0 $! || exit 1; done",
                scratch.path("loop"));
    const Json report = board.latlab({"check", "--process", "loop"}).json();
    for (const char* id :
         {"process-clock", "process-priority", "process-memory", "process-affinity"}) {
        CAPTURE(findingIn(report, id));
        CHECK(findingIn(report, id)["status"] == "pass");
    }
    CHECK(report["process"]["threads"][0]["priority"] == 70);
    CHECK(report["process"]["threads"][0]["migrations_per_second"] == 0);
}

TEST_CASE("a user's thread is tuned and put back whichever is undone first", "[long]") {
    const Scratch scratch;
    const Board board;
    furnish(board);
    board.shell("taskset -p 3 $(pidof pinned0)");
    const Facts before = stateOf(board);
    for (const char* first : {"affinity", "threads"}) {
        REQUIRE(board.latlab({"tune", "apply", "--yes", "affinity"}).status == 0);
        REQUIRE(board
                    .latlab({"tune", "apply", "--yes", "--thread", "pinned0", "--set", "policy=rr",
                             "--set", "priority=60", "--set", "cpus=1"})
                    .status == 0);
        CHECK(stateOf(board)["pinned0"] == "60 2 Cpus_allowed_list: 1 /latlab");
        REQUIRE(board.latlab({"tune", "undo", first}).status == 0);
        CHECK(stateOf(board)["pinned0"] == (first == std::string("threads")
                                                ? "0 0 Cpus_allowed_list: 0"
                                                : "60 2 Cpus_allowed_list: 1"));
        checkRestored(board, before, board.latlab({"tune", "undo"}).json());
    }
    REQUIRE(
        board.latlab({"tune", "apply", "--yes", "--thread", "pinned0", "--set", "cpus=1"}).status ==
        0);
    REQUIRE(board.latlab({"tune", "apply", "--yes", "affinity"}).status == 0);
    REQUIRE(board.latlab({"tune", "undo", "threads"}).status == 0);
    checkRestored(board, before, board.latlab({"tune", "undo"}).json());
}

TEST_CASE("no change lets a thread that never sleeps lock the board up", "[long]") {
    const Scratch scratch;
    const Board board;
    const std::string spinner = board.shell("timeout 60 yes </dev/null >/dev/null 2>&1 & echo $!");
    CHECK_THAT(
        board.latlab({"tune", "apply", "--yes", "--thread", spinner, "--set", "priority=9"}).output,
        has("never sleeps"));
    board.shell("chrt -f -p 1 " + spinner);
    CHECK_THAT(board.latlab({"tune", "apply", "--yes", "rt-throttling"}).output,
               has("yes never sleeps"));
    CHECK(board.shell("cat /proc/sys/kernel/sched_rt_runtime_us") == "950000");
}
