// The checklist with --process, which judges the user's program and not the lab.
#include "tests/support/catch.h"
#include "tests/support/made_up_system.h"

#include <random>

using namespace latlab;
using namespace latlab::test;

namespace {

/// The program is process 500, and the lab's own login has every right.
Snapshot withProgram(const std::vector<ThreadFacts>& threads, const Facts& files = {}) {
    Snapshot snapshot = stockSnapshot();
    snapshot.watchedPid = 500;
    snapshot.threads.insert(snapshot.threads.end(), threads.begin(), threads.end());
    snapshot.files.insert(files.begin(), files.end());
    snapshot.files.insert({{"/proc/500/status", "VmSize: 20000 kB\nCapEff: 0000000000000000"},
                           {"/proc/500/limits", "Max locked memory  8388608  8388608  bytes\n"
                                                "Max realtime priority  0  0\n"
                                                "Max realtime timeout  unlimited  unlimited  us"}});
    return snapshot;
}

ThreadFacts fifoThread(int tid, int pid, const char* name, int priority, const std::string& cpus) {
    return {tid, pid, name, false, false, priority > 0 ? "fifo" : "other", priority, cpus};
}

} // namespace

TEST_CASE("a rival is judged against the program's own priority and CPUs") {
    const Snapshot snapshot = withProgram(
        {fifoThread(500, 500, "myloop", 40, "2"), fifoThread(600, 600, "rival", 60, "2")});
    const Report report = judged(snapshot);
    CHECK(report.intent.cpus == CpuList{2});
    CHECK(report.intent.priority == 40);
    CHECK_THAT(findingOf(snapshot, "competing-tasks").found,
               has("rival (FIFO 60, id 600) and irq/30-eth0 (FIFO 50, id 40) outrank myloop (FIFO "
                   "40, id 500) on CPU 2"));
    CHECK(report.changesFor({"irq-threading"}).at(0).value == "fifo 39");
}

TEST_CASE("a thread competes exactly if it can delay one of the program's") {
    std::mt19937 random(GENERATE(1U, 2U, 3U));
    const std::vector<std::string> lists{"0", "1", "3", "0-1", "2-3", "0-3"};
    for (int round = 0; round < 40; ++round) {
        std::vector<ThreadFacts> threads;
        for (const int tid : {500, 501, 600}) {
            threads.push_back(fifoThread(tid, tid / 100 * 100, "t",
                                         51 + static_cast<int>(random() % 4),
                                         lists[random() % lists.size()]));
        }
        const auto delays = [&](const ThreadFacts& own) {
            return threads[2].priority >= own.priority &&
                   overlap(parseCpuList(own.cpus), parseCpuList(threads[2].cpus));
        };
        CHECK(findingOf(withProgram(threads), "competing-tasks").needsWork() ==
              (delays(threads[0]) || delays(threads[1])));
    }
}

TEST_CASE("the program's rights are its own") {
    const ThreadFacts normal = fifoThread(500, 500, "myloop", 0, "3");
    CHECK_THAT(findingOf(withProgram({normal}), "priority").found, has("RLIMIT_RTPRIO of 0"));
    CHECK(findingOf(withProgram({normal}), "memory-lock").status == Status::Fail);
    const Facts capable{{"/proc/500/status", "CapEff: 0000000000804000"}};
    for (const char* id : {"priority", "memory-lock", "process-limits"}) {
        CHECK(findingOf(withProgram({normal}, capable), id).status == Status::Pass);
    }
    Snapshot budgetless = withProgram({normal}, capable);
    budgetless.files["/sys/fs/cgroup/cpu/app/cpu.rt_runtime_us"] = "0";
    CHECK(findingOf(budgetless, "priority").status == Status::Fail);
}

TEST_CASE("a limit that can stop the program is named") {
    const auto [files, words] = GENERATE(table<Facts, const char*>(
        {{Facts{{"/proc/500/limits", "Max realtime timeout  200000  200000  us"}},
          "RLIMIT_RTTIME kills it once a real-time thread has run for 200 ms"},
         {Facts{{"/c/app/cpu.max", "50000 100000"}}, "50.0 ms of every 100 ms"},
         {Facts{{"/c/cpu.cfs_quota_us", "10000"}, {"/c/cpu.cfs_period_us", "100000"}},
          "10.0 ms of every 100 ms"},
         {Facts{{"/c/cpu.rt_runtime_us", "300000"}, {"/c/cpu.rt_period_us", "1000000"}},
          "real-time threads once they have run for 300 ms"},
         {Facts{{"/c/memory.high", "104857600"}, {"/c/memory.current", "94371840"}},
          "90 of the 100 MiB"}}));
    const Finding finding =
        findingOf(withProgram({fifoThread(500, 500, "myloop", 80, "3")}, files), "process-limits");
    CHECK(finding.status == Status::Warn);
    CHECK_THAT(finding.found, has(words));
}

TEST_CASE("a program is not offered a CPU that its cpuset forbids") {
    Snapshot snapshot = withProgram({fifoThread(500, 500, "myloop", 80, "0-1")});
    snapshot.facts["process_cpuset"] = "0-1";
    CHECK_THAT(findingOf(snapshot, "process-limits", {{3}}).found, has("keeps it off CPU 3"));
    CHECK(findingOf(snapshot, "process-affinity", {{3}}).changes.empty());
}

TEST_CASE("threads that pile up on one isolated CPU are found") {
    Snapshot snapshot = withProgram(
        {fifoThread(500, 500, "myloop", 0, "2-3"), fifoThread(501, 500, "worker", 0, "2-3")});
    snapshot.watched = {{.tid = 500, .cpu = 2}, {.tid = 501, .cpu = 2}};
    CHECK(findingOf(snapshot, "process-affinity").status == Status::Pass);
    snapshot.files["/sys/devices/system/cpu/isolated"] = "2-3";
    CHECK_THAT(findingOf(snapshot, "process-affinity").found,
               has("2 of its threads all run on CPU 2, and none on CPU 3"));
    snapshot.watched[1].cpu = 3;
    CHECK(findingOf(snapshot, "process-affinity").status == Status::Pass);
}
