// The stall load: holds CPUs for a known time, as a task or through the emulated boards' module.
#include "agent/loads/load_parameters.h"
#include "agent/loads/workers.h"
#include "agent/system/cpus.h"
#include "agent/system/files.h"
#include "agent/system/scheduling.h"
#include "agent/system/threads.h"

#include <sched.h>
#include <sys/prctl.h>
#include <sys/wait.h>

namespace latlab::key {
constexpr Key<std::int64_t> count{"count"};

constexpr Key<Nanoseconds> length{"length"};
} // namespace latlab::key

namespace latlab::agent {
namespace {

using namespace describe;

constexpr int irqThreadPriority = 50;
constexpr const char* moduleSwitch = "/sys/module/slowdev/parameters/stall";

/// A spinning task uses the given priority. A caller of the module is not real-time, like most
/// callers of a bad driver. Otherwise its priority alone would delay the test.
Scheduling stallScheduling(const Settings& settings) {
    const int priority = static_cast<int>(settings.get(key::priority));
    return settings.get(key::kind) == "task" ? Scheduling{SCHED_FIFO, priority > 0 ? priority : 99}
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
    const std::int64_t lengthNs = settings.nsOf(key::length);
    const std::int64_t periodNs = settings.nsOf(key::period);
    std::int64_t left = settings.get(key::count) > 0 ? settings.get(key::count) : INT64_MAX;
    prctl(PR_SET_NAME, "latlab-stall"); // makes it easy to recognize in a trace
    armSpinGuard();
    errno = applyScheduling(stallScheduling(settings));
    if (errno != 0) {
        throw loadError("The target refused the stall's priority");
    }
    while (order.runStartNs == 0) { // a stall before the run would go unmeasured
        sleepNs(nsPerMs);
    }
    const std::int64_t firstNs =
        std::max(switchedOnNs, order.runStartNs.load()) + settings.nsOf(key::delay);
    for (std::int64_t dueNs = firstNs; left > 0; --left) {
        sleepUntilNs(dueNs);
        stallOnce(settings.get(key::kind), lengthNs);
        gauge.add(1);
        dueNs = std::max(dueNs + periodNs, nowNs() + lengthNs); // leave a pause even when late
    }
    sleepNs(lengthNs); // so that exiting is not part of the stall
    applyScheduling({});
}

/// The module's interrupt has a thread under PREEMPT_RT, and with threadirqs. That thread gets its
/// usual priority back when the job is destroyed.
void prioritiseHandler(int priority, LoadJob& job) {
    job.effective.set(key::priority, 0);
    for (const ThreadFacts& thread : allThreads()) {
        if (thread.kernel && thread.name.starts_with("irq/") && thread.name.ends_with("-slowdev") &&
            applyScheduling({SCHED_FIFO, priority}, thread.tid) == 0) {
            job.effective.set(key::priority, priority);
            job.undo = {nullptr, [tid = thread.tid](void* /*nothing*/) {
                            applyScheduling({SCHED_FIFO, irqThreadPriority}, tid);
                        }};
        }
    }
}

LoadJob prepareStall(const LoadOrder& order) {
    const Settings& settings = order.settings;
    const Scheduling scheduling = stallScheduling(settings);
    if (settings.get(key::kind) != "task" && access(systemPath(moduleSwitch).c_str(), W_OK) != 0) {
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
        gauge.complete = status == 0 && gauge.error[0] == 0;
    }};
    if (const auto asked = static_cast<int>(settings.get(key::priority));
        settings.get(key::kind) == "handler") {
        prioritiseHandler(asked > 0 ? asked : irqThreadPriority, job);
    }
    job.unitsPerCount = 1 / static_cast<double>(order.cpus.size());
    job.burstNs = settings.nsOf(key::length);
    job.effective.set(key::cpus, formatCpuList(order.cpus));
    if (settings.get(key::count) != 1) {
        job.realTimeFraction = static_cast<double>(settings.nsOf(key::length)) /
                               static_cast<double>(settings.nsOf(key::period));
    }
    return job;
}

void checkStall(const Settings& settings) {
    if (settings.get(key::count) != 1 &&
        settings.get(key::length) * 2 > settings.get(key::period)) {
        throw settingFailure("A stall may take at most half of its period.",
                             "Shorten the length or lengthen the period.");
    }
}

LoadDescription describeStallLoad() {
    return {
        {"stall",
         "Stall",
         "Holds CPUs for a known time, to calibrate and to teach. A test sees a stall only if it "
         "falls within a sample. It needs permission to use real-time priorities.",
         {cpuList("the measured CPUs", "The CPUs to hold, such as 0,2-3."),
          span(key::length, "Length", 5ms, 10us, 100ms, "How long a stall lasts."),
          span(key::period, "Period", 1s, 1ms, 24h, "The time from one stall to the next."),
          unset("no limit",
                number(key::count, "Count", 0, 0, 1'000'000'000, "How many stalls there are.")),
          span(key::delay, "Delay", 500ms, 0ns, 24h, "The time before the first stall."),
          choice(key::kind, "Kind", {"task", "kernel-section", "irqs-off", "handler"},
                 "task spins with interrupts on. The others need a practice board's kernel module: "
                 "a section with preemption off, one with interrupts off, or a slow interrupt "
                 "handler."),
          unset("99, or 50 for a handler", number(key::priority, "Priority", 0, 0, 99,
                                                  "The priority of the task, or of the handler's "
                                                  "thread if the handler is threaded."))},
         checkStall},
        "stalls/s",
        {.holdsMeasuredCpus = true}};
}

const RegisteredLoad stallLoad(90, describeStallLoad(), prepareStall);

} // namespace
} // namespace latlab::agent
