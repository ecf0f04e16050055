// Settings that are one value in one file.
#include "agent/common/catalog/known_causes.h"
#include "agent/common/util/kernel_text.h"
#include "agent/common/util/text.h"
#include "agent/system/files.h"
#include "agent/system/threads.h"
#include "agent/tune/knobs.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <fnmatch.h>

namespace latlab::agent {
namespace {

/// An agent that runs as root writes to these, to those of the known causes, and to nothing else.
constexpr std::array tunableFiles{
    "/proc/irq/default_smp_affinity",
    "/proc/sys/kernel/nmi_watchdog",
    "/proc/sys/kernel/numa_balancing",
    "/proc/sys/kernel/sched_rt_runtime_us",
    "/proc/sys/kernel/timer_migration",
    "/proc/sys/kernel/watchdog_cpumask",
    "/proc/sys/vm/stat_interval",
    "/sys/class/net/*/queues/rx-[0-9]*/rps_cpus",
    "/sys/devices/system/clocksource/clocksource0/current_clocksource",
    "/sys/devices/system/cpu/cpu[0-9]*/cpufreq/scaling_governor",
    "/sys/devices/system/cpu/cpu[0-9]*/cpuidle/state[0-9]*/disable",
    "/sys/devices/virtual/workqueue/cpumask",
    "/sys/kernel/debug/sched/fair_server/cpu[0-9]*/runtime",
    "/sys/kernel/debug/sched/preempt",
    "/sys/kernel/mm/ksm/run",
    "/sys/kernel/mm/transparent_hugepage/enabled",
};

const std::string& tunablePath(const JournalEntry& entry) {
    const std::string& path = entry.change.subject;
    if (!(path.starts_with('/') && isFixOfKnownCause(path)) &&
        std::ranges::none_of(tunableFiles, [&](const char* pattern) {
            return fnmatch(pattern, path.c_str(), FNM_PATHNAME) == 0;
        })) {
        throw refusal("The agent does not change this file");
    }
    return path;
}

/// Reads the value in a form that can be written back.
std::string valueIn(const std::string& path) {
    // An isolated partition narrows the workqueue mask. The "_requested" file has the original.
    const auto text = readText(exists(path + "_requested") ? path + "_requested" : path);
    if (!text) {
        demand(errno);
    }
    if (path.ends_with("/cpumask") || path.ends_with("_affinity") || path.ends_with("/rps_cpus")) {
        return formatCpuMask(cpusInMask(*text).value_or(CpuList()));
    }
    return chosenWord(*text);
}

void writeAndReadBack(const std::string& path, const std::string& value) {
    if (valueIn(path) == value) { // CPUs may share a governor
        return;
    }
    demand(writeText(path, value));
    if (const std::string now = valueIn(path); now != value) {
        throw refusal("The kernel accepted the value, but the file reads " + inQuotes(now));
    }
}

/// The settings that the kernel rewrites or forgets when this one changes.
std::vector<std::string> companionsOf(const std::string& path, const std::string& value) {
    if (!path.ends_with("/scaling_governor")) {
        return {};
    }
    const std::string folder = path.substr(0, path.rfind('/') + 1);
    std::vector<std::string> paths{folder + "energy_performance_preference",
                                   folder + "scaling_setspeed"};
    for (const std::string& own : {folder, std::string("/sys/devices/system/cpu/cpufreq/")}) {
        std::ranges::move(pathsMatching(own + value + "/*"), std::back_inserter(paths));
    }
    return paths;
}

void undoFile(JournalEntry& entry) {
    writeAndReadBack(tunablePath(entry), entry.before);
    for (const std::string& path : companionsOf(tunablePath(entry), entry.before)) {
        if (const auto old = entry.memo.find(path);
            old != entry.memo.end() && readText(path) != old->second) {
            demand(writeText(path, old->second), "Restoring " + path);
        }
    }
}

bool rememberFile(JournalEntry& entry) {
    const std::string& path = tunablePath(entry);
    entry.before = valueIn(path);
    if (entry.before == entry.change.value) {
        return false;
    }
    for (const std::string& companion : companionsOf(path, entry.before)) {
        if (const auto text = readText(companion)) {
            entry.memo[companion] = *text;
        }
    }
    if (path.ends_with("/sched_rt_runtime_us") || path.ends_with("/fair_server/cpu0/runtime")) {
        for (const ThreadFacts& thread : allThreads()) {
            refuseLockUp(thread, thread.cpus);
        }
    }
    return true;
}

} // namespace

const Knob fileKnob{
    rememberFile,
    [](JournalEntry& entry) { writeAndReadBack(tunablePath(entry), entry.change.value); },
    undoFile};

} // namespace latlab::agent
