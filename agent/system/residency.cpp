#include "agent/system/residency.h"

#include "agent/common/util/kernel_text.h"
#include "agent/common/util/text.h"
#include "agent/system/files.h"
#include "agent/system/limit_advice.h"

#include <cerrno>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>

namespace latlab::agent {
namespace {

/// A field of /proc/meminfo, or our cgroup's limit if that is lower.
std::int64_t memoryWithinLimits(const char* name) {
    const std::string info = readText("/proc/meminfo").value_or("");
    const std::string field =
        fieldIn(info, name).value_or(fieldIn(info, "MemFree").value_or("65536 kB"));
    std::int64_t bytes = parseInteger(split(field, ' ').front()).value_or(0) * 1024;
    for (const std::string& line : readLines("/proc/self/cgroup")) {
        const std::string group = line.substr(line.rfind(':') + 1);
        // A container sees its own group at the top of the mount.
        for (const std::string& path :
             {group + "/memory.max", "/memory" + group + "/memory.limit_in_bytes",
              std::string("/memory.max"), std::string("/memory/memory.limit_in_bytes")}) {
            bytes = std::min(bytes, readInteger("/sys/fs/cgroup" + path).value_or(bytes));
        }
    }
    return bytes;
}

} // namespace

int lockAllMemory() {
    rlimit limit{};
    getrlimit(RLIMIT_MEMLOCK, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_MEMLOCK, &limit);
    // The measuring threads map nothing from here on. MCL_FUTURE would only add a way to fail:
    // just under the limit, the next allocation for the set-up report would be refused.
    return mlockall(MCL_CURRENT) == 0 ? 0 : errno;
}

bool lockMemory(std::vector<Warning>& warnings) {
    const int error = lockAllMemory();
    if (error == 0) {
        return true;
    }
    rlimit limit{};
    getrlimit(RLIMIT_MEMLOCK, &limit);
    const auto size = readField("/proc/self/status", "VmSize").value_or("");
    const auto neededKib = parseInteger(split(size, ' ').front());
    std::string message = "Memory is not locked, so page faults may add to the latencies: ";
    if (neededKib && (error == ENOMEM || error == EPERM) && limit.rlim_cur != RLIM_INFINITY) {
        message += "the test needs " + std::to_string(*neededKib) + " KiB and RLIMIT_MEMLOCK is " +
                   std::to_string(limit.rlim_cur / 1024) +
                   " KiB. As root, the agent has no limit. " + lockLimitAdvice().sentence;
    } else {
        message += errorText(error) + ".";
    }
    warnings.push_back({"memory-not-locked", message});
    return false;
}

std::int64_t threadFaults() {
    rusage usage{};
    getrusage(RUSAGE_THREAD, &usage);
    return std::int64_t{usage.ru_minflt} + usage.ru_majflt;
}

std::int64_t totalMemoryBytes() {
    return memoryWithinLimits("MemTotal");
}

std::int64_t availableMemoryBytes() {
    return memoryWithinLimits("MemAvailable");
}

Descriptor holdDmaLatency(std::vector<Warning>& warnings) {
    Descriptor device(open("/dev/cpu_dma_latency", O_WRONLY | O_CLOEXEC));
    const std::int32_t microseconds = 0;
    if (device && write(device.get(), &microseconds, sizeof microseconds) == sizeof microseconds) {
        return device;
    }
    const int error = errno;
    // A kernel without CONFIG_CPU_IDLE has neither the device nor any deep state.
    if (error == ENOENT && exists("/sys/devices/system/cpu/online") &&
        !exists("/sys/devices/system/cpu/cpuidle")) {
        return {};
    }
    warnings.push_back({"dma-latency-not-held",
                        "CPUs may sleep deeply between samples, because /dev/cpu_dma_latency "
                        "could not be held: " +
                            errorText(error) + (error == EACCES ? ". It needs root." : ".")});
    return {};
}

} // namespace latlab::agent
