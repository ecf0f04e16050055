#include "agent/survey/sources.h"

#include "agent/common/util/descriptor.h"
#include "agent/common/util/kernel_text.h"
#include "agent/common/util/text.h"
#include "agent/system/clock.h"
#include "agent/system/cpusets.h"
#include "agent/system/files.h"

#include <algorithm>
#include <array>
#include <fcntl.h>
#include <sys/klog.h>

namespace latlab::agent {
namespace {

/// Each folder with the names in it, as shell patterns.
constexpr auto settingFiles = std::to_array<std::pair<const char*, const char*>>({
    {"/proc/", "cmdline swaps cgroups irq/default_smp_affinity xenomai/version ipipe/version"},
    {"/proc/sys/kernel/", "numa_balancing timer_migration "
                          "watchdog nmi_watchdog watchdog_cpumask"},
    {"/proc/sys/vm/", "stat_interval"},
    {"/sys/devices/system/clocksource/clocksource0/", "current_clocksource available_clocksource"},
    {"/sys/devices/system/cpu/",
     "online isolated nohz_full cpuidle/current_driver cpufreq/boost intel_pstate/no_turbo"},
    {"/sys/devices/cpu_atom/", "cpus"},
    {"/sys/devices/system/cpu/cpu[0-9]*/", "topology/thread_siblings_list cpu_capacity"},
    {"/sys/devices/system/cpu/cpu[0-9]*/thermal_throttle/",
     "core_throttle_count package_throttle_count"},
    {"/sys/devices/system/cpu/cpu[0-9]*/cpufreq/",
     "scaling_governor scaling_available_governors scaling_cur_freq cpuinfo_cur_freq "
     "scaling_min_freq scaling_max_freq cpuinfo_min_freq cpuinfo_max_freq base_frequency "
     "scaling_available_frequencies"},
    {"/sys/devices/system/cpu/cpu[0-9]*/cpuidle/state*/", "name latency disable"},
    {"/sys/devices/virtual/workqueue/", "cpumask"},
    {"/sys/devices/virtual/evl/control/", "cpus"},
    // Do not read a Raspberry Pi's get_throttled: that puts a WARN into the kernel's log.
    {"/sys/class/hwmon/hwmon*/", "in0_lcrit_alarm"},
    {"/sys/class/thermal/thermal_zone*/", "type temp"},
    {"/sys/class/thermal/thermal_zone*/trip_point_*", ""},
    {"/sys/class/thermal/cooling_device*/", "type cur_state"},
    {"/sys/kernel/mm/", "transparent_hugepage/enabled ksm/run"},
    {"/sys/kernel/tracing/", "current_tracer tracing_on events/enable"},
    {"/sys/kernel/tracing/instances/*/", "current_tracer tracing_on events/enable"},
    {"/sys/kernel/debug/sched/", "preempt"},
    {"/sys/kernel/debug/sched/fair_server/cpu*/", "runtime period"},
    {"/run/systemd/", "container"},
    {"/", ".dockerenv run/.containerenv"},
});

/// Only the existence of these files matters, and some are huge.
constexpr std::array signs{"/proc/lockdep",
                           "/proc/lock_stat",
                           "/proc/rtai",
                           "/sys/kernel/debug/bdi",
                           "/sys/kernel/debug/kmemleak",
                           "/sys/kernel/debug/sched",
                           "/sys/kernel/debug/debug_objects"};

constexpr std::array logTopics{"clocksource",  "TSC",     "RT throttling", "Under-voltage",
                               "Undervoltage", "Xenomai", "EVL:",          "RTAI["};

void noteError(const std::string& path, int error, Snapshot& snapshot) {
    if (error != ENOENT && error != ENOTDIR) {
        snapshot.unreadable[path] = errorText(error);
    }
}

template <typename Number> void noteDevice(const char* path, off_t offset, Snapshot& snapshot) {
    const Descriptor device(open(systemPath(path).c_str(), O_RDONLY | O_CLOEXEC));
    Number number = 0;
    if (device && pread(device.get(), &number, sizeof number, offset) == sizeof number) {
        snapshot.files[path] = std::to_string(number);
    } else {
        noteError(path, errno, snapshot);
    }
}

std::string linesWhere(std::string_view text, bool (*wanted)(const std::string&)) {
    auto lines = split(text, '\n');
    std::erase_if(lines, [&](const std::string& line) { return !wanted(line); });
    return join(lines, "\n");
}

void readKernelLog(Snapshot& snapshot) {
    constexpr const char* path = "/dev/kmsg";
    constexpr int readAll = 3;
    constexpr std::size_t keptBytes = 32U << 10U;
    if (isFakeSystem()) {
        noteFile(path, snapshot);
        return;
    }
    std::string log(std::size_t{2} << 20U, '\0');
    const int size = klogctl(readAll, log.data(), static_cast<int>(log.size()));
    if (size < 0) {
        noteError(path, errno, snapshot);
        return;
    }
    log = linesWhere({log.data(), static_cast<std::size_t>(size)}, [](const std::string& line) {
        return std::ranges::any_of(logTopics,
                                   [&](const char* topic) { return contains(line, topic); });
    });
    snapshot.files[path] = log.substr(log.size() - std::min(log.size(), keptBytes));
}

void readKernelConfig(Snapshot& snapshot) {
    constexpr std::size_t maxConfigBytes = 2U << 20U;
    if (const auto bytes = readBytes("/proc/config.gz", maxConfigBytes)) {
        std::string& hex = snapshot.files["/proc/config.gz"];
        for (const char byte : *bytes) {
            hex += "0123456789abcdef"[static_cast<unsigned char>(byte) / 16];
            hex += "0123456789abcdef"[static_cast<unsigned char>(byte) % 16];
        }
        return;
    }
    const std::string& release = snapshot.facts["kernel_release"];
    for (const std::string& path :
         {"/boot/config-" + release, "/lib/modules/" + release + "/config",
          "/lib/modules/" + release + "/build/.config"}) {
        if (const auto text = readText(path, maxConfigBytes)) {
            snapshot.files[path] = linesWhere(*text, [](const std::string& line) {
                return line.ends_with("=y") || contains(line, "generated");
            });
            return;
        }
        noteError(path, errno, snapshot);
    }
}

/// On 6.12, just reading these files rebuilds the scheduling domains, after which the kernel
/// refuses to lower the fair server. From 6.12 on they matter only with group scheduling. So if the
/// fair server may have settings, they are read only if there is a sign of group scheduling.
void readThrottling(Snapshot& snapshot) {
    const bool groups = exists("/sys/fs/cgroup/cpu/cpu.rt_runtime_us") ||
                        std::ranges::any_of(snapshot.files, [](const auto& file) {
                            return contains(file.second, "CONFIG_RT_GROUP_SCHED=y");
                        });
    // Only root can see the fair server's settings.
    const bool hasSettings =
        exists("/sys/kernel/debug/sched/fair_server") || (geteuid() != 0 && !isFakeSystem());
    if (!releaseIsAtLeast(snapshot.facts["kernel_release"], 6, 12) || groups || !hasSettings) {
        noteFile("/proc/sys/kernel/sched_rt_runtime_us", snapshot);
        noteFile("/proc/sys/kernel/sched_rt_period_us", snapshot);
    }
}

/// The kernel checks whether an interrupt may be moved before it parses the mask. So writing an
/// invalid mask shows whether it can move, and changes nothing.
void askWhichIrqsMove(Snapshot& snapshot) {
    if (geteuid() != 0 || isFakeSystem()) {
        return;
    }
    for (const std::string& folder : pathsMatching("/proc/irq/[0-9]*")) {
        const int error = writeText(folder + "/smp_affinity_list", "?");
        if (error == EINVAL || error == EIO || error == EPERM) {
            snapshot.files[folder + "/movable"] = error == EINVAL ? "1" : "0";
        }
    }
}

} // namespace

void noteFile(const std::string& path, Snapshot& snapshot) {
    if (auto text = readText(path)) {
        snapshot.files[path] = std::move(*text);
    } else {
        noteError(path, errno, snapshot);
    }
}

void readCounters(Snapshot& snapshot) {
    snapshot.facts["counted_at_ns"] = std::to_string(nowNs());
    if (const auto table = readText("/proc/interrupts", 64U << 20U)) {
        std::string& squeezed = snapshot.files["/proc/interrupts"];
        for (const char c : *table) { // two spaces still mark a column's end
            if (c != ' ' || !squeezed.ends_with("  ")) {
                squeezed += c;
            }
        }
    } else {
        noteError("/proc/interrupts", errno, snapshot);
    }
    if (const auto stat = readText("/proc/stat", 256U << 10U)) {
        snapshot.files["/proc/stat"] = stat->substr(0, stat->find("\nintr"));
    }
    constexpr off_t smiCountRegister = 0x34;
    noteDevice<std::uint64_t>("/dev/cpu/0/msr", smiCountRegister, snapshot);
}

void readIrqAffinities(Snapshot& snapshot) {
    for (const std::string& folder : pathsMatching("/proc/irq/[0-9]*")) {
        noteFile(folder + "/smp_affinity_list", snapshot);
        noteFile(folder + "/effective_affinity_list", snapshot);
    }
}

void readSettings(Snapshot& snapshot) {
    for (const auto& [pattern, names] : settingFiles) {
        for (const std::string& folder : pathsMatching(pattern)) {
            for (const std::string& name : split(names, ' ')) {
                noteFile(folder + name, snapshot);
            }
        }
    }
    for (const char* path : signs) {
        if (exists(path)) {
            snapshot.files[path] = "";
        }
    }
    if (const auto sets = Cpusets::mounted()) {
        snapshot.facts["cpuset_version"] = std::to_string(sets->version);
        snapshot.facts["cpuset_mount"] = sets->mount;
        snapshot.facts["cpus_shielded"] = formatCpuList(sets->shieldedCpus());
    }
    noteDevice<std::int32_t>("/dev/cpu_dma_latency", 0, snapshot);
    readKernelLog(snapshot);
    readKernelConfig(snapshot);
    readThrottling(snapshot);
    askWhichIrqsMove(snapshot);
}

} // namespace latlab::agent
