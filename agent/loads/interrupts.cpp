// The interrupts load: a storm of timers. Each sleep is one timer interrupt on the worker's CPU.
#include "agent/loads/load_parameters.h"
#include "agent/loads/workers.h"

#include <sys/prctl.h>

namespace latlab::agent {
namespace {

using namespace describe;

LoadJob prepareInterrupts(const LoadOrder& order) {
    const std::int64_t rate = order.settings.get(key::rate);
    LoadJob job = workersJob(order, [gapNs = nsPerSecond / rate](Gauge& gauge) {
        prctl(PR_SET_TIMERSLACK, 1); // or the kernel would serve several timers with one interrupt
        // Each worker has its own phase, so that two on one CPU do not share their interrupts.
        for (const std::int64_t originNs = nowNs();; gauge.add(1)) {
            sleepUntilNs(originNs + ((nowNs() - originNs) / gapNs + 1) * gapNs);
        }
    });
    job.wantedRate = static_cast<double>(rate * numberOfWorkers(order));
    return job;
}

LoadDescription describeInterruptsLoad() {
    return {{"interrupts",
             "Interrupts",
             "Causes a high rate of timer interrupts, from processes that sleep very briefly.",
             {loadCpus(), workerCount(),
              tried({"2000", "50000"}, number(key::rate, "Per second", 20'000, 1, 200'000,
                                              "The timers that each worker sets in a second."))}},
            "IRQ/s"};
}

const RegisteredLoad interruptsLoad(80, describeInterruptsLoad(), prepareInterrupts);

} // namespace
} // namespace latlab::agent
