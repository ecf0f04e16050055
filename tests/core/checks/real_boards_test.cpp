// What real boards show in /proc and /sys, and what an emulated one cannot.
#include "agent/common/catalog/availability.h"
#include "agent/trace/instance.h"
#include "core/spikes/stack.h"
#include "tests/support/catch.h"
#include "tests/support/made_up_system.h"

using namespace latlab;
using namespace latlab::test;

TEST_CASE("a CPU's own tick is no device interrupt, whatever its driver calls it") {
    const std::string name =
        GENERATE("tegra210_timer3", "tegra_timer", "gt", "MCT", "gp_timer",
                 "armada_370_xp_per_cpu_tick", "clint-timer", "i.MX Timer Tick", "arch_timer");
    Snapshot snapshot = stockSnapshot();
    for (Facts* files : {&snapshot.files, &snapshot.earlier}) {
        std::string& table = files->at("/proc/interrupts");
        table.replace(table.find("eth0"), 4, name);
    }
    const Finding finding = findingOf(snapshot, "irq-affinity");
    CHECK(finding.status == Status::Pass);
    CHECK(std::ranges::count(finding.changes, "30", &Change::subject) == 0);
}

TEST_CASE("no change is offered for an interrupt that cannot move") {
    Snapshot snapshot = stockSnapshot();
    for (const std::string number : {"1", "2", "3"}) { // none is in /proc/interrupts
        snapshot.files["/proc/irq/" + number + "/smp_affinity_list"] = "0-3";
    }
    snapshot.files["/proc/irq/2/movable"] = "0";
    snapshot.files["/proc/irq/3/movable"] = "1";
    snapshot.files["/proc/irq/30/movable"] = "0";
    const Finding finding = findingOf(snapshot, "irq-affinity");
    std::vector<std::string> subjects;
    std::ranges::transform(finding.changes, std::back_inserter(subjects), &Change::subject);
    CHECK(subjects == std::vector<std::string>{"/proc/irq/default_smp_affinity", "3", "31", "32"});
    CHECK(finding.status == Status::Warn);
    CHECK_THAT(finding.found, has("(eth0) at 100/s, unmovable"));
}

TEST_CASE("heat is judged against the temperature at which the board throttles") {
    const auto [model, trip, heat, status] =
        GENERATE(table<const char*, const char*, const char*, Status>(
            {{"Raspberry Pi 4 Model B", "critical", "85000", Status::Fail},
             {"Raspberry Pi 4 Model B", "critical", "77000", Status::Warn},
             {"Raspberry Pi 4 Model B", "critical", "50000", Status::Pass},
             {"i.MX6", "passive", "96000", Status::Fail},
             {"i.MX6", "passive", "85000", Status::Pass},
             {"i.MX6", "critical", "85000", Status::Unknown}}));
    Snapshot snapshot = stockSnapshot();
    snapshot.facts["board_model"] = model;
    const std::string zone = "/sys/class/thermal/thermal_zone";
    snapshot.files.insert({{"/sys/class/hwmon/hwmon1/in0_lcrit_alarm", "0"},
                           {zone + "0/temp", heat},
                           {zone + "0/trip_point_0_type", trip},
                           {zone + "0/trip_point_0_temp", "95000"},
                           {zone + "1/type", "PMIC-Die"},
                           {zone + "1/temp", "100000"}});
    CHECK(findingOf(snapshot, "thermal").status == status);
    CHECK_THAT(findingOf(snapshot, "thermal").found, !has("100 °C"));
    snapshot.files["/sys/class/hwmon/hwmon1/in0_lcrit_alarm"] = "1";
    CHECK_THAT(findingOf(snapshot, "thermal").found, has("Right now: undervoltage"));
}

TEST_CASE("a boost frequency is no cap, and a cap at the lowest speed is no fixed speed") {
    Snapshot snapshot = stockSnapshot();
    const auto set = [&](const Facts& files) {
        for (const auto& [name, text] : files) {
            snapshot.files[name.starts_with('/') ? name : cpuFile(3, "cpufreq/" + name)] = text;
        }
        return findingOf(snapshot, "governor").status;
    };
    CHECK(set({{"scaling_governor", "performance"},
               {"cpuinfo_cur_freq", "3700000"},
               {"scaling_max_freq", "3700000"},
               {"cpuinfo_max_freq", "4650000"}}) == Status::Warn);
    CHECK(set({{"/sys/devices/system/cpu/intel_pstate/no_turbo", "1"}}) == Status::Pass);
    CHECK(set({{"/sys/devices/system/cpu/intel_pstate/no_turbo", "0"},
               {"scaling_available_frequencies", "3700000 2800000 2200000"}}) == Status::Pass);
    CHECK(set({{"scaling_available_frequencies", "396000 792000 996000"},
               {"cpuinfo_min_freq", "396000"},
               {"cpuinfo_cur_freq", "792000"},
               {"scaling_min_freq", "792000"},
               {"scaling_max_freq", "792000"}}) == Status::Pass);
    CHECK(set({{"cpuinfo_cur_freq", "396000"},
               {"scaling_min_freq", "396000"},
               {"scaling_max_freq", "396000"}}) == Status::Warn);
}

