// The checks, on snapshots of what a test cannot stage.
#include "agent/common/wire/tuning_json.h"
#include "core/checks/cpu_roles.h"
#include "core/model/check_texts.h"
#include "core/model/run_request.h"
#include "core/text/report_json.h"
#include "tests/support/catch.h"
#include "tests/support/made_up_system.h"

#include <random>

using namespace latlab;
using namespace latlab::test;
using Lines = std::vector<std::string>;

TEST_CASE("every check has its texts and says what it found and where") {
    Snapshot snapshot = stockSnapshot();
    snapshot.watchedPid = 1;
    const Report report = judged(snapshot);
    // A check for a device says nothing on a board without it.
    REQUIRE(std::cmp_equal(report.findings.size() + std::ranges::count(allCheckTexts(),
                                                                       CheckStep::Devices,
                                                                       &CheckText::step),
                           allCheckTexts().size()));
    for (const CheckText& check : allCheckTexts()) {
        CAPTURE(check.id);
        CHECK(QString::fromStdString(check.why + ' ').count(". ") == 2);
    }
    for (std::size_t i = 0; i < report.findings.size(); ++i) {
        const Finding& finding = report.findings[i];
        CAPTURE(finding.id);
        CHECK(finding.id == allCheckTexts()[i].id);

        CHECK_FALSE(finding.found.empty());
        CHECK_FALSE(finding.sources.empty());
        CHECK((!finding.needsWork() || !finding.fix.empty()));
        CHECK((finding.changes.empty() || !finding.commands.empty()));
    }
}

TEST_CASE("what cannot be read never passes") {
    Snapshot snapshot = stockSnapshot();
    snapshot.facts = {{"cpus_usable", "0-3"}, {"machine", "x86_64"}};
    snapshot.threads.clear();
    if (GENERATE(false, true)) {
        for (const auto& [path, text] : snapshot.files) {
            snapshot.unreadable[path] = "Permission denied";
        }
    }
    snapshot.files.clear();
    for (const Finding& finding : judged(snapshot).findings) {
        CAPTURE(finding.id, finding.found);
        CHECK(finding.status ==
              (finding.id == "boot-parameters" ? Status::NotApplicable : Status::Unknown));
    }
}

TEST_CASE("affinity does not apply to one CPU") {
    for (const char* id :
         {"affinity", "irq-affinity", "irqbalance", "workqueues", "nohz-full", "cpuset", "smt"}) {
        CHECK(findingOf(stockSnapshot(1), id).status == Status::NotApplicable);
    }
    CHECK(findingOf(stockSnapshot(), "affinity", {{0, 1, 2, 3}}).changes.empty());
}

TEST_CASE("the CPU that a shield pushes everything onto is not isolated") {
    Snapshot snapshot = stockSnapshot(2);
    snapshot.facts["cpus_shielded"] = "1";
    snapshot.threads[0].cpus = "0";
    CHECK(findingOf(snapshot, "affinity").status == Status::Pass);
    CHECK_THAT(findingOf(snapshot, "affinity", {{0}}).fix, has("Every program starts on CPU 0"));
    CHECK_THAT(findingOf(snapshot, "cpuset", {{0}}).found, has("The shield is on CPU 1"));
    snapshot.facts["cpuset_mount"] = "/c";
    snapshot.watchedPid = 1;
    CHECK(findingOf(snapshot, "process-affinity").commands ==
          Lines{"echo 1 > /c/cgroup.procs", "echo 1 > /c/latlab/cgroup.threads",
                "taskset -p -c 1 1"});
}

TEST_CASE("the lab suggests isolated CPUs or else the last whole core") {
    Snapshot snapshot = stockSnapshot();
    CHECK(judged(snapshot).intent.cpus == CpuList{3});
    snapshot.files[cpuFile(3, "topology/thread_siblings_list")] = "1,3";
    CHECK(judged(snapshot).intent.cpus == CpuList{1, 3});
    CHECK_THAT(findingOf(snapshot, "smt", {{3}}).found, has("CPU 1"));
    snapshot.files["/sys/devices/system/cpu/isolated"] = "2";
    CHECK(judged(snapshot).intent.cpus == CpuList{2});
    CHECK(findingOf(snapshot, "affinity").status == Status::Pass);
    CHECK_THAT(failureOf([&] { judged(snapshot, {{3, 9}}); }).message, has("CPU 9"));
}

