#include "agent/spikes/spike_watch.h"

#include "agent/protocol/availability.h"
#include "agent/system/clock.h"
#include "agent/system/cpus.h"
#include "agent/system/facts.h"

#include <algorithm>
#include <sched.h>
#include <sys/resource.h>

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

/// Ahead of the loads, or the trace would be overwritten before it is read. Loads must not inherit
/// that.
void getAheadOfLoads() {
    const sched_param ordinary{0};
    if (sched_setscheduler(0, SCHED_OTHER | SCHED_RESET_ON_FORK, &ordinary) == 0) {
        setpriority(PRIO_PROCESS, 0, -20);
    }
}

} // namespace

SpikeWatch::SpikeWatch(const Settings& settings, TestPlan& plan, const SharedCounters& counters)
    : m_plan(plan), m_counters(counters), m_automatic(settings.nsOf("explain_above") == 0),
      m_stops(settings.flag("explain_stop")),
      m_thresholdNs(m_automatic ? automaticThresholdNs({}) : settings.nsOf("explain_above")) {
    const CpuList cpus = chosenCpus(settings.text("cpus"));
    const auto own = plan.series.front().task;
    try {
        if (const auto reason = whyUnavailable("wakeup", collectFacts())) {
            throw Failure(*reason);
        }
        m_tracing = plan.tracing ? plan.tracing : std::make_shared<Tracing>();
        m_witness = traceWitness(*m_tracing, cpus, settings,
                                 own ? "comm == \"" + std::string(plan.tasks[*own].name) + '"'
                                     : plan.waiters);
        plan.warnings.push_back(
            {"traced", settings.flag("explain_functions")
                           ? "Every kernel function was traced, which multiplies all latencies."
                           : "The kernel was traced, which adds to every sample. For figures to "
                             "quote, measure again without explaining spikes."});
    } catch (const Failure& failure) {
        if (settings.flag("explain_functions")) {
            throw;
        }
        m_tracing.reset();
        m_witness = counterWitness(cpus);
        plan.warnings.push_back({"hints-only", "Spikes have only hints from counters, and no "
                                               "cause. " +
                                                   failure.message + ' ' + failure.fix});
    }
    plan.inForce.values["explained_by"] = m_tracing ? "trace" : "counters";
}

std::int64_t SpikeWatch::patienceNs() const {
    return m_witness->isHasty() ? 20 * nsPerMs : INT64_MAX;
}

std::optional<std::int64_t> SpikeWatch::stoppedByNs() const {
    return m_stops && m_worstNs > 0 ? std::optional(m_worstNs) : std::nullopt;
}

void SpikeWatch::arm(const RunSetup& setup) {
    for (const SeriesInfo& series : setup.series) {
        if (series.quantity == setup.series.front().quantity) {
            SpikeNotes& notes = m_counters.series()[m_cpus.size()].spikes;
            notes.stop = m_stops ? &m_counters.control().stop : nullptr;
            notes.switches = m_witness->switches();
            m_cpus.push_back(series.cpu);
        }
    }
    setGates();
}

void SpikeWatch::begin(const std::vector<pid_t>& workers) {
    m_witness->begin(m_counters.control().startNs, workers);
    if (m_witness->isHasty()) {
        getAheadOfLoads();
    }
}

void SpikeWatch::setGates() const {
    std::int64_t aboveNs = m_automatic ? std::min(m_thresholdNs, m_worstNs) : m_thresholdNs;
    if (m_keptNs.size() >= maxSpikes) {
        aboveNs = std::max(aboveNs, *m_keptNs.begin());
    }
    for (std::size_t i = 0; i < m_cpus.size(); ++i) {
        m_counters.series()[i].spikes.aboveNs = aboveNs;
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
    // A thread of the agent knows best where it ran, since it may be moved during the run.
    const auto own = m_plan.series[series].task;
    Spike spike{series,    own && note.cpu >= 0 ? note.cpu : m_cpus[series].value_or(-1),
                note.atNs, note.latencyNs,
                below,     note.task};
    m_witness->fillIn(spike, own ? m_plan.tasks[*own].name : "");
    // A task that has ended no longer tells its CPUs.
    const CpuList allowed = spike.task != 0 ? affinity(spike.task) : CpuList();
    spike.pinned = allowed.empty() ? own && m_cpus[series] : allowed.size() == 1;
    keepWorst(m_unsent, {spike});
}

void SpikeWatch::gather() {
    std::multimap<std::int64_t, std::pair<std::size_t, SpikeNote>, std::greater<>> notes;
    for (std::size_t i = 0; i < m_cpus.size(); ++i) {
        for (const SpikeNote& note : m_counters.series()[i].spikes.take()) {
            notes.insert({note.latencyNs, {i, note}});
        }
    }
    for (const auto& [latencyNs, noted] : notes) { // the worst first, which spares work on the rest
        consider(noted.first, noted.second);
    }
    setGates();
}

void SpikeWatch::poll() {
    if (m_witness->isHasty()) {
        gather();
    }
}

void SpikeWatch::report(Update& update) {
    for (std::size_t i = 0; m_automatic && i < m_cpus.size(); ++i) {
        m_samples.merge(update.slices[i].histogram);
    }
    m_thresholdNs = m_automatic ? automaticThresholdNs(m_samples) : m_thresholdNs;
    m_witness->closeSlice();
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
