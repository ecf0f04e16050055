// One task's thread. It sets itself up, reports what the kernel granted, and waits for the start.
#pragma once

#include "agent/measure/semaphore.h"
#include "agent/measure/test_plan.h"

#include <optional>
#include <pthread.h>

namespace latlab::agent {

class MeasuringThread {
public:
    /// What was read back from the kernel.
    struct Granted {
        Scheduling scheduling;
        CpuList cpus;
        std::int64_t timerSlackNs = 0;
        int policyError = 0; ///< Why the policy was refused, as an errno value.
        std::optional<Failure> failure;
    };

    /// Returns once the thread is set up. The thread lives until the process ends or its loop does.
    MeasuringThread(const Task& task, const SharedCounters& counters);
    MeasuringThread(const MeasuringThread&) = delete;
    MeasuringThread& operator=(const MeasuringThread&) = delete;

    [[nodiscard]] const Granted& granted() const { return m_granted; }
    /// Lets the thread go on to wait for the start. Call it once the process is set up.
    void release();
    void join() const;

private:
    void takePlace(const ThreadPlan& plan);
    void live();

    const Task& m_task;
    const SharedCounters& m_counters;
    Granted m_granted;
    Semaphore m_ready;
    Semaphore m_released;
    pthread_t m_thread{};
};

} // namespace latlab::agent
