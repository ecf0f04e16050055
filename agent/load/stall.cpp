// The stall load: holds CPUs at the top real-time priority for a known time.
#include "agent/load/crew.h"
#include "agent/system/cpus.h"
#include "agent/system/scheduling.h"

#include <sched.h>
#include <sys/wait.h>

namespace latlab::agent {
namespace {

constexpr Scheduling topPriority{SCHED_FIFO, 99};

void stallRepeatedly(const Settings& settings, std::int64_t firstNs, Gauge& gauge) {
    const std::int64_t lengthNs = settings.nsOf("length");
    const std::int64_t periodNs = settings.nsOf("period");
    std::int64_t left = settings.number("count") > 0 ? settings.number("count") : INT64_MAX;
    armSpinGuard();
    errno = applyScheduling(topPriority);
    if (errno != 0) {
        throw loadError("The target refused priority 99");
    }
    for (std::int64_t dueNs = firstNs; left > 0; --left) {
        sleepUntilNs(dueNs);
        const std::int64_t beganNs = nowNs();
        while (nowNs() - beganNs < lengthNs) {
        }
        gauge.add(1);
        dueNs = std::max(dueNs + periodNs, nowNs() + lengthNs); // a late one still leaves a pause
    }
    applyScheduling({}); // so that exiting is not part of the stall
}

} // namespace

LoadJob prepareStall(const LoadOrder& order) {
    const Settings& settings = order.settings;
    if (const int error = tryScheduling(topPriority); error != 0) {
        Failure refusal = explainRefusal(topPriority, error, currentRights());
        refusal.message = "A stall needs priority 99. " + refusal.message;
        throw Failure(refusal);
    }
    LoadJob job{[&order](Gauge& gauge) {
        const std::int64_t firstNs = nowNs() + order.settings.nsOf("delay");
        for (const int cpu : order.cpus) {
            forkMember(gauge, [&] {
                moveTo({cpu});
                stallRepeatedly(order.settings, firstNs, gauge);
            });
        }
        int status = 0;
        while (status == 0 && wait(&status) > 0) {
        }
        gauge.complete = status == 0 && gauge.complaint[0] == 0;
    }};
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
