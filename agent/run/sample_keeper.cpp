#include "agent/run/sample_keeper.h"

#include "agent/common/catalog/keep_samples.h"
#include "agent/system/clock.h"
#include <bit>

namespace latlab::agent {

SampleKeeper::SampleKeeper(std::int64_t aboveNs, const TestPlan& plan, SharedCounters& counters)
    : m_aboveNs(aboveNs), m_counters(counters), m_waiting(plan.series.size()) {
    // A ring holds three seconds, unless all rings together would take over 32 MiB.
    std::int64_t wanted = 1024;
    for (const PlannedSeries& series : plan.series) {
        wanted =
            std::max(wanted, series.intervalNs > 0 ? 3 * nsPerSecond / series.intervalNs : 32768);
    }
    const std::size_t room = (std::size_t{32} << 20U) / sizeof(RawSample) / plan.series.size();
    counters.keepSamples(
        aboveNs, std::min(std::bit_ceil(static_cast<std::size_t>(wanted)), std::bit_floor(room)));
}

void SampleKeeper::attend() {
    for (std::size_t i = 0; i < m_waiting.size(); ++i) {
        m_counters.series()[i].ring.moveTo(m_waiting[i]);
    }
}

void SampleKeeper::add(std::size_t series, const RawSample& sample, Update& update) const {
    if (sample.ns > m_aboveNs) {
        update.samples[series].push_back(sample);
    }
}

void SampleKeeper::report(Update& update) {
    attend();
    for (std::size_t i = 0; i < m_waiting.size(); ++i) {
        const auto [due, kept] = m_counters.series()[i].takeRawCount();
        m_due += due - kept;
        if (kept > 0) { // the rest belong to the next slice
            const auto end = m_waiting[i].begin() + static_cast<std::ptrdiff_t>(kept);
            RawSamples& samples = update.samples[i];
            samples.insert(samples.begin(), m_waiting[i].begin(), end);
            m_waiting[i].erase(m_waiting[i].begin(), end);
        }
    }
    for (const auto& [position, samples] : update.samples) {
        m_due += samples.size();
    }
    update.metrics[samplesDueMetric] = static_cast<std::int64_t>(m_due);
}

} // namespace latlab::agent
