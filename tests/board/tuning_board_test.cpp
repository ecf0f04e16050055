// Tuning real kernels, and getting them back exactly as they were.
#include "agent/common/util/text.h"
#include "core/model/check_texts.h"
#include "tests/board/board_state.h"
#include "tests/support/board.h"
#include "tests/support/catch.h"

using namespace latlab;
using namespace latlab::test;

namespace {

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

Words plainKernel() {
    return {"--kernel", "plain", "--append",
            "tsc=reliable clocksource=hpet transparent_hugepage=always numa_balancing=enable"};
}

Words applyAll() {
    return {"tune", "apply", "--yes", "--cpus", "1", "--keep-irq", "eth0"};
}

/// Every fix by its name, so that those with a risk are made too.
Words everyCheck() {
    Words ids;
    std::ranges::transform(allCheckTexts(), std::back_inserter(ids), &CheckText::id);
    return ids;
}

void checkShieldedCpuIsMeasured(const Board& board) {
    const Json run =
        board.run({"--loops", "20", "--interval", "5ms", "--load", "cpu:percent=5"}).json();
    REQUIRE(run["series"].size() == 2);
    CHECK(run["series"][0]["cpu"] == 0);
    CHECK(run["series"][1]["cpu"] == 1);
    CHECK(run["series"][1]["samples"] == 20);
    CHECK_THAT(warningIn(run, "outside-shield"), has("include CPU 0") && has("only CPU 1"));
    CHECK(QString::fromStdString(run["warnings"].dump()).count("outside-shield") == 1);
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
    const Outcome outcome = board.latlab(applyAll() + everyCheck());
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
        CHECK(board.latlab(applyAll() + everyCheck()).status == 3);
        const Json undone = board.latlab({"tune", "undo"}).json();
        checkRestored(board, before, undone);
        if (!undone["changes"].empty()) {
            break; // an interrupt is pending, so the next round would not start from the same state
        }
    }
}

