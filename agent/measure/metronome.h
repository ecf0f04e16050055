// Wakes a periodic task; each wake-up is a beat. After an overrun it skips to the next period in
// the future, as cyclictest does, and counts the skipped periods.
#pragma once

#include "agent/common/catalog/parameters.h"
#include "agent/measure/counters.h"
#include "agent/system/clock.h"

#include <algorithm>

namespace latlab::agent {

/// Construct it on its own thread, since a POSIX timer signals its creator. Once begun, it
/// allocates nothing, takes no lock, and makes one system call per cycle.
class Metronome {
public:
    struct Beat {
        std::int64_t lateNs;
        std::int64_t atNs; ///< From the start of the run.
        std::uint64_t missed;

        [[nodiscard]] std::int64_t dueAtNs() const { return atNs - lateNs; }
    };

    /// For a series with one sample in several beats, `beatsPerLoop` multiplies the loop count.
    Metronome(const Settings& settings, std::int64_t intervalNs, std::int64_t beatsPerLoop = 1);
    Metronome(const Metronome&) = delete;
    Metronome& operator=(const Metronome&) = delete;
    ~Metronome();

    /// Periods count from the start of the run, however late this is called. The first beat is due
    /// an interval after that, less the head start.
    void begin(const SharedCounters::Control& control, std::int64_t headStartNs = 0);
    /// For a test whose first beat gives no sample.
    void addBeat();

    [[nodiscard]] bool goesOn() const {
        return m_dueNs <= m_lastNs && m_beatsLeft > 0 && !m_control->stopped();
    }

    /// These two count from the start of the run, on the metronome's clock.
    [[nodiscard]] std::int64_t elapsedNs() const { return nowNs(m_clock) - m_originNs; }
    [[nodiscard]] std::int64_t dueAtNs() const { return m_dueNs - m_originNs; }

    /// Tells the counter when the beat is due, and sleeps until then.
    [[gnu::always_inline]] Beat await(SeriesCounter& counter) {
        counter.dueAtNs.store(dueAtNs(), std::memory_order_relaxed);
        --m_beatsLeft;
        // One test of both values takes fewer instructions than two.
        if ((static_cast<std::size_t>(m_sleep) | counter.spikes.alarms.size()) != 0) [[unlikely]] {
            return beatOf(sleepWithAlarm(counter.spikes));
        }
        sleepUntilNs(m_dueNs, m_clock);
        const std::int64_t atNs = nowNs(m_clock);
        const std::int64_t lateNs = atNs - m_dueNs;
        if (lateNs >= m_intervalNs) [[unlikely]] {
            return beatOf(wakeAt(m_dueNs, atNs));
        }
        m_dueNs += m_intervalNs;
        return {lateNs, atNs - m_originNs, 0};
    }

    /// For a test whose sample begins after the beat. Records the time from the beat until then as
    /// a hold-up. Call it after the sample, since the cycle is a miss if either of the two is late.
    static void recordHoldUp(SeriesCounter& holdUps, const SeriesCounter& samples, const Beat& beat,
                             std::int64_t beganAtNs) {
        holdUps.record(beganAtNs - beat.dueAtNs(), beganAtNs, beat.missed, 0,
                       samples.misses.wasLastMissed());
    }

private:
    enum class Sleep : std::size_t { Absolute = 0, Relative, PosixTimer };

    struct Wake {
        std::int64_t dueNs;
        std::int64_t atNs;
        std::int64_t skipped; ///< Further periods that had passed by then.
    };

    [[nodiscard]] Wake wakeAt(std::int64_t dueNs, std::int64_t atNs) const;
    [[nodiscard]] Wake sleepWithAlarm(SpikeNotes& notes) const;
    [[nodiscard]] Wake sleep() const;
    /// Also moves on to the next period.
    Beat beatOf(const Wake& wake);

    const SharedCounters::Control* m_control = nullptr;
    clockid_t m_clock;
    Sleep m_sleep = Sleep::Absolute;
    std::int64_t m_intervalNs;
    std::int64_t m_durationNs;
    std::int64_t m_beatsLeft;
    std::int64_t m_originNs = 0;
    std::int64_t m_dueNs = 0;
    std::int64_t m_lastNs = 0;
    timer_t m_timer{};
};

/// The loop of a test that times one operation on each beat. `operate` gets the time before the
/// operation, and returns the time after it. `tidyUp` then runs, and is not part of the sample.
///
/// The time from the beat until the operation is a hold-up, so that a stall between two samples is
/// seen too. Whichever series is waiting has its due time set, so that the supervisor can report a
/// stall that has not ended.
void timeEachBeat(Metronome& metronome, std::int64_t startNs, SeriesCounter& samples,
                  SeriesCounter& holdUps, auto operate, auto tidyUp) {
    while (metronome.goesOn()) {
        const Metronome::Beat beat = metronome.await(holdUps);
        holdUps.dueAtNs.store(SeriesCounter::nothingDue, std::memory_order_relaxed);
        samples.dueAtNs.store(beat.atNs, std::memory_order_relaxed);
        const std::int64_t beforeNs = nowNs();
        const std::int64_t afterNs = operate(beforeNs);
        samples.record(afterNs - beforeNs, afterNs - startNs, beat.missed);
        Metronome::recordHoldUp(holdUps, samples, beat, beforeNs - startNs);
        samples.dueAtNs.store(SeriesCounter::nothingDue, std::memory_order_relaxed);
        holdUps.dueAtNs.store(metronome.dueAtNs(), std::memory_order_relaxed);
        tidyUp();
    }
    holdUps.dueAtNs = SeriesCounter::nothingDue;
}

/// Computes for this long, not counting the time for which the thread is preempted.
void computeFor(std::int64_t workNs);

} // namespace latlab::agent