TEST_CASE("the map shows an isolated CPU that the settings would not measure") {
    Snapshot snapshot = stockSnapshot();
    snapshot.facts["cpus_usable"] = "0-3";
    snapshot.facts["cpus_housekeeping"] = "0-1";
    snapshot.files["/sys/devices/system/cpu/isolated"] = "3";
    snapshot.earlier["/proc/stat"] = "cpu0 10 0 10 100 0 0 0 0 0";
    snapshot.files["/proc/stat"] = "cpu0 30 0 20 110 0 0 0 0 0";
    const Report report = judged(snapshot);
    const CpuRoles roles = rolesOf(
        makeRunRequest("timer", {{"cpus", "0-1"}}, {parseLoad("cpu")}, "", "").plan, report);
    CHECK(roles.measured == CpuList{0, 1});
    CHECK(roles.loaded == CpuList{0, 1});
    CHECK(report.cpus[3].isolated);
    CHECK(report.cpus[3].irqs == Lines{"IRQ 30 (eth0) at 100/s"});
    CHECK(report.cpus[0].busyFraction == 0.75);
    CHECK_FALSE(report.cpus[1].busyFraction);
}

TEST_CASE("only a real-time kernel passes as one") {
    const auto [version, modes, status, words] =
        GENERATE(table<const char*, const char*, Status, const char*>(
            {{"#1 SMP PREEMPT_RT Sun", "(full) lazy", Status::Pass, "PREEMPT_RT"}, // mainline
             {"#1 SMP PREEMPT RT Sun", "", Status::Pass, "PREEMPT_RT"},
             {"#1 SMP PREEMPT Sun", "", Status::Warn, "full"},
             {"#1 SMP PREEMPT_DYNAMIC Sun", "none voluntary full (lazy)", Status::Warn, "lazy"},
             {"#1 SMP PREEMPT_DYNAMIC Sun", "none (voluntary) full", Status::Fail, "voluntary"},
             {"#1 SMP PREEMPT_DYNAMIC Sun", "(none) voluntary full", Status::Fail, "none"},
             {"#1 SMP PREEMPT_DYNAMIC Sun", "", Status::Warn, "needs root"},
             {"#1 SMP Sun", "", Status::Fail, "none or voluntary"}}));
    Snapshot snapshot = stockSnapshot();
    snapshot.files.erase("/sys/kernel/realtime");
    snapshot.facts["kernel_version"] = version;
    if (*modes != 0) {
        snapshot.files["/sys/kernel/debug/sched/preempt"] = modes;
    }
    const Finding finding = findingOf(snapshot, "preemption");
    CHECK(finding.status == status);
    CHECK_THAT(finding.found, has(words));
    CHECK(finding.changes.size() == (status == Status::Fail && *modes != 0 ? 1 : 0));
}

TEST_CASE("a co-kernel is named") {
    const auto [path, name] =
        GENERATE(table<const char*, const char*>({{"/proc/xenomai/version", "Xenomai"},
                                                  {"/sys/devices/virtual/evl/control/cpus", "EVL"},
                                                  {"/proc/rtai", "RTAI"}}));
    Snapshot snapshot = stockSnapshot();
    snapshot.facts["kernel_version"] = "#1 SMP IRQ_PIPELINE";
    snapshot.files[path] = "";
    CHECK(findingOf(snapshot, "preemption").status == Status::Warn);
    CHECK_THAT(findingOf(snapshot, "preemption").found, has(name + std::string(" co-kernel")));
}