TEST_CASE("the lab suggests a performance core, and names a slow one that was chosen") {
    Snapshot snapshot = stockSnapshot(6);
    if (GENERATE(true, false)) {
        snapshot.files["/sys/devices/cpu_atom/cpus"] = "4-5";
    } else {
        for (int cpu = 0; cpu < 6; ++cpu) {
            snapshot.files[cpuFile(cpu, "cpu_capacity")] = cpu < 4 ? "1024" : "446";
        }
    }
    CHECK(judged(snapshot).suggested == CpuList{3});
    CHECK(judged(snapshot).suggestionReason == "the last performance core");
    CHECK_THAT(findingOf(snapshot, "governor", {{5}}).found, has("efficiency cores"));
}

TEST_CASE("the advice on a fair server that has no settings can be followed") {
    Snapshot snapshot = stockSnapshot();
    snapshot.facts["kernel_release"] = "6.12.9-rt";
    snapshot.files["/proc/sys/kernel/sched_rt_runtime_us"] = "-1";
    snapshot.files["/sys/kernel/debug/bdi"] = "";
    const Finding finding = findingOf(snapshot, "rt-throttling");
    CHECK(finding.status == Status::Warn);
    CHECK_THAT(finding.found, has("CONFIG_SCHED_DEBUG"));
    CHECK_THAT(finding.fix, !has("debugfs"));
}

TEST_CASE("a parameter that the kernel was not built for is a warning") {
    Snapshot snapshot = stockSnapshot();
    snapshot.files.erase("/sys/devices/system/cpu/nohz_full");
    CHECK(findingOf(snapshot, "nohz-full").status == Status::NotApplicable);
    snapshot.facts["cmdline"] = "nohz_full=2-3 rcu_nocbs=3";
    for (const char* id : {"nohz-full", "rcu-offload"}) {
        CHECK(findingOf(snapshot, id).status == Status::Warn);
        CHECK_THAT(findingOf(snapshot, id).found, has("this kernel ignores it"));
    }
}

TEST_CASE("a command mounts what only the agent had mounted") {
    Snapshot snapshot = stockSnapshot();
    snapshot.facts["kernel_version"] = "#1 SMP PREEMPT_DYNAMIC";
    snapshot.facts["private_mounts"] = "/sys/kernel/tracing /sys/kernel/debug";
    snapshot.files.erase("/sys/kernel/realtime");
    snapshot.files["/sys/kernel/debug/sched/preempt"] = "(none) full";
    CHECK(findingOf(snapshot, "preemption").commands ==
          std::vector<std::string>{"mount -t debugfs debugfs /sys/kernel/debug",
                                   "echo full > /sys/kernel/debug/sched/preempt"});
}

TEST_CASE("a kernel that reports task states one place too high is recognised") {
    const auto traced = [](const std::string& state) {
        return "a-7 [000] 1.0: sched_switch: prev_comm=a prev_pid=7 prev_prio=120 prev_state=" +
               state + " ==> next_comm=swapper/0";
    };
    CHECK((agent::sleepingStatesIn(traced("S")) & 1) == 1);
    CHECK((agent::sleepingStatesIn(traced("D")) & 3) == 2);
}

TEST_CASE("an interrupt of a 32-bit task on arm64 came from user space") {
    CHECK(interruptedUserSpace({"try_to_wake_up", "el0t_32_irq_handler", "el0t_32_irq"}));
}

TEST_CASE("a kernel that is too old for tracing is told the oldest that will do") {
    const auto failure =
        whyUnavailable("wakeup", {{"tracing", "ready"}, {"kernel_release", "4.1.15"}});
    REQUIRE(failure);
    CHECK_THAT(failure->fix, has("Linux 4.3"));
    CHECK_FALSE(whyUnavailable("wakeup", {{"tracing", "ready"}, {"kernel_release", "4.14.98"}}));
}
