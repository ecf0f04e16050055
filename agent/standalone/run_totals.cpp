#include "agent/standalone/run_totals.h"

namespace latlab::agent {

RunTotals::RunTotals(RunPlan plan, std::optional<Nanoseconds> deadline, RunSetup setup)
    : m_plan(std::move(plan)), m_deadline(deadline), m_setup(std::move(setup)),
      m_tallies(m_setup.series.size()) {}

void RunTotals::take(const Update& update) {
    update.updateSeries(m_setup.series);
    m_tallies.resize(m_setup.series.size());
    for (std::size_t i = 0; i < m_tallies.size(); ++i) {
        m_tallies[i].merge(update.slices.at(i));
    }
    m_events.insert(m_events.end(), update.events.begin(), update.events.end());
    m_setup.warnings.insert(m_setup.warnings.end(), update.warnings.begin(), update.warnings.end());
    m_metrics = update.metrics;
    m_elapsedNs = update.endNs;
    m_ending = update.ending;
}

RunEvidence RunTotals::evidence() const {
    RunEvidence evidence{m_plan,      m_deadline, m_ending ? m_ending->state : RunState::Running,
                         m_elapsedNs, {},         m_setup.warnings,
                         m_events,    m_metrics};
    for (std::size_t i = 0; i < m_tallies.size(); ++i) {
        evidence.series.push_back({m_setup.series[i], m_tallies[i]});
    }
    return evidence;
}

} // namespace latlab::agent
