// Follows one thread through the kernel's events, and cuts its time into stints.
#pragma once

#include "agent/jobs/stint.h"
#include <deque>
#include <optional>

namespace latlab::agent {

/// A timer that a followed thread has set. The times are on the monotonic clock, but for one.
struct OwnTimer {
    std::int64_t id = 0;
    int owner = 0;
    std::int64_t setNs = 0;
    std::int64_t ownDueNs = 0; ///< On its own clock.
    std::int64_t dueNs = 0;    ///< Known once it has fired.
    bool outlivesCall =
        false; ///< Such as a timerfd, and unlike a timeout or a timer of the kernel.
};

/// A time range in which a thread did not simply run, for the trace of a job.
struct StateSpan {
    JobTrace::Span::Kind kind;
    int task;
    std::int64_t startNs;
    std::int64_t endNs;
    Wait wait;
};

/// What the threads of a program share.
struct Surroundings {
    struct Cpu {
        CpuHistory history;
        std::optional<OwnTimer> firing; ///< The timer whose function runs now.
    };

    std::vector<Cpu> cpus;
    std::deque<StateSpan> states;
    std::deque<JobTrace::Wake> wakes;
    std::deque<JobTrace::Release> releases;

    /// Forgets the oldest of the last three.
    void trim();
};

class StintCutter {
public:
    /// The thread is running on this CPU.
    StintCutter(Surroundings& around, int tid, int cpu, std::int64_t atNs);

    /// Returns the stint that this call ends.
    std::optional<Stint> enterCall(std::int64_t atNs, const Wait& wait);
    void leaveCall();
    void switchOut(std::int64_t atNs, bool isReady, int priority);
    void switchIn(std::int64_t atNs, int cpu, int priority);
    /// The event's CPU is that of the waker.
    void wake(const KernelEvent& event, int cpu);
    /// Completes the timer with what the call in which it is set says about it.
    void setTimer(OwnTimer& timer);
    void timerFired(const OwnTimer& timer, const KernelEvent& event, int cpu);
    void beginFault(std::int64_t atNs, std::uint64_t instruction, std::uint64_t address);
    void endFault(std::int64_t atNs);

    /// The stint so far. If the thread sleeps in its wait, it counts as released now.
    [[nodiscard]] std::optional<Stint> unfinished(std::int64_t atNs) const;
    /// Whether it sleeps in a call in which it may wait for work.
    [[nodiscard]] bool isWaiting() const {
        return m_isInWait && m_state == State::Asleep && !m_isDue;
    }
    [[nodiscard]] const Wait& call() const { return m_call; }
    [[nodiscard]] int priority() const { return m_stint.priority; }
    /// When it last entered a wait or was released, or else when it was first seen.
    [[nodiscard]] std::int64_t busySinceNs() const {
        return std::max(m_stint.enteredNs, m_stint.releasedNs);
    }

private:
    enum class State { Running, Ready, Asleep };
    struct Waking {
        Occupant waker;
        std::int64_t beganNs; ///< The start of the interrupt, if it was one.
        int cpu;
        bool inInterrupt;
        std::optional<OwnTimer> timer;
    };
    struct Fault {
        Share share;
        std::int64_t beganNs;
        std::int64_t cpuBeforeNs;
    };

    /// Counts the time until now by the thread's state.
    void advance(std::int64_t atNs);
    void countWaiting(const Occupant& occupant, std::int64_t ns, JobPart::Way way);
    void endSleep(std::int64_t atNs, const Waking& waking);
    [[nodiscard]] bool pollsTimers() const;
    void releaseBy(const OwnTimer& timer);
    void noteState(JobTrace::Span::Kind kind, std::int64_t fromNs, std::int64_t toNs);

    Surroundings* m_around;
    int m_tid;
    Stint m_stint;
    State m_state = State::Running;
    std::int64_t m_sinceNs;
    Wait m_call;
    bool m_isInWait = false;
    bool m_isDue = false; ///< Its timer has released it, and it has not left the call yet.
    std::int64_t m_restartedTimer = 0;
    std::optional<OwnTimer>
        m_fired; ///< The earliest that outlives its call, and has not released it yet.
    std::optional<OwnTimer> m_timeout; ///< Of this call, once it has fired.
    std::optional<Waking> m_earlyWake;
    std::optional<Fault> m_fault;
    std::array<std::uint64_t, 8> m_barriers{}; ///< The latest first.
};

} // namespace latlab::agent
