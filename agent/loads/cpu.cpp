// The cpu load: processes that compute for a fraction of the time.
#include "agent/loads/load_parameters.h"
#include "agent/loads/workers.h"

namespace latlab::agent {
namespace {

using namespace describe;

LoadJob prepareCpu(const LoadOrder& order) {
    LoadJob job = workersJob(order, [&order](Gauge& gauge) {
        volatile std::uint32_t state = 1; // volatile, or the compiler would drop the work
        std::int64_t countedNs = 0;
        std::int64_t countAtNs = 0;
        for (Duty duty(order); duty.pace();) {
            for (int i = 0; i < 20'000; ++i) {
                state = state * 1'664'525U + 1'013'904'223U;
            }
            if (nowNs() > countAtNs) { // seldom, since this load should stay out of the kernel
                countAtNs = nowNs() + 10 * nsPerMs;
                const std::int64_t usedNs = nowNs(CLOCK_THREAD_CPUTIME_ID);
                gauge.add(usedNs - std::exchange(countedNs, usedNs));
            }
        }
    });
    job.unitsPerCount = percentPerCpuNs;
    return job;
}

LoadDescription describeCpuLoad() {
    return {{"cpu",
             "CPU",
             "Keeps CPUs busy with arithmetic at normal priority. It often lowers latency, because "
             "a busy CPU never has to wake from sleep.",
             {loadCpus(), workerCount(), busyPercent()}},
            "% CPU"};
}

const RegisteredLoad cpuLoad(10, describeCpuLoad(), prepareCpu);

} // namespace
} // namespace latlab::agent
