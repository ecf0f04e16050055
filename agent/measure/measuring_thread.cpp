#include "agent/measure/measuring_thread.h"

#include "agent/common/util/text.h"
#include "agent/system/clock.h"
#include "agent/system/cpus.h"
#include "agent/system/residency.h"

#include <sys/prctl.h>

namespace latlab::agent {
namespace {

/// The default of 8 MiB would use up a non-root user's memory-lock limit on the first thread.
constexpr std::size_t stackBytes = std::size_t{128} << 10U;

} // namespace

MeasuringThread::MeasuringThread(const Task& task, const SharedCounters& counters)
    : m_task(task), m_counters(counters) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stackBytes);
    const auto entry = [](void* self) -> void* {
        static_cast<MeasuringThread*>(self)->live();
        return nullptr;
    };
    const int error = pthread_create(&m_thread, &attributes, entry, this);
    pthread_attr_destroy(&attributes);
    if (error != 0) {
        throw targetFailure("no-thread",
                            "The target cannot start a measuring thread: " + errorText(error) + ".",
                            "Use fewer threads.");
    }
    m_ready.await();
}

void MeasuringThread::release() {
    m_released.post();
}

void MeasuringThread::join() const {
    pthread_join(m_thread, nullptr);
}

void MeasuringThread::takePlace(const ThreadPlan& plan) {
    moveTo(plan.cpus);
    int error = applyScheduling(plan.scheduling);
    if (error == EPERM && plan.scheduling.policy == SCHED_DEADLINE) {
        // A deadline thread must be free to run on every CPU of its scheduling domain.
        setAffinity(usableCpus());
        error = applyScheduling(plan.scheduling);
        if (error != 0) {
            setAffinity(plan.cpus);
        }
    }
    m_granted.policyError = error;
    m_granted.scheduling = currentScheduling();
    m_granted.cpus = affinity();
    m_granted.timerSlackNs = prctl(PR_GET_TIMERSLACK);
}

void MeasuringThread::live() {
    prctl(PR_SET_NAME, m_task.name);
    Loop loop;
    try {
        if (m_task.plan) {
            takePlace(*m_task.plan);
        }
        loop = m_task.prepare();
    } catch (const Failure& failure) {
        m_granted.failure = failure;
    }
    m_ready.post();
    m_released.await(); // waits forever after a failure
    SharedCounters::Control& control = m_counters.control();
    control.started.await();
    if (!m_task.plan) { // a measuring task instead sleeps until its first sample is due
        sleepUntilNs(control.startNs);
    }
    const std::int64_t faultsBefore = threadFaults();
    loop(m_counters);
    if (m_task.plan) {
        control.pageFaults += threadFaults() - faultsBefore;
        control.tasksMoved += affinity() != m_granted.cpus ? 1 : 0;
        ++control.tasksEnded;
    }
}

} // namespace latlab::agent
