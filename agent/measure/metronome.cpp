#include "agent/measure/metronome.h"

#include "agent/common/util/text.h"

#include <csignal>
#include <unistd.h>

namespace latlab::agent {
namespace {

sigset_t timerSignal() {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGALRM);
    return set;
}

} // namespace

Metronome::Metronome(const Settings& settings, std::int64_t intervalNs, std::int64_t beatsPerLoop)
    : m_clock(settings.valueOr(key::clock, "") == "realtime" ? CLOCK_REALTIME : CLOCK_MONOTONIC),
      m_intervalNs(intervalNs), m_durationNs(settings.nsOf(key::duration)),
      m_beatsLeft(settings.get(key::loops) > 0 ? settings.get(key::loops) * beatsPerLoop
                                               : INT64_MAX / 2) {
    const auto way = settings.valueOr(key::sleep, "");
    if (way == "relative") {
        m_sleep = Sleep::Relative;
    } else if (way == "posix-timer") {
        const sigset_t signals = timerSignal();
        pthread_sigmask(SIG_BLOCK, &signals, nullptr);
        sigevent event{};
        event.sigev_notify = SIGEV_THREAD_ID;
        event.sigev_signo = SIGALRM;
        event._sigev_un._tid = gettid();
        if (timer_create(m_clock, &event, &m_timer) != 0) {
            throw targetFailure("no-posix-timer",
                                "The target cannot create a POSIX timer: " + errorText(errno) + ".",
                                "Use absolute sleep instead.");
        }
        m_sleep = Sleep::PosixTimer;
    }
}

Metronome::~Metronome() {
    if (m_sleep == Sleep::PosixTimer) {
        timer_delete(m_timer);
    }
}

void Metronome::begin(const SharedCounters::Control& control, std::int64_t headStartNs) {
    m_control = &control;
    m_originNs = control.startNs + (m_clock == CLOCK_MONOTONIC ? 0 : nowNs(m_clock) - nowNs());
    const std::int64_t beginNs = m_originNs - headStartNs;
    m_lastNs = m_durationNs > 0 ? beginNs + m_durationNs : INT64_MAX / 2;
    m_dueNs = beginNs + m_intervalNs;
    if (m_sleep == Sleep::PosixTimer) {
        const itimerspec schedule{toTimespec(m_intervalNs), toTimespec(m_dueNs)};
        timer_settime(m_timer, TIMER_ABSTIME, &schedule, nullptr);
    } else if (m_sleep == Sleep::Relative) {
        sleepUntilNs(beginNs, m_clock);
    }
}

void Metronome::addBeat() {
    m_lastNs += m_intervalNs;
    ++m_beatsLeft;
}

Metronome::Wake Metronome::wakeAt(std::int64_t dueNs, std::int64_t atNs) const {
    return {dueNs, atNs, std::max<std::int64_t>(atNs - dueNs, 0) / m_intervalNs};
}

Metronome::Beat Metronome::beatOf(const Wake& wake) {
    std::int64_t missed = wake.skipped;
    if (missed > 0) { // periods after the end of the run were never due
        missed = std::clamp<std::int64_t>((m_lastNs - wake.dueNs) / m_intervalNs, 0, missed);
    }
    m_dueNs = m_sleep == Sleep::Relative ? wake.atNs + m_intervalNs
                                         : m_dueNs + (wake.skipped + 1) * m_intervalNs;
    return {wake.atNs - wake.dueNs, wake.atNs - m_originNs, static_cast<std::uint64_t>(missed)};
}

Metronome::Wake Metronome::sleepWithAlarm(SpikeNotes& notes) const {
    if (notes.alarms.empty()) {
        return sleep();
    }
    notes.setAlarm(m_sleep == Sleep::Relative ? m_intervalNs : m_dueNs - nowNs(m_clock));
    const Wake wake = sleep();
    notes.clearAlarm();
    return wake;
}

Metronome::Wake Metronome::sleep() const {
    if (m_sleep == Sleep::Absolute) {
        sleepUntilNs(m_dueNs, m_clock);
        return wakeAt(m_dueNs, nowNs(m_clock));
    }
    if (m_sleep == Sleep::PosixTimer) {
        const sigset_t signals = timerSignal();
        siginfo_t info{};
        while (sigwaitinfo(&signals, &info) < 0 || info.si_code != SI_TIMER) {
        }
        // The kernel has chosen the next period, so use its count of overruns.
        return {m_dueNs, nowNs(m_clock), info.si_overrun};
    }
    const std::int64_t beforeNs = nowNs(m_clock);
    if (beforeNs > m_dueNs) { // the thread was delayed for a whole period while awake
        return wakeAt(m_dueNs, beforeNs);
    }
    timespec left = toTimespec(m_intervalNs);
    const std::int64_t dueNs = beforeNs + m_intervalNs;
    while (clock_nanosleep(m_clock, 0, &left, &left) == EINTR) {
    }
    return wakeAt(dueNs, nowNs(m_clock));
}

void computeFor(std::int64_t workNs) {
    // A long step of the clock means that something else ran. Asking for the thread's CPU time
    // instead would take the run queue's lock on every iteration.
    std::int64_t finestStepNs = INT64_MAX / 2; // some clocks tick more coarsely than any loop
    for (std::int64_t lastNs = nowNs(); workNs > 0;) {
        const std::int64_t ns = nowNs();
        if (const std::int64_t stepNs = ns - std::exchange(lastNs, ns); stepNs > 0) {
            finestStepNs = std::min(finestStepNs, stepNs);
            workNs -= std::min(stepNs, std::max<std::int64_t>(2 * finestStepNs, 20'000));
        }
    }
}

} // namespace latlab::agent
