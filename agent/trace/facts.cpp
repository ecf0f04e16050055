#include "agent/trace/facts.h"

#include "agent/common/util/abi.h"
#include "agent/common/util/text.h"
#include "agent/system/cpus.h"
#include "agent/system/files.h"
#include "agent/system/login.h"
#include "agent/system/mounts.h"
#include "agent/system/scheduling.h"
#include "agent/trace/tracing.h"

#include <array>
#include <ctime>
#include <sys/utsname.h>
#include <unistd.h>

#if defined(__x86_64__) || defined(__i386__)
#include <cpuid.h>
#include <sched.h>
#endif

namespace latlab::agent {
namespace {

struct FactFile {
    const char* name;
    const char* path;
};

constexpr std::array<FactFile, 11> factFiles{{
    {"cmdline", "/proc/cmdline"},
    {"boot_id", "/proc/sys/kernel/random/boot_id"},
    {"realtime", "/sys/kernel/realtime"},
    {"preempt", "/sys/kernel/debug/sched/preempt"},
    {"cpus_online", "/sys/devices/system/cpu/online"},
    {"cpus_isolated", "/sys/devices/system/cpu/isolated"},
    {"governor", "/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor"},
    {"clocksource", "/sys/devices/system/clocksource/clocksource0/current_clocksource"},
    {"board_model", "/sys/firmware/devicetree/base/model"},
    {"system_vendor", "/sys/class/dmi/id/sys_vendor"},
    {"system_product", "/sys/class/dmi/id/product_name"},
}};

/// The signature that a hypervisor shows to an x86 guest.
std::optional<std::string> hypervisor() {
#if defined(__x86_64__) || defined(__i386__)
    std::array<unsigned, 4> words{};
    __cpuid(1, words[0], words[1], words[2], words[3]);
    if (words[2] >> 31U != 0) {
        __cpuid(0x4000'0000, words[0], words[1], words[2], words[3]);
        return std::string(reinterpret_cast<const char*>(&words[1]), 3 * sizeof(unsigned));
    }
#endif
    return readText("/sys/hypervisor/type");
}

/// Notes the facts that decide which tests can run.
void noteAbilities(Facts& facts) {
    const std::string root = tracefsRoot;
    facts["tracing"] = tracefsState();
    if (facts["tracing"] == "ready") {
        facts["tracers"] = printable(readText(root + "/available_tracers").value_or(""));
        facts["timer_tracepoints"] =
            exists(root + "/events/timer/hrtimer_expire_entry") ? "1" : "0";
        facts["hist_triggers"] =
            exists(root + "/events/sched/sched_switch/hist") && exists(root + "/synthetic_events")
                ? "1"
                : "0";
    }
    facts["rtc"] = !exists("/dev/rtc0")                                 ? "absent"
                   : access(systemPath("/dev/rtc0").c_str(), R_OK) == 0 ? "ready"
                                                                        : "denied";
    facts["realtime_rights"] = tryScheduling({SCHED_FIFO, 1}) == 0 ? "1" : "0";
}

} // namespace

Facts collectFacts() {
    Facts facts;
    const auto note = [&](const char* name, const std::optional<std::string>& value) {
        if (value) {
            facts[name] = trimmed(printable(*value));
        }
    };
    for (const auto& [name, path] : factFiles) {
        note(name, readText(path));
    }
    utsname names{};
    uname(&names);
    note("hostname", names.nodename);
    note("machine", names.machine);
    note("abi", std::string(ownAbi));
    note("kernel_release", names.release);
    note("kernel_version", names.version);
    note("cpu_model", readField("/proc/cpuinfo", "model name"));
    note("memory", readField("/proc/meminfo", "MemTotal"));
    note("hypervisor", hypervisor());
    note("cpus_usable", formatCpuList(measurableCpus()));
    note("cpus_housekeeping", formatCpuList(housekeepingCpus()));
    if (const auto folders = privateMounts(); !folders.empty()) {
        note("private_mounts", join(folders, " "));
    }
    note("uid", std::to_string(geteuid()));
    note("agent_version", LATLAB_VERSION);
    timespec resolution{};
    clock_getres(CLOCK_MONOTONIC, &resolution);
    note("timer_resolution_ns", std::to_string(resolution.tv_nsec));
    if (const std::string unit = endedAtLogout(); !unit.empty()) {
        note("ended_at_logout", unit);
    }
    noteAbilities(facts);
    return facts;
}

} // namespace latlab::agent
