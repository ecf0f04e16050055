// The interrupts load: a storm of timers. Each sleep is one timer interrupt on the worker's CPU.
#include "agent/load/crew.h"

#include <sys/prctl.h>

namespace latlab::agent {

LoadJob prepareInterrupts(const LoadOrder& order) {
    const std::int64_t rate = order.settings.number("rate");
    LoadJob job = crewJob(order, [gapNs = nsPerSecond / rate](Gauge& gauge) {
        prctl(PR_SET_TIMERSLACK, 1); // or the kernel would serve several with one interrupt
        // Each worker has its own phase, so that two on one CPU do not share their interrupts.
        for (const std::int64_t originNs = nowNs();; gauge.add(1)) {
            sleepUntilNs(originNs + ((nowNs() - originNs) / gapNs + 1) * gapNs);
        }
    });
    job.wantedRate = static_cast<double>(rate * crewSize(order));
    return job;
}

} // namespace latlab::agent
