#include "agent/pair/pinger.h"

#include <array>

namespace latlab::agent {

Pinger::Pinger(Line& line, const Settings& settings, bool takesTurns)
    : m_line(line), m_tracker(line.mask()), m_timeoutNs(settings.nsOf(key::timeout)),
      m_cycles(takesTurns ? 1
                          : static_cast<std::size_t>(
                                std::min(m_timeoutNs / settings.nsOf(key::interval), mostAwaited)) +
                                8) {}

std::optional<bool> Pinger::greet() {
    std::optional<bool> isSplit;
    // The kernel begins to stamp arrivals a moment after the first socket asks for it.
    for (int tries = 0, answers = 0; tries < 4 && answers < 2 && isSplit != true; ++tries) {
        ask({});
        const Cycle& cycle = cycleAt(m_settled);
        for (const std::int64_t limitNs = nowNs() + 600 * nsPerMs;
             listen() < limitNs && cycle.answeredNs == 0;) {
            m_limiter.await(m_line.descriptor(), limitNs);
        }
        ++m_settled;
        if (cycle.answeredNs == 0) {
            m_tracker.giveUp(cycle.number);
        } else {
            ++answers;
            isSplit = m_line.departureNs(cycle.number) && cycle.arrivalNs;
            sleepNs(20 * nsPerMs);
        }
    }
    m_tracker.startOver();
    return isSplit;
}

void Pinger::ask(const Metronome::Beat& beat) {
    const std::uint32_t number = m_tracker.ask();
    cycleAt(m_asked++) = {number, beat, nowNs()};
    m_line.send(number);
}

std::int64_t Pinger::listen() {
    // The count bounds the time that a flood can keep this thread from its next period.
    for (std::int64_t count = 0;; ++count) {
        const std::int64_t lookedNs = nowNs();
        const auto signal = count < 2 * mostAwaited ? m_line.take() : std::nullopt;
        if (!signal) {
            return lookedNs;
        }
        if (m_tracker.hear(signal->number)) {
            const std::uint32_t age =
                (cycleAt(m_asked - 1).number - signal->number.value_or(0)) & m_line.mask();
            Cycle& cycle = cycleAt(m_asked - 1 - age);
            cycle.answeredNs = nowNs();
            cycle.arrivalNs = signal->isStamped ? std::optional(signal->atNs) : std::nullopt;
        } else {
            m_limiter.work();
        }
    }
}

void Pinger::recordParts(const Cycle& cycle, const SharedCounters& counters) {
    const auto departureNs = m_line.departureNs(cycle.number);
    // The stamps are out of order if the wall clock was set meanwhile.
    if (!departureNs || !cycle.arrivalNs || *departureNs < cycle.sentNs ||
        *cycle.arrivalNs < *departureNs || cycle.answeredNs < *cycle.arrivalNs) {
        return;
    }
    const std::array timesNs{cycle.sentNs, *departureNs, *cycle.arrivalNs, cycle.answeredNs};
    for (std::size_t part = 0; part < 3; ++part) {
        counters.series()[Sending + part].record(timesNs.at(part + 1) - timesNs.at(part),
                                                 timesNs.at(part + 1) - counters.control().startNs,
                                                 0);
    }
}

void Pinger::settle(std::int64_t lostBeforeNs, const SharedCounters& counters) {
    const std::int64_t startNs = counters.control().startNs;
    SeriesCounter& roundTrips = counters.series()[RoundTrip];
    for (; m_settled < m_asked; ++m_settled) {
        const Cycle& cycle = cycleAt(m_settled);
        if (cycle.answeredNs > 0) {
            roundTrips.record(cycle.answeredNs - cycle.sentNs, cycle.answeredNs - startNs,
                              cycle.beat.missed);
            if (counters.series().size() > Sending) {
                recordParts(cycle, counters);
            }
        } else if (cycle.sentNs < lostBeforeNs) {
            m_tracker.giveUp(cycle.number);
            roundTrips.skip(cycle.beat.missed + 1);
        } else {
            break;
        }
        Metronome::recordHoldUp(counters.series()[HoldUp], roundTrips, cycle.beat,
                                cycle.sentNs - startNs);
    }
    roundTrips.dueAtNs = m_settled < m_asked ? cycleAt(m_settled).sentNs + m_timeoutNs - startNs
                                             : SeriesCounter::nothingDue;
    m_tracker.mishaps().publish(counters.control());
}

void Pinger::run(Metronome& metronome, const SharedCounters& counters) {
    const SharedCounters::Control& control = counters.control();
    SeriesCounter& holdUps = counters.series()[HoldUp];
    metronome.begin(control);
    while (metronome.goesOn() || m_settled < m_asked) {
        const bool mayAsk = metronome.goesOn() && m_asked - m_settled < m_cycles.size();
        holdUps.dueAtNs = mayAsk ? metronome.dueAtNs() : SeriesCounter::nothingDue;
        const std::int64_t dueNs = mayAsk ? control.startNs + metronome.dueAtNs() : INT64_MAX;
        if (m_settled < m_asked && nowNs() < dueNs) {
            m_limiter.await(m_line.descriptor(),
                            std::min(dueNs, cycleAt(m_settled).sentNs + m_timeoutNs));
        } else if (mayAsk) {
            const Metronome::Beat beat = metronome.await(holdUps);
            if (m_cycles.size() == 1) { // what is there now cannot answer the next request
                listen();
            }
            ask(beat);
        }
        if (control.stopped()) { // the worker is about to be killed
            m_timeoutNs = std::min(m_timeoutNs, 600 * nsPerMs);
        }
        settle(listen() - m_timeoutNs, counters);
    }
    holdUps.dueAtNs = SeriesCounter::nothingDue;
}

} // namespace latlab::agent
