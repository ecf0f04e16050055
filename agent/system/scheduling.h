// Sets and reads back a thread's scheduling, and explains the kernel's refusals.
#pragma once

#include "agent/common/util/failure.h"

#include <cstdint>
#include <string>

namespace latlab::agent {

struct Scheduling {
    int policy = 0; ///< A SCHED_ constant.
    int priority = 0;
    std::int64_t runtimeNs = 0; ///< For SCHED_DEADLINE, as is the period.
    std::int64_t periodNs = 0;
    std::int64_t deadlineNs = 0; ///< It is only read back. The agent sets it to the period.
};

int policyNamed(const std::string& name);
std::string policyName(int policy);

/// Returns zero or an errno value. Thread zero is the calling one.
int applyScheduling(const Scheduling& scheduling, int tid = 0);
/// The same, but only for a moment. The caller must be a normal (non-real-time) thread.
int tryScheduling(const Scheduling& scheduling);
Scheduling currentScheduling(int tid = 0);
/// Gives a normal thread the lowest nice value, if it may have it.
void runAheadOfLoads(int tid = 0);

/// Has the kernel end a process with SIGXCPU if a real-time thread of it runs for half a second
/// without sleeping. This works even when the thread starves the supervisor.
void armSpinGuard();

/// For a CAP_ constant, held in the initial user namespace.
bool hasCapability(int capability);

/// What decides whether a thread may be real-time.
struct RealTimeRights {
    bool capability = false; ///< CAP_SYS_NICE, held where the scheduler honours it.
    std::uint64_t priorityLimit = 0;
    std::string emptyBudgetFile; ///< Our cgroup's cpu.rt_runtime_us, if it is zero.
};

RealTimeRights currentRights();

/// Gives the reason for an error from applyScheduling, and the fix.
Failure explainRefusal(const Scheduling& asked, int error, const RealTimeRights& rights);

} // namespace latlab::agent
