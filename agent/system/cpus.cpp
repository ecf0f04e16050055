#include "agent/system/cpus.h"

#include "agent/common/util/descriptor.h"
#include "agent/common/util/failure.h"
#include "agent/common/util/kernel_text.h"
#include "agent/system/cpusets.h"
#include "agent/system/files.h"

#include <algorithm>
#include <fcntl.h>
#include <numeric>
#include <sched.h>

namespace latlab::agent {

CpuList affinity(int tid) {
    cpu_set_t set;
    CPU_ZERO(&set);
    sched_getaffinity(tid, sizeof set, &set);
    CpuList cpus;
    for (int cpu = 0; cpu < maxCpus; ++cpu) {
        if (CPU_ISSET(cpu, &set)) {
            cpus.push_back(cpu);
        }
    }
    return cpus;
}

bool setAffinity(const CpuList& cpus, int tid) {
    cpu_set_t set;
    CPU_ZERO(&set);
    for (const int cpu : cpus) {
        CPU_SET(cpu, &set);
    }
    return sched_setaffinity(tid, sizeof set, &set) == 0;
}

void moveTo(const CpuList& cpus) {
    placeThread(getpid(), gettid(), cpus);
}

CpuList usableCpus() {
    // Ask for everything, and see what the kernel grants.
    const CpuList before = affinity();
    CpuList all(maxCpus);
    std::iota(all.begin(), all.end(), 0);
    setAffinity(all);
    CpuList usable = affinity();
    setAffinity(before);
    return usable;
}

CpuList measurableCpus() {
    return together(usableCpus(), openShieldedCpus());
}

CpuList housekeepingCpus() {
    const CpuList usable = usableCpus();
    CpuList cpus = common(usable, affinity(1)); // every new program inherits init's affinity
    for (const std::string list : {"isolated", "nohz_full"}) {
        const auto text = readText("/sys/devices/system/cpu/" + list);
        cpus = without(cpus, cpusInList(text.value_or("")).value_or(CpuList()));
    }
    return cpus.empty() ? usable : cpus;
}

CpuList chosenCpus(std::string_view setting) {
    CpuList usable = measurableCpus();
    CpuList chosen = parseCpuList(setting);
    for (const int cpu : chosen) {
        if (std::ranges::binary_search(usable, cpu)) {
            continue;
        }
        const auto listedAs = [cpu](const std::string& state) {
            const auto list = readText("/sys/devices/system/cpu/" + state).value_or("");
            return std::ranges::binary_search(parseCpuList(list), cpu);
        };
        const auto sets = Cpusets::mounted();
        const char* problem = sets && within({cpu}, sets->shieldedCpus())
                                  ? " is shielded, so only root can use it"
                              : listedAs("online")  ? " is outside the agent's cpuset"
                              : listedAs("present") ? " is offline"
                                                    : " does not exist";
        throw usageFailure("no-such-cpu",
                           "CPU " + std::to_string(cpu) + problem + " on the target.",
                           "Choose from CPUs " + formatCpuList(usable) + ".");
    }
    return chosen.empty() ? usable : chosen;
}

void keepOff(const CpuList& measured) {
    const CpuList housekeeping = housekeepingCpus();
    for (const CpuList& cpus :
         {without(housekeeping, measured), without(usableCpus(), measured), housekeeping}) {
        if (!cpus.empty() && setAffinity(cpus)) {
            return;
        }
    }
}

std::optional<std::int64_t> smisSoFar(int cpu) {
    constexpr off_t smiCountRegister = 0x34;
    const Descriptor device(
        open(systemPath("/dev/cpu/" + std::to_string(cpu) + "/msr").c_str(), O_RDONLY | O_CLOEXEC));
    std::uint64_t count = 0;
    return pread(device.get(), &count, sizeof count, smiCountRegister) == sizeof count
               ? std::optional<std::int64_t>(count & UINT32_MAX)
               : std::nullopt;
}

CpuList onlineCpus() {
    return parseCpuList(readText("/sys/devices/system/cpu/online").value_or(""));
}

} // namespace latlab::agent
