// The process load: processes and threads that end as soon as they begin.
#include "agent/loads/load_parameters.h"
#include "agent/loads/workers.h"

#include <pthread.h>

namespace latlab::agent {
namespace {

using namespace describe;

void passThroughThread() {
    pthread_t thread{};
    errno = pthread_create(
        &thread, nullptr, [](void* nothing) { return nothing; }, nullptr);
    if (errno != 0) {
        throw loadError("The target cannot start a thread");
    }
    pthread_join(thread, nullptr);
}

LoadJob prepareProcess(const LoadOrder& order) {
    return workersJob(order, [&order](Gauge& gauge) {
        const std::string& kind = order.settings.get(key::kind);
        for (Duty duty(order); duty.pace();) {
            if (kind != "threads") {
                passThroughProcess();
                gauge.add(1);
            }
            if (kind != "processes") {
                passThroughThread();
                gauge.add(1);
            }
        }
    });
}

LoadDescription describeProcessLoad() {
    return {
        {"process",
         "Process",
         "Creates processes and threads that end at once.",
         {loadCpus(), workerCount(), busyPercent(),
          tried({"processes", "threads"},
                choice(key::kind, "Kind", {"both", "processes", "threads"}, "What to create."))}},
        "tasks/s"};
}

const RegisteredLoad processLoad(30, describeProcessLoad(), prepareProcess);

} // namespace
} // namespace latlab::agent
