// The stall load: holds CPUs for a known time, as a task or through the emulated boards' module.
#include "agent/load/crew.h"
#include "agent/system/cpus.h"
#include "agent/system/files.h"
#include "agent/system/scheduling.h"
#include "agent/system/threads.h"

#include <sched.h>
#include <sys/prctl.h>
#include <sys/wait.h>

namespace latlab::agent {
namespace {

constexpr int irqThreadPriority = 50;
constexpr const char* moduleSwitch = "/sys/module/slowdev/parameters/stall";

/// A task spins at its priority. Whatever calls the module is ordinary, as most callers of a bad
/// driver are, or it would hold the test up by its priority alone.
Scheduling stallScheduling(const Settings& settings) {
    const int priority = static_cast<int>(settings.number("priority"));
    return settings.text("kind") == "task" ? Scheduling{SCHED_FIFO, priority > 0 ? priority : 99}
                                           : Scheduling{};
}

void stallOnce(const std::string& kind, std::int64_t lengthNs) {
    if (kind == "task") {
        for (const std::int64_t beganNs = nowNs(); nowNs() - beganNs < lengthNs;) {
        }
    } else if (writeText(moduleSwitch, kind + ' ' + std::to_string(lengthNs)) != 0) {
        throw loadError("The kernel module refused the stall");
    }
}

void stallRepeatedly(const LoadOrder& order, std::int64_t switchedOnNs, Gauge& gauge) {
    const Settings& settings = order.settings;
    const std::int64_t lengthNs = settings.nsOf("length");
    const std::int64_t periodNs = settings.nsOf("period");
    std::int64_t left = settings.number("count") > 0 ? settings.number("count") : INT64_MAX;
    prctl(PR_SET_NAME, "latlab-stall"); // for whoever finds it in a trace
    armSpinGuard();
    errno = applyScheduling(stallScheduling(settings));
    if (errno != 0) {
        throw loadError("The target refused the stall's priority");
    }
    while (order.runStartNs == 0) { // a stall before the run would go unmeasured
        sleepNs(nsPerMs);
    }
    const std::int64_t firstNs =
        std::max(switchedOnNs, order.runStartNs.load()) + settings.nsOf("delay");
    for (std::int64_t dueNs = firstNs; left > 0; --left) {
        sleepUntilNs(dueNs);
        stallOnce(settings.text("kind"), lengthNs);
        gauge.add(1);
        dueNs = std::max(dueNs + periodNs, nowNs() + lengthNs); // a late one still leaves a pause
    }
    sleepNs(lengthNs); // so that exiting is not part of the stall
    applyScheduling({});
}

/// The module's interrupt has a thread under PREEMPT_RT, and with threadirqs. It has the usual
/// priority again once the job is gone.
void prioritiseHandler(int priority, LoadJob& job) {
    job.inForce.values["priority"] = 0;
    for (const ThreadFacts& thread : allThreads()) {
        if (thread.kernel && thread.name.starts_with("irq/") && thread.name.ends_with("-slowdev") &&
            applyScheduling({SCHED_FIFO, priority}, thread.tid) == 0) {
            job.inForce.values["priority"] = priority;
            job.undo = {nullptr, [tid = thread.tid](void* /*nothing*/) {
                            applyScheduling({SCHED_FIFO, irqThreadPriority}, tid);
                        }};
        }
    }
}

} // namespace

LoadJob prepareStall(const LoadOrder& order) {
    const Settings& settings = order.settings;
    const Scheduling scheduling = stallScheduling(settings);
    if (settings.text("kind") != "task" && access(systemPath(moduleSwitch).c_str(), W_OK) != 0) {
        throw targetFailure(
            "no-module", "This kind of stall needs the slowdev module, which the target lacks.",
            "Only practice boards have it, and only if gcc and make were there when they were "
            "prepared.");
    }
    if (const int error = tryScheduling(scheduling); error != 0) {
        Failure refusal = explainRefusal(scheduling, error, currentRights());
        refusal.message = "A stall needs priority " + std::to_string(scheduling.priority) + ". " +
                          refusal.message;
        throw Failure(refusal);
    }
    LoadJob job{[&order](Gauge& gauge) {
        const std::int64_t switchedOnNs = nowNs();
        for (const int cpu : order.cpus) {
            forkMember(gauge, [&] {
                moveTo({cpu});
                stallRepeatedly(order, switchedOnNs, gauge);
            });
        }
        int status = 0;
        while (status == 0 && wait(&status) > 0) {
        }
        gauge.complete = status == 0 && gauge.complaint[0] == 0;
    }};
    if (const auto asked = static_cast<int>(settings.number("priority"));
        settings.text("kind") == "handler") {
        prioritiseHandler(asked > 0 ? asked : irqThreadPriority, job);
    }
    job.unitsPerCount = 1 / static_cast<double>(order.cpus.size());
    job.burstNs = settings.nsOf("length");
    job.inForce.values["cpus"] = formatCpuList(order.cpus);
    if (settings.number("count") != 1) {
        job.realTimeShare = static_cast<double>(settings.nsOf("length")) /
                            static_cast<double>(settings.nsOf("period"));
    }
    return job;
}

} // namespace latlab::agent