TEST_CASE("a slow clock under the performance governor is found") {
    Snapshot snapshot = stockSnapshot();
    snapshot.files[cpuFile(3, "cpufreq/scaling_governor")] = "performance";
    CHECK(findingOf(snapshot, "governor").status == Status::Pass);
    snapshot.files[cpuFile(3, "cpufreq/cpuinfo_cur_freq")] = "600000";
    CHECK(findingOf(snapshot, "governor").status == Status::Warn);
    CHECK_THAT(findingOf(snapshot, "governor").found, has("600 MHz of 1500 MHz"));
    Snapshot capped = snapshot;
    capped.files[cpuFile(3, "cpufreq/cpuinfo_max_freq")] = "1500000";
    capped.files[cpuFile(3, "cpufreq/scaling_max_freq")] = "600000";
    CHECK(findingOf(capped, "governor").status == Status::Warn);
    Snapshot unread = snapshot;
    unread.files[cpuFile(3, "cpufreq/scaling_cur_freq")] = "1500000";
    unread.unreadable.insert(unread.files.extract(cpuFile(3, "cpufreq/cpuinfo_cur_freq")));
    CHECK(findingOf(unread, "governor").status == Status::Unknown);
}

TEST_CASE("a hold on cpu_dma_latency does not hide a deep idle state") {
    Snapshot snapshot = stockSnapshot();
    snapshot.files["/dev/cpu_dma_latency"] = "0";
    const Finding finding = findingOf(snapshot, "idle-states");
    CHECK(finding.status == Status::Warn);
    CHECK_THAT(finding.found, has("cluster-off (450 µs)") && has("only while it runs"));
    CHECK(finding.commands ==
          Lines{"echo 1 > /sys/devices/system/cpu/cpu3/cpuidle/state1/disable"});
}

TEST_CASE("from 6.12 a fair server that cannot be seen is unknown") {
    Snapshot snapshot = stockSnapshot();
    snapshot.files["/proc/sys/kernel/sched_rt_runtime_us"] = "-1";
    CHECK(findingOf(snapshot, "rt-throttling").status == Status::Pass);
    snapshot.facts["kernel_release"] = "6.12-rc1";
    CHECK(findingOf(snapshot, "rt-throttling").status == Status::Unknown);
}

TEST_CASE("interrupts fail the check only if they fire on the chosen CPUs") {
    Snapshot snapshot = stockSnapshot();
    CHECK(findingOf(snapshot, "irq-affinity").status == Status::Fail);
    CHECK_THAT(findingOf(snapshot, "irq-affinity").found,
               has("IRQ 30 (eth0) at 100/s") && !has("mmc"));
    CHECK(findingOf(snapshot, "irq-affinity", {{2}}).status == Status::Pass);

    Snapshot movedSince = snapshot;
    movedSince.files["/proc/irq/30/smp_affinity_list"] = "0";
    CHECK(findingOf(movedSince, "irq-affinity").status == Status::Fail);

    const Finding kept = findingOf(snapshot, "irq-affinity", {.keptIrqs = {"eth0"}});
    CHECK(kept.status == Status::Warn);
    CHECK(kept.commands == Lines{"echo 7 > /proc/irq/default_smp_affinity",
                                 "echo 0-2 > /proc/irq/31/smp_affinity_list",
                                 "echo 0-2 > /proc/irq/32/smp_affinity_list",
                                 "echo 3 > /proc/irq/30/smp_affinity_list", "chrt -f -p 85 40"});
    CHECK_THAT(failureOf([&] { judged(snapshot, {.keptIrqs = {"eth"}}); }).fix, has("eth0, mmc0"));

    snapshot.journal = {{findingOf(snapshot, "irq-affinity").changes.at(1),
                         "0-3",
                         ChangeRecord::State::Unmovable,
                         {},
                         "It is managed"}};
    CHECK(findingOf(snapshot, "irq-affinity").status == Status::Warn);
    CHECK_THAT(findingOf(snapshot, "irq-affinity").found, has("unmovable") && has("It is managed"));
}

TEST_CASE("a priority below the interrupt threads' is pointed out") {
    const Report report = judged(stockSnapshot(), {.priority = 2});
    CHECK_THAT(findingOf(stockSnapshot(), "competing-tasks", {.priority = 2}).found,
               has("irq/30-eth0 (FIFO 50") && !has("migration") && !has("ktimers"));
    CHECK(report.changesFor({"irq-threading"}).at(0).value == "fifo 1");
    CHECK(report.nextSteps().front()->id == "irq-affinity"); // a failure comes before all warnings
}

