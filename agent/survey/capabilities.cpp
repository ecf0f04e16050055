#include "agent/survey/capabilities.h"

#include "agent/common/util/text.h"
#include "agent/system/clock.h"
#include "agent/system/files.h"
#include "agent/system/limit_advice.h"
#include "agent/system/scheduling.h"

#include <algorithm>
#include <linux/capability.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>

namespace latlab::agent {

void timeTheClock(Facts& facts) {
    // The best of several batches, so that an interruption is not blamed on the clock. A clock
    // that only ticks needs many more batches before it moves at all.
    constexpr int reads = 50;
    std::int64_t stepNs = INT64_MAX;
    std::int64_t batchNs = INT64_MAX;
    for (int batch = 0; batch < 8 || (stepNs == INT64_MAX && batch < 100'000); ++batch) {
        const std::int64_t firstNs = nowNs();
        std::int64_t lastNs = firstNs;
        for (int i = 0; i < reads; ++i) {
            const std::int64_t ns = nowNs();
            stepNs = ns > lastNs ? std::min(stepNs, ns - lastNs) : stepNs;
            lastNs = ns;
        }
        batchNs = std::min(batchNs, lastNs - firstNs);
    }
    if (stepNs != INT64_MAX) {
        facts["clock_step_ns"] = std::to_string(stepNs);
    }
    if (batchNs > 0) {
        facts["clock_read_ns"] = std::to_string(batchNs / reads);
    }
}

void tryRealTimePriority(int priority, Facts& facts) {
    facts["timer_slack_ns"] = std::to_string(prctl(PR_GET_TIMERSLACK));
    const Scheduling asked{SCHED_FIFO, priority};
    const RealTimeRights rights = currentRights();
    const int error = applyScheduling(asked);
    const bool granted = error == 0 && currentScheduling().priority == priority;
    applyScheduling({});
    facts["fifo"] = granted ? "granted" : "refused";
    facts["fifo_priority"] = std::to_string(priority);
    facts["cap_sys_nice"] = rights.capability ? "1" : "0";
    facts["rtprio_limit"] = std::to_string(std::min<std::uint64_t>(rights.priorityLimit, 99));
    if (!granted) {
        const Failure refusal = explainRefusal(asked, error, rights);
        facts["fifo_refusal"] = refusal.message;
        facts["fifo_fix"] = refusal.fix;
        facts["fifo_empty_budget"] = rights.emptyBudgetFile;
        facts["rtprio_command"] = priorityLimitAdvice().command;
    }
}

void tryLockingMemory(Facts& facts) {
    rlimit limit{};
    getrlimit(RLIMIT_MEMLOCK, &limit);
    facts["memlock_limit_kib"] =
        limit.rlim_cur == RLIM_INFINITY ? "unlimited" : std::to_string(limit.rlim_cur / 1024);
    facts["cap_ipc_lock"] = hasCapability(CAP_IPC_LOCK) ? "1" : "0";
    const auto size = readField("/proc/self/status", "VmSize").value_or("");
    facts["mlockall_needs_kib"] = split(size, ' ').front();
    facts["mlockall"] = mlockall(MCL_CURRENT) == 0 ? "granted" : errorText(errno);
    munlockall();
    const LimitAdvice advice = lockLimitAdvice();
    facts["memlock_fix"] = advice.sentence;
    facts["memlock_command"] = advice.command;
}

} // namespace latlab::agent
