#include "agent/measure/counters.h"

#include <utility>

namespace latlab::agent {

void SeriesCounter::attach(std::span<std::uint64_t> storage, bool isSigned) {
    m_firstBucket = isSigned ? -buckets::count : 0;
    m_floorNs = buckets::lowerEdge(m_firstBucket);
    m_banks[0].counts = storage.first(storage.size() / 2);
    m_banks[1].counts = storage.last(storage.size() / 2);
}

void SeriesCounter::countMisses(std::uint64_t count) {
    misses.miss(count);
    longestMissRun = misses.longestRun();
    mostMissesInWindow = misses.mostInWindow();
}

void SeriesCounter::skip(std::uint64_t missedPeriods) {
    countMisses(missedPeriods);
    const std::uint32_t sequence = m_sequence.load(std::memory_order_relaxed);
    m_sequence.store(sequence + 1);
    m_banks[m_active.load()].moments.missedPeriods += missedPeriods;
    m_sequence.store(sequence + 2, std::memory_order_release);
}

Tally SeriesCounter::drain(Bank& bank) {
    m_collected.due += std::exchange(bank.raw.due, 0);
    m_collected.kept += std::exchange(bank.raw.kept, 0);
    const auto counts = bank.counts;
    Tally tally{std::exchange(bank.moments, {}), {}};
    if (tally.moments.samples == 0) {
        return tally;
    }
    Histogram& histogram = tally.histogram;
    for (auto slot = slotOf(tally.moments.minNs); slot <= slotOf(tally.moments.maxNs); ++slot) {
        if (counts[slot] == 0) {
            continue;
        }
        const std::uint64_t count = std::exchange(counts[slot], 0);
        if (slot == 0) {
            histogram.underflow = count;
        } else if (slot == counts.size() - 1) {
            histogram.overflow = count;
        } else {
            histogram.bins.push_back(
                standardBin(static_cast<int>(slot - 1) + m_firstBucket, count));
        }
    }
    // These differ only if the thread was killed in the middle of a sample.
    tally.moments.samples = histogram.count();
    return tally;
}

Tally SeriesCounter::collect() {
    if (!m_switched) {
        m_active.store(1 - m_active.load());
        m_sequenceAtSwitch = m_sequence.load();
        m_switched = true;
    }
    if (m_sequenceAtSwitch % 2 == 1 && m_sequence.load() == m_sequenceAtSwitch) {
        return {};
    }
    m_switched = false;
    return drain(m_banks[1 - m_active.load()]);
}

Tally SeriesCounter::collectRest() {
    const std::uint32_t active = m_active.load();
    Tally tally = drain(m_banks[1 - active]);
    tally.merge(drain(m_banks[active]));
    return tally;
}

SharedCounters::SharedCounters(std::size_t seriesCount, bool isSigned)
    : m_series(seriesCount), m_counts(seriesCount * SeriesCounter::storageFor(isSigned)) {
    const std::size_t each = SeriesCounter::storageFor(isSigned);
    for (std::size_t i = 0; i < seriesCount; ++i) {
        m_series[i].attach(m_counts.items().subspan(i * each, each), isSigned);
    }
}

void SharedCounters::keepSamples(std::int64_t aboveNs, std::size_t slotsEach) {
    const auto slots = m_slots.emplace(series().size() * slotsEach).items();
    for (std::size_t i = 0; i < series().size(); ++i) {
        m_series[i].keepAbove(aboveNs);
        m_series[i].ring.attach(slots.subspan(i * slotsEach, slotsEach));
    }
}

void SharedCounters::touch() const {
    if (m_slots) {
        m_slots->touch();
    }
    m_control.touch();
    m_series.touch();
    m_counts.touch();
}

} // namespace latlab::agent
