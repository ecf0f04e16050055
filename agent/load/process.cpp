// The process load: processes and threads that end as soon as they begin.
#include "agent/load/crew.h"

#include <pthread.h>

namespace latlab::agent {
namespace {

void passThroughThread() {
    pthread_t thread{};
    errno = pthread_create(
        &thread, nullptr, [](void* nothing) { return nothing; }, nullptr);
    if (errno != 0) {
        throw loadError("The target cannot start a thread");
    }
    pthread_join(thread, nullptr);
}

} // namespace

LoadJob prepareProcess(const LoadOrder& order) {
    return crewJob(order, [&order](Gauge& gauge) {
        const std::string& kind = order.settings.text("kind");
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

} // namespace latlab::agent
