#include "agent/jobs/stint_cutter.h"

#include <utility>

namespace latlab::agent {
namespace {

using SpanKind = JobTrace::Span::Kind;

/// Up to this long, a lower-priority task or the timer's interrupt is just finishing its step.
constexpr std::int64_t longestWakingNs = 50'000;

/// The tick has little to do. If it takes this long, a hypervisor or firmware had the CPU.
bool isStall(const Occupant& occupant, std::int64_t ns) {
    return ns > 250'000 && occupant.isRoutineIrq();
}

} // namespace

void Surroundings::trim() {
    const auto keepNewest = [](auto& items) {
        constexpr std::ptrdiff_t kept = 16'384;
        items.erase(items.begin(), items.end() - std::min(std::ssize(items), kept));
    };
    keepNewest(states);
    keepNewest(wakes);
    keepNewest(releases);
}

StintCutter::StintCutter(Surroundings& around, int tid, int cpu, std::int64_t atNs)
    : m_around(&around), m_tid(tid), m_sinceNs(atNs) {
    const Occupant& running = around.cpus[cpu].history.task();
    m_stint.enteredNs = m_stint.releasedNs = atNs;
    m_stint.cpu = cpu;
    m_stint.priority = running.task == tid ? running.priority : 120;
}

void StintCutter::noteState(SpanKind kind, std::int64_t fromNs, std::int64_t toNs) {
    if (toNs > fromNs) {
        m_around->states.push_back({kind, m_tid, fromNs, toNs, m_call});
    }
}

/// While the thread is released, and not on a CPU.
void StintCutter::countWaiting(const Occupant& occupant, std::int64_t ns, JobPart::Way way) {
    const bool isTask = occupant.kind == SpanKind::Task;
    const bool isOnTheWay = way == JobPart::Way::LateTimer || occupant.isRoutineIrq() ||
                            (isTask && occupant.priority > m_stint.priority);
    if (occupant.isIdle() || occupant.task == m_tid || isStall(occupant, ns) ||
        (isOnTheWay && ns <= longestWakingNs)) {
        addShare(m_stint.shares, {.state = JobState::Waking, .ns = ns});
    } else {
        addShare(m_stint.shares, {.state = JobState::Preempted,
                                  .way = isTask ? way : JobPart::Way::Interrupt,
                                  .other = occupant,
                                  .ns = ns});
    }
}

void StintCutter::advance(std::int64_t atNs) {
    const std::int64_t fromNs = std::exchange(m_sinceNs, std::max(atNs, m_sinceNs));
    const CpuHistory& history = m_around->cpus[m_stint.cpu].history;
    if (m_state == State::Running) {
        std::int64_t runningNs = m_sinceNs - fromNs;
        history.walk(fromNs, m_sinceNs,
                     [&](const Occupant& other, std::int64_t startNs, std::int64_t endNs) {
                         if (other.kind != SpanKind::Task) {
                             addShare(m_stint.shares,
                                      isStall(other, endNs - startNs)
                                          ? Share{.state = JobState::Waking, .ns = endNs - startNs}
                                          : Share{JobState::Preempted, JobPart::Way::Interrupt,
                                                  other, nullptr, 0, 0, endNs - startNs});
                             runningNs -= endNs - startNs;
                         }
                     });
        addShare(m_stint.shares, {.ns = runningNs});
        m_stint.cpuNs += runningNs;
    } else if (m_state == State::Ready) {
        const std::int64_t knownNs =
            history.walk(fromNs, m_sinceNs,
                         [this](const Occupant& other, std::int64_t startNs, std::int64_t endNs) {
                             countWaiting(other, endNs - startNs, JobPart::Way::Plain);
                         });
        if (knownNs > fromNs) {
            addShare(m_stint.shares, {.state = JobState::Preempted, .ns = knownNs - fromNs});
        }
    }
}

std::optional<Stint> StintCutter::enterCall(std::int64_t atNs, const Wait& wait) {
    m_call = wait;
    // A barrier's round can have the value of a contended mutex, but a mutex never has another.
    const bool isKnownBarrier =
        wait.lock != JobPart::Way::Plain && std::ranges::count(m_barriers, wait.key) > 0;
    if (wait.lock == JobPart::Way::Barrier && !isKnownBarrier) {
        std::shift_right(m_barriers.begin(), m_barriers.end(), 1);
        m_barriers[0] = wait.key;
    } else if (wait.lock == JobPart::Way::NoInheritance && wait.isMutex && isKnownBarrier) {
        m_call.lock = JobPart::Way::Barrier;
        m_call.isMutex = false;
    }
    m_fault.reset(); // one that ended with a signal has no event for its end
    m_earlyWake.reset();
    // Other policies yield in the middle of their work.
    m_isInWait = wait.call != nullptr && wait.call->mayWaitForWork() &&
                 (!wait.is(SystemCall::Kind::Yield) || m_stint.priority < 0);
    if (!m_isInWait) {
        return std::nullopt;
    }
    advance(atNs);
    m_isDue = false;
    m_restartedTimer = 0;
    Stint ended = std::exchange(m_stint, {.wait = m_call,
                                          .enteredNs = atNs,
                                          .releasedNs = atNs,
                                          .cpu = m_stint.cpu,
                                          .priority = m_stint.priority});
    m_stint.shares.reserve(4);
    ended.next = m_call;
    ended.endNs = atNs;
    return ended;
}

void StintCutter::releaseBy(const OwnTimer& timer) {
    const bool isTimeout = timer.setNs >= m_stint.enteredNs;
    m_stint.wasReleased = m_isDue = true;
    m_stint.releasedNs = timer.dueNs;
    m_stint.releasedBy =
        isTimeout && m_call.isRelative ? ReleasedBy::RelativeTimer : ReleasedBy::Timer;
    m_stint.dueNs = timer.ownDueNs;
    m_stint.askedNs = timer.dueNs - timer.setNs;
}

/// These end at once if a timer of the thread's has fired.
bool StintCutter::pollsTimers() const {
    using Kind = SystemCall::Kind;
    return m_call.is(Kind::Poll) || m_call.is(Kind::Epoll) || m_call.is(Kind::Signal);
}

void StintCutter::leaveCall() {
    std::optional<OwnTimer> overdue = std::exchange(m_timeout, std::nullopt);
    // Reading a timerfd restarts it.
    if (m_isInWait && m_fired && (pollsTimers() || m_restartedTimer == m_fired->id)) {
        overdue = std::exchange(m_fired, std::nullopt);
    }
    if (overdue && !m_stint.wasReleased) { // it has ended the call without a sleep
        releaseBy(*overdue);
        m_stint.releasedNs = std::min(m_stint.releasedNs, m_stint.enteredNs);
    }
    m_call = {};
    m_isInWait = false;
    m_fault.reset();
}

void StintCutter::switchOut(std::int64_t atNs, bool isReady, int priority) {
    advance(atNs);
    m_stint.priority = priority;
    // A deadline thread that yields stays runnable until its budget is refilled.
    const bool yields = m_isInWait && !m_isDue && m_call.is(SystemCall::Kind::Yield);
    m_state = isReady && !yields ? State::Ready : State::Asleep;
}

void StintCutter::switchIn(std::int64_t atNs, int cpu, int priority) {
    if (m_state == State::Asleep) { // another CPU woke it while it was still going to sleep
        const std::int64_t wokenNs = m_earlyWake ? m_sinceNs : atNs;
        endSleep(wokenNs, m_earlyWake.value_or(Waking{{}, wokenNs, cpu, false, {}}));
    }
    m_earlyWake.reset();
    m_stint.cpu = cpu;
    m_stint.priority = priority;
    noteState(SpanKind::Ready, m_sinceNs, atNs);
    advance(atNs);
    m_state = State::Running;
}

void StintCutter::wake(const KernelEvent& event, int cpu) {
    const Surroundings::Cpu& there = m_around->cpus[cpu];
    const CpuHistory::Segment* now = there.history.latest();
    const bool inInterrupt = (event.flags & TraceEvent::InIrq) != 0;
    Waking waking{now != nullptr ? now->occupant : Occupant(),
                  inInterrupt && now != nullptr && now->occupant.kind == SpanKind::Irq
                      ? now->startNs
                      : event.atNs,
                  cpu, inInterrupt, there.firing};
    if (waking.waker.kind == SpanKind::Task && waking.waker.task != event.task) {
        waking.waker = Occupant::of(SpanKind::Task, "", event.task, m_stint.priority);
    }
    m_around->wakes.push_back({event.atNs, cpu, inInterrupt ? 0 : event.task, m_tid});
    if (m_state == State::Asleep) {
        endSleep(event.atNs, waking);
    } else {
        m_earlyWake = waking;
    }
}

void StintCutter::endSleep(std::int64_t atNs, const Waking& waking) {
    const std::int64_t asleepNs = std::exchange(m_sinceNs, atNs);
    m_state = State::Ready;
    if (!m_isInWait || m_isDue || m_fault) {
        noteState(SpanKind::Blocked, asleepNs, atNs);
        Share share = m_fault ? m_fault->share : Share::asleep(m_call, waking.waker, 0);
        if (m_isDue && m_isInWait && !m_fault) { // under PREEMPT_RT, a spinlock on its way out
            share.state = JobState::Locked;
            share.way = JobPart::Way::Plain;
        }
        share.ns = atNs - asleepNs;
        share.count = m_fault ? 0 : 1;
        addShare(m_stint.shares, share);
        return;
    }
    m_stint.wasReleased = true;
    m_stint.waker = waking.waker;
    m_stint.releasedBy = waking.timer ? ReleasedBy::Timer
                         : waking.waker.kind != SpanKind::Task ||
                                 std::string_view(waking.waker.name.data()).starts_with("irq/")
                             ? ReleasedBy::Device
                             : ReleasedBy::Thread;
    m_stint.releasedNs = std::max(waking.beganNs, m_stint.enteredNs);
    if (waking.timer && waking.timer->owner != 0) {
        releaseBy(*waking.timer);
    }
    if (pollsTimers() || (m_fired && waking.timer && waking.timer->id == m_fired->id)) {
        m_fired.reset();
    }
    m_stint.shares.clear();
    m_stint.cpuNs = 0;
    const std::int64_t fromNs = std::min(std::max(m_stint.releasedNs, m_stint.enteredNs), atNs);
    noteState(SpanKind::Blocked, asleepNs, fromNs);
    noteState(SpanKind::Ready, fromNs, atNs);
    // No task can delay an interrupt, unless it turns them off, which the trace does not show.
    const std::int64_t knownNs = m_around->cpus[waking.cpu].history.walk(
        fromNs, atNs, [&](const Occupant& other, std::int64_t startNs, std::int64_t endNs) {
            const bool isExcused =
                waking.inInterrupt && (other.kind != SpanKind::Irq || startNs >= waking.beganNs);
            countWaiting(isExcused ? Occupant() : other, endNs - startNs, JobPart::Way::LateTimer);
        });
    if (knownNs > fromNs) {
        countWaiting({}, knownNs - fromNs, JobPart::Way::LateTimer);
    }
}

void StintCutter::setTimer(OwnTimer& timer) {
    using Kind = SystemCall::Kind;
    timer.outlivesCall =
        m_call.is(Kind::SetTimer) || m_call.is(Kind::Read) || m_call.is(Kind::Signal);
    m_restartedTimer = timer.id;
}

void StintCutter::timerFired(const OwnTimer& timer, const KernelEvent& event, int cpu) {
    if (m_state == State::Asleep && m_isInWait && m_call.is(SystemCall::Kind::Yield)) {
        wake(event, cpu);
    } else if (m_isInWait && timer.setNs >= m_stint.enteredNs) {
        m_timeout = timer;
    } else if (timer.outlivesCall && !m_fired) {
        m_fired = timer;
    }
}

void StintCutter::beginFault(std::int64_t atNs, std::uint64_t instruction, std::uint64_t address) {
    advance(atNs);
    m_fault = {{.state = JobState::Faulting, .where = instruction, .address = address},
               atNs,
               m_stint.cpuNs};
}

void StintCutter::endFault(std::int64_t atNs) {
    if (auto fault = std::exchange(m_fault, std::nullopt)) {
        advance(atNs);
        fault->share.ns = m_stint.cpuNs - fault->cpuBeforeNs;
        addShare(m_stint.shares, fault->share);
        addShare(m_stint.shares, {.ns = -fault->share.ns});
        noteState(SpanKind::Faulting, fault->beganNs, atNs);
    }
}

std::optional<Stint> StintCutter::unfinished(std::int64_t atNs) const {
    if (m_stint.wait.call == nullptr) {
        return std::nullopt;
    }
    StintCutter copy = *this;
    if (m_state == State::Asleep) {
        copy.endSleep(atNs, {{}, atNs, m_stint.cpu, false, {}});
    } else if (m_state == State::Ready) {
        copy.noteState(SpanKind::Ready, m_sinceNs, atNs);
    }
    copy.advance(atNs);
    copy.m_stint.endNs = atNs;
    return copy.m_stint;
}

} // namespace latlab::agent
