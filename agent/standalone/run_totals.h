// Adds up a run's updates on the target, so that an agent without the lab can give the verdict.
#pragma once

#include "agent/common/verdict/evidence.h"

namespace latlab::agent {

class RunTotals {
public:
    RunTotals(RunPlan plan, std::optional<Nanoseconds> deadline, RunSetup setup);

    void take(const Update& update);
    void warn(const Warning& warning) { m_setup.warnings.push_back(warning); }
    /// For a run whose last update never came.
    void end(const Ending& ending) { m_ending = ending; }

    /// Absent while the run goes on.
    [[nodiscard]] const std::optional<Ending>& ending() const { return m_ending; }
    [[nodiscard]] RunEvidence evidence() const;

private:
    RunPlan m_plan;
    std::optional<Nanoseconds> m_deadline;
    RunSetup m_setup; ///< Later warnings are added to its own.
    std::vector<Tally> m_tallies;
    std::vector<Event> m_events;
    Metrics m_metrics;
    std::int64_t m_elapsedNs = 0;
    std::optional<Ending> m_ending;
};

} // namespace latlab::agent