TEST_CASE("SMIs and NMIs count only while they rise") {
    Snapshot snapshot = stockSnapshot(1);
    snapshot.facts["machine"] = "x86_64";
    snapshot.earlier = {{"/dev/cpu/0/msr", "41"},
                        {"/proc/interrupts", "CPU0\nNMI: 5 Non-maskable"}};
    snapshot.files["/dev/cpu/0/msr"] = "41";
    snapshot.files["/proc/interrupts"] = "CPU0\nNMI: 5 Non-maskable";
    CHECK(findingOf(snapshot, "smi").status == Status::Pass);
    const auto [path, text] = GENERATE(table<const char*, const char*>(
        {{"/dev/cpu/0/msr", "42"}, {"/proc/interrupts", "CPU0\nNMI: 6 Non-maskable"}}));
    snapshot.files[path] = text;
    CHECK(findingOf(snapshot, "smi").status == Status::Warn);
}

TEST_CASE("lock debugging shows in proc when there is no configuration") {
    Snapshot snapshot = stockSnapshot();
    CHECK(findingOf(snapshot, "debug-options").status == Status::Unknown);
    snapshot.files["/proc/lockdep"] = "";
    CHECK(findingOf(snapshot, "debug-options").status == Status::Fail);
}

TEST_CASE("a boot parameter that the kernel ignored is told from a missing one") {
    Snapshot snapshot = stockSnapshot();
    const BootAdvice advice{"first", {3}, judged(snapshot).bootParameters()};
    CHECK(findingOf(snapshot, "boot-parameters", {.advice = advice}).status ==
          Status::NotApplicable);
    snapshot.facts["boot_id"] = "second";
    CHECK(findingOf(snapshot, "boot-parameters", {.advice = advice}).status ==
          Status::NotApplicable); // the user only looked
    snapshot.facts["cmdline"] = "isolcpus=3";
    snapshot.files["/sys/devices/system/cpu/isolated"] = "3";
    CHECK(findingOf(snapshot, "boot-parameters", {.advice = advice}).status == Status::Pass);
    snapshot.facts["cmdline"] = "isolcpus=3 nohz_full=3";
    CHECK(findingOf(snapshot, "boot-parameters", {.advice = advice}).status == Status::Warn);
    snapshot.files["/proc/irq/default_smp_affinity"] = "7"; // by a script, not at boot
    CHECK_THAT(findingOf(snapshot, "boot-parameters", {.advice = advice}).found,
               has("In effect: isolcpus=managed_irq,domain,3.") &&
                   has("not in effect: nohz_full=3.") &&
                   has("Not added: irqaffinity=0-2 rcu_nocbs=3."));
}

TEST_CASE("a snapshot of nonsense is judged or refused and survives the wire") {
    const Lines nonsense{
        "",   "-1", "9223372036854775807", "-9223372036854775808", "0-1023", "((", "<b>", "1\n2",
        "zz", "0"};
    std::mt19937 random(GENERATE(1U, 2U, 3U));
    for (int round = 0; round < 30; ++round) {
        Snapshot snapshot = stockSnapshot();
        snapshot.watchedPid = round % 3;
        for (Facts* texts : {&snapshot.facts, &snapshot.files, &snapshot.earlier}) {
            for (auto& [name, text] : *texts) {
                text = random() % 4 == 0 && !name.ends_with("online")
                           ? nonsense[random() % nonsense.size()]
                           : text;
            }
        }
        const Snapshot received = snapshotFrom(toJson(snapshot));
        CHECK(received.files == snapshot.files);
        CHECK(received.threads == snapshot.threads);
        for (const Finding& finding : judged(received).findings) {
            CHECK(findingFrom(toJson(finding)) == finding);
        }
    }
}

TEST_CASE("a huge machine gives findings of a size that people can read") {
    const Report report = judged(hugeSnapshot(), {parseCpuList("128-255")});
    CHECK(report.changesFor({"irq-affinity"}).size() == 2001);
    CHECK(report.cpus.size() == 256);
    for (const Finding& finding : report.findings) {
        CHECK(finding.found.size() < 700);
    }
}
