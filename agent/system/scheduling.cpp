#include "agent/system/scheduling.h"

#include "agent/common/util/text.h"
#include "agent/system/files.h"
#include "agent/system/limit_advice.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <linux/capability.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace latlab::agent {
namespace {

/// The kernel's struct sched_attr, which the C library declares only from glibc 2.41.
struct KernelAttributes {
    std::uint32_t size = sizeof(KernelAttributes);
    std::uint32_t policy = 0;
    std::uint64_t flags = 0;
    std::int32_t nice = 0;
    std::uint32_t priority = 0;
    std::uint64_t runtime = 0;
    std::uint64_t deadline = 0;
    std::uint64_t period = 0;
};

using NamedPolicy = std::pair<std::string_view, int>;
constexpr std::array<NamedPolicy, 6> policies{{{"other", SCHED_OTHER},
                                               {"fifo", SCHED_FIFO},
                                               {"rr", SCHED_RR},
                                               {"deadline", SCHED_DEADLINE},
                                               {"batch", SCHED_BATCH},
                                               {"idle", SCHED_IDLE}}};

std::string findEmptyBudget() {
    for (const auto& line : readLines("/proc/self/cgroup")) {
        const auto fields = split(line, ':');
        if (fields.size() < 3 || std::ranges::count(split(fields[1], ','), "cpu") == 0) {
            continue;
        }
        // A container sees its own group at the top of the mount.
        for (const std::string& group : {fields[2], std::string()}) {
            std::string file = "/sys/fs/cgroup/cpu" + group + "/cpu.rt_runtime_us";
            if (const auto budget = readText(file)) {
                return *budget == "0" ? file : "";
            }
        }
    }
    return {};
}

} // namespace

int policyNamed(const std::string& name) {
    const auto* found = std::ranges::find(policies, name, &NamedPolicy::first);
    return found == policies.end() ? SCHED_OTHER : found->second;
}

std::string policyName(int policy) {
    const auto* found = std::ranges::find(policies, policy, &NamedPolicy::second);
    return found == policies.end() ? std::to_string(policy) : std::string(found->first);
}

int applyScheduling(const Scheduling& scheduling, int tid) {
    if (scheduling.policy != SCHED_DEADLINE) {
        sched_param parameters{};
        parameters.sched_priority = scheduling.priority;
        return sched_setscheduler(tid, scheduling.policy, &parameters) == 0 ? 0 : errno;
    }
    KernelAttributes attributes;
    attributes.policy = SCHED_DEADLINE;
    attributes.runtime = static_cast<std::uint64_t>(scheduling.runtimeNs);
    attributes.deadline = attributes.period = static_cast<std::uint64_t>(scheduling.periodNs);
    return syscall(SYS_sched_setattr, tid, &attributes, 0) == 0 ? 0 : errno;
}

int tryScheduling(const Scheduling& scheduling) {
    const int error = applyScheduling(scheduling);
    applyScheduling({});
    return error;
}

void runAheadOfLoads(int tid) {
    setpriority(PRIO_PROCESS, static_cast<id_t>(tid), -20);
}

void armSpinGuard() {
    const rlimit spinMicroseconds{500'000, 1'000'000};
    setrlimit(RLIMIT_RTTIME, &spinMicroseconds);
    const rlimit noCoreFile{0, 0};
    setrlimit(RLIMIT_CORE, &noCoreFile);
}

Scheduling currentScheduling(int tid) {
    sched_param parameters{};
    sched_getparam(tid, &parameters);
    Scheduling scheduling{sched_getscheduler(tid) & ~SCHED_RESET_ON_FORK,
                          parameters.sched_priority};
    KernelAttributes attributes;
    if (scheduling.policy == SCHED_DEADLINE &&
        syscall(SYS_sched_getattr, tid, &attributes, sizeof attributes, 0) == 0) {
        scheduling.runtimeNs = static_cast<std::int64_t>(attributes.runtime);
        scheduling.deadlineNs = static_cast<std::int64_t>(attributes.deadline);
        scheduling.periodNs = static_cast<std::int64_t>(attributes.period);
    }
    return scheduling;
}

bool hasCapability(int capability) {
    const auto mask = readField("/proc/self/status", "CapEff").value_or("0");
    // Root in a user namespace shows every capability, but they have no effect here.
    const bool initialNamespace =
        contains(readText("/proc/self/uid_map").value_or("4294967295"), "4294967295");
    return initialNamespace && (std::stoull(mask, nullptr, 16) >> capability & 1U) != 0;
}

RealTimeRights currentRights() {
    rlimit limit{};
    getrlimit(RLIMIT_RTPRIO, &limit);
    return {hasCapability(CAP_SYS_NICE), limit.rlim_cur, findEmptyBudget()};
}

Failure explainRefusal(const Scheduling& asked, int error, const RealTimeRights& rights) {
    const auto refusal = [&](const std::string& reason, const std::string& fix) {
        return targetFailure(
            "policy-refused",
            "The target refused the " + policyName(asked.policy) + " policy: " + reason + ".", fix);
    };
    const std::string asRoot = "Run the agent as root (--sudo, or Root access in the target's "
                               "settings)";
    const bool deadline = asked.policy == SCHED_DEADLINE;
    if (deadline && error == EBUSY) {
        return refusal("too little deadline bandwidth is left",
                       "Use fewer threads or a shorter runtime.");
    }
    if (error != EPERM) {
        return refusal(errorText(error), "Choose another policy, or other settings for this one.");
    }
    if (deadline) {
        return rights.capability
                   ? refusal("the agent's cpuset does not span a whole scheduling domain",
                             "Run it outside the cpuset or container, or in a cpuset partition.")
                   : refusal("the agent lacks the capability CAP_SYS_NICE", asRoot + ".");
    }
    if (!rights.capability && rights.priorityLimit < static_cast<std::uint64_t>(asked.priority)) {
        return refusal("the agent lacks the capability CAP_SYS_NICE, and its RLIMIT_RTPRIO of " +
                           std::to_string(rights.priorityLimit) + " is below priority " +
                           std::to_string(asked.priority),
                       asRoot + ". " + priorityLimitAdvice().sentence);
    }
    if (!rights.emptyBudgetFile.empty()) {
        return refusal("the agent's cgroup has no real-time budget",
                       "Write a budget such as 800000 to " + rights.emptyBudgetFile +
                           ", or run the agent in the root cgroup.");
    }
    return refusal("capability and RLIMIT_RTPRIO allow it, so the cgroup's real-time budget or a "
                   "security policy forbids it",
                   "On a kernel with CONFIG_RT_GROUP_SCHED, run the agent in the root cgroup.");
}

} // namespace latlab::agent
