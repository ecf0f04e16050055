#include "agent/spikes/spike_watch.h"

#include "agent/common/catalog/availability.h"
#include "agent/common/util/kernel_text.h"
#include "agent/system/clock.h"
#include "agent/system/cpus.h"
#include "agent/trace/facts.h"

#include <algorithm>
#include <sched.h>

namespace latlab::agent {
namespace {

std::int64_t automaticThresholdNs(const Histogram& samples) {
    const std::uint64_t half = samples.count() / 2;
    std::uint64_t seen = samples.underflow;
    for (const Bin& bin : samples.bins) {
        if (seen += bin.count; seen > half) {
            return std::max<std::int64_t>(4 * bin.lowerNs, 10'000);
        }
    }
    return nsPerMs; // until there is a median
}

std::vector<CpuList> alarmCpusOf(const TestPlan& plan, const CpuList& cpus) {
    std::vector<CpuList> all;
    for (const PlannedSeries& series : plan.series) {
        if (plan.setsAlarms && series.task) { // the user can move a thread that is steered
            all.push_back(plan.steering ? cpus
                                        : common(plan.tasks[*series.task].plan.value().cpus, cpus));
        }
    }
    return all;
}

} // namespace

SpikeWatch::SpikeWatch(const Settings& settings, TestPlan& plan, const SharedCounters& counters)
    : m_plan(plan), m_counters(counters), m_automatic(settings.nsOf(key::explainAbove) == 0),
      m_stops(settings.get(key::explainStop)),
      m_thresholdNs(m_automatic ? automaticThresholdNs({}) : settings.nsOf(key::explainAbove)) {
    const CpuList cpus = chosenCpus(settings.get(key::cpus));
    const auto own = plan.series.front().task;
    try {
        if (const auto reason = whyNoEventTracing(collectFacts())) {
            throw Failure(*reason);
        }
        m_tracing = plan.tracing ? plan.tracing : std::make_shared<Tracing>();
        m_source = traceSource(
            *m_tracing, cpus, settings,
            {own ? "comm == \"" + std::string(plan.tasks[*own].name) + '"' : plan.waiters,
             alarmCpusOf(plan, cpus)});
        plan.warnings.push_back(
            {"traced", settings.get(key::explainFunctions)
                           ? "Every kernel function was traced, which multiplies all latencies."
                           : "The kernel was traced, which adds to every sample. For results that "
                             "you will publish, measure again without explaining spikes."});
    } catch (const Failure& failure) {
        if (settings.get(key::explainFunctions)) {
            throw;
        }
        m_tracing.reset();
        m_source = counterSource(cpus);
        plan.warnings.push_back({"hints-only", "Spikes have only hints from counters, and no "
                                               "cause. " +
                                                   failure.message + ' ' + failure.fix});
    }
    plan.effective.set(key::explainedBy, m_tracing ? "trace" : "counters");
}

std::vector<int> SpikeWatch::descriptors() const {
    std::vector<int> all;
    for (const std::vector<int>& alarms : m_source->alarms()) {
        all.insert(all.end(), alarms.begin(), alarms.end());
    }
    std::ranges::copy(m_source->switches(), std::back_inserter(all));
    return all;
}

std::int64_t SpikeWatch::timeoutNs() const {
    return m_source->isShortLived() ? 20 * nsPerMs : INT64_MAX;
}

std::optional<std::int64_t> SpikeWatch::stoppedByNs() const {
    return m_stops && m_worstNs > 0 ? std::optional(m_worstNs) : std::nullopt;
}

void SpikeWatch::arm(const RunSetup& setup) {
    for (const SeriesInfo& series : setup.series) {
        if (series.quantity == setup.series.front().quantity) {
            SpikeNotes& notes = m_counters.series()[m_cpus.size()].spikes;
            notes.stop = m_stops ? &m_counters.control().stop : nullptr;
            notes.switches = m_source->switches();
            if (m_cpus.size() < m_source->alarms().size()) {
                notes.alarms = m_source->alarms()[m_cpus.size()];
            }
            m_cpus.push_back(series.cpu);
        }
    }
    setGates();
}

void SpikeWatch::begin(const std::vector<pid_t>& workers) {
    m_source->begin(m_counters.control().startNs, workers);
    // The trace must be read before it is overwritten. Loads must not inherit this priority.
    if (m_source->isShortLived() && applyScheduling({SCHED_OTHER | SCHED_RESET_ON_FORK}) == 0) {
        runAheadOfLoads();
    }
}

void SpikeWatch::setGates() const {
    std::int64_t aboveNs = m_automatic ? std::min(m_thresholdNs, m_worstNs) : m_thresholdNs;
    if (m_keptNs.size() >= maxSpikes) {
        aboveNs = std::max(aboveNs, *m_keptNs.begin());
    }
    for (std::size_t i = 0; i < m_cpus.size(); ++i) {
        m_counters.series()[i].spikes.aboveNs = aboveNs;
        m_counters.series()[i].spikes.alarmAfterNs = m_thresholdNs;
    }
}

void SpikeWatch::consider(std::size_t series, const SpikeNote& note) {
    const bool below = note.latencyNs <= m_thresholdNs;
    if (below ? !m_automatic || note.latencyNs <= m_worstNs
              : m_keptNs.size() >= maxSpikes && note.latencyNs <= *m_keptNs.begin()) {
        return;
    }
    m_worstNs = std::max(m_worstNs, note.latencyNs);
    if (!below) {
        m_keptNs.insert(note.latencyNs);
    }
    if (m_keptNs.size() > maxSpikes) {
        m_keptNs.erase(m_keptNs.begin());
    }
    // For the agent's own thread, use the CPU that it noted, since it may move during the run.
    const auto own = m_plan.series[series].task;
    Spike spike{series,    own && note.cpu >= 0 ? note.cpu : m_cpus[series].value_or(-1),
                note.atNs, note.latencyNs,
                below,     note.task};
    m_source->fillIn(spike, own ? m_plan.tasks[*own].name : "");
    // The affinity of a task that has ended can no longer be read.
    const CpuList allowed = spike.task != 0 ? affinity(spike.task) : CpuList();
    spike.pinned = allowed.empty() ? own && m_cpus[series] : allowed.size() == 1;
    spike.awaitsAnswer = m_plan.awaitsAnswers;
    keepWorst(m_unsent, {spike});
}

void SpikeWatch::gather() {
    std::multimap<std::int64_t, std::pair<std::size_t, SpikeNote>, std::greater<>> notes;
    for (std::size_t i = 0; i < m_cpus.size(); ++i) {
        for (const SpikeNote& note : m_counters.series()[i].spikes.take()) {
            notes.insert({note.latencyNs, {i, note}});
        }
    }
    for (const auto& [latencyNs, noted] : notes) { // worst first, which saves work on the rest
        consider(noted.first, noted.second);
    }
    setGates();
}

void SpikeWatch::poll() {
    if (m_source->isShortLived()) {
        gather();
    }
}

void SpikeWatch::report(Update& update) {
    for (std::size_t i = 0; m_automatic && i < m_cpus.size(); ++i) {
        m_samples.merge(update.slices[i].histogram);
    }
    m_thresholdNs = m_automatic ? automaticThresholdNs(m_samples) : m_thresholdNs;
    m_source->closeSlice();
    gather();
    // A maximum has no note if there was no room for one, or if its thread never woke.
    for (std::size_t i = 0; i < m_cpus.size(); ++i) {
        if (const Moments& slice = update.slices[i].moments;
            slice.samples > 0 && slice.maxNs > m_worstNs) {
            consider(i, {slice.maxNs, slice.maxAtNs, -1, m_counters.series()[i].dueTask});
        }
    }
    update.spikes = std::exchange(m_unsent, {});
    update.metrics[spikeThresholdMetric] = m_thresholdNs;
}

} // namespace latlab::agent