TEST_CASE("the exported script takes a fresh board to the same state", "[long]") {
    const Scratch scratch;
    const auto [kernel, checks] =
        GENERATE(table<Words, Words>({{plainKernel(), Words()}, {Words(), everyCheck()}}));
    Facts applied;
    {
        const Board first(kernel);
        furnish(first);
        REQUIRE(first.latlab(applyAll() + checks).status == 0);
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
    CHECK(findingIn(fresh.latlab({"check"}).json(), "affinity")["status"] == "pass");
    const Json run = fresh.run({"--cpus", "1", "--loops", "20", "--load", "cpu:percent=5"}).json();
    CHECK(run["series"][0]["cpu"] == 1);
    CHECK(run["events"][0]["settings"]["ran_on"] == "0");
}

TEST_CASE("a program with the exported C code passes all four steps, with a shield or without",
          "[long]") {
    const Scratch scratch;
    const Board board;
    const auto [fix, cgroups] = GENERATE(table<const char*, const char*>(
        {{"affinity", "true"},
         {"cpuset", "true"},
         {"cpuset", "mount -t cgroup -o cpuset none /sys/fs/cgroup"}}));
    board.shell(cgroups);
    REQUIRE(board.latlab({"tune", "apply", "--yes", fix}).status == 0);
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
    for (const char* id : {"process-clock", "process-priority", "process-limits", "process-memory",
                           "process-affinity"}) {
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
    const std::string fix = GENERATE("affinity", "cpuset");
    for (const std::string& first : {fix, std::string("threads")}) {
        REQUIRE(board.latlab({"tune", "apply", "--yes", fix}).status == 0);
        REQUIRE(board
                    .latlab({"tune", "apply", "--yes", "--thread", "pinned0", "--set", "policy=rr",
                             "--set", "priority=60", "--set", "cpus=1"})
                    .status == 0);
        CHECK(stateOf(board)["pinned0"] ==
              std::string("60 2 Cpus_allowed_list: 1") + (fix == "cpuset" ? " /latlab" : ""));
        REQUIRE(board.latlab({"tune", "undo", first}).status == 0);
        CHECK(stateOf(board)["pinned0"] ==
              (first == "threads" ? "0 0 Cpus_allowed_list: 0" : "60 2 Cpus_allowed_list: 1"));
        checkRestored(board, before, board.latlab({"tune", "undo"}).json());
    }
    REQUIRE(
        board.latlab({"tune", "apply", "--yes", "--thread", "pinned0", "--set", "cpus=1"}).status ==
        0);
    REQUIRE(board.latlab({"tune", "apply", "--yes", fix}).status == 0);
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

TEST_CASE("tuning for one CPU and then for another ends as the second alone would", "[long]") {
    const Scratch scratch;
    const Board board;
    furnish(board);
    const Facts before = stateOf(board);
    const Words second{"tune", "apply", "--yes", "--cpus", "0"};
    REQUIRE(board.latlab(second).status == 0);
    const auto settings = [&] { // an interrupt's thread moves only when that next fires
        Facts state = stateOf(board);
        std::erase_if(state, [](const auto& one) { return one.first.starts_with("irq/"); });
        return state;
    };
    const Facts alone = settings();
    CHECK(alone.at("init") == "0 0 Cpus_allowed_list: 1");
    REQUIRE(board.latlab({"tune", "undo"}).status == 0);
    REQUIRE(board.latlab(applyAll() + GENERATE(Words{}, everyCheck())).status == 0);
    REQUIRE(board.latlab(second).status == 0);
    Facts after = settings();
    for (const auto& [name, value] : alone) {
        CAPTURE(name);
        CHECK(after[name] == value);
    }
    CHECK_THAT(stateOf(board)["irq/10-eth0"], has("50 1 "));
    REQUIRE(board.latlab({"tune", "undo"}).status == 0);
    CHECK(stateOf(board)["init"] == before.at("init"));
}

TEST_CASE("undo finishes with a CPU offline and keeps what it could not restore", "[long]") {
    const Scratch scratch;
    const Board board;
    const Facts before = stateOf(board);
    const Words checks = GENERATE(Words{}, everyCheck());
    REQUIRE(board.latlab(Words{"tune", "apply", "--yes", "--cpus", "1"} + checks).status == 0);
    board.shell("echo 0 >/sys/devices/system/cpu/cpu1/online");
    const Outcome first = board.latlab({"tune", "undo"});
    CHECK(first.status == 3);
    const Json kept = first.json()["tuning"];
    CHECK_THAT(kept.dump(), has("CPU 1 is offline") && has("free-cpus") && !has("stat_interval"));
    CHECK(board.shell("cat /proc/sys/vm/stat_interval") == "1");
    board.shell("echo 1 >/sys/devices/system/cpu/cpu1/online");
    const Outcome second = board.latlab({"tune", "undo"});
    CHECK(second.status == 0);
    CHECK(second.json()["tuning"].empty());
    Facts now = stateOf(board);
    for (const auto& [name, value] : before) {
        CAPTURE(name);
        CHECK((name.starts_with("irq/") || now[name] == value));
    }
    CHECK(board.shell("grep Cpus_allowed_list /proc/self/status") == "Cpus_allowed_list:\t0-1");
}

TEST_CASE("a journal of release 0.1 undoes its shield and its safeguards", "[long]") {
    const Scratch scratch;
    const Board board;
    const Facts before = stateOf(board);
    // The same changes as that release's defaults made.
    Words checks = everyCheck();
    std::erase(checks, "affinity");
    REQUIRE(board.latlab(Words{"tune", "apply", "--yes", "--cpus", "1"} + checks).status == 0);
    Json journal = Json::parse(readFile(LATLAB_SOURCE_DIR "/tests/data/release-0.1/board-journal"));
    // Only the ids of the boot and of the threads are this board's.
    const Json own = Json::parse(board.shell("cat /run/latlab-state-0/journal"));
    journal["boot_id"] = own["boot_id"];
    for (Json& thread : journal["entries"][1]["threads"]) {
        for (const Json& namesake : own["entries"][1]["threads"]) {
            if (namesake[2] == thread[2]) {
                std::tie(thread[0], thread[1], thread[8]) =
                    std::tie(namesake[0], namesake[1], namesake[8]);
            }
        }
    }
    std::sort(journal["entries"][1]["threads"].begin(), journal["entries"][1]["threads"].end());
    board.shell("cat >/run/latlab-state-0/journal", scratch.write("journal", journal.dump()));
    const Json undone = board.latlab({"tune", "undo"}).json();
    CHECK_THAT(undone["changes"].dump(), has("shield") && has("sched_rt_runtime_us"));
    checkRestored(board, before, undone);
}

TEST_CASE("loads keep off the CPUs in isolcpus and nohz_full unless they are sent there",
          "[long]") {
    const Scratch scratch;
    const Board board({"--append", GENERATE("isolcpus=1", "nohz_full=1")});
    const auto ranOn = [&](const std::string& cpus) {
        const Json run =
            board
                .run({"--duration", "1s", "--load",
                      "command:" + cpus + "run=grep Cpus_allowed_list /proc/self/status; sleep 9"})
                .json();
        CHECK(run["series"].size() == 2);
        std::string said = run["events"][0]["settings"]["ran_on"];
        CHECK_THAT(run["events"][1]["subject"].get<std::string>(),
                   Catch::Matchers::EndsWith(' ' + said));
        return said;
    };
    CHECK(ranOn("") == "0");
    CHECK(ranOn("cpus=1,") == "1");
}
