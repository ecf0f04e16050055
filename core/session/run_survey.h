// Surveys a run's target before and after it, and stores the findings.
#pragma once

#include "core/checks/run_findings.h"
#include "core/session/agent_call.h"
#include "core/store/database_thread.h"

namespace latlab {

class RunSurvey : public QObject {
public:
    /// Surveys at once, so construct it just before the run is started. A target that cannot be
    /// surveyed gives a run without findings.
    RunSurvey(Connection& connection, DatabaseThread& database, const RunPlan& plan);

    /// Call this once the run has its id, so that it has findings even if it is interrupted.
    void record(const std::shared_ptr<Run>& run);
    /// Reads the interrupts again, and warns if they or the tuning changed meanwhile.
    void finish(const std::shared_ptr<Run>& run, const std::function<void()>& done);

private:
    void store(const std::shared_ptr<Run>& run, const std::shared_ptr<const Snapshot>& atEnd,
               const std::function<void()>& done);

    Connection& m_connection;
    DatabaseThread& m_database;
    std::shared_ptr<const Snapshot> m_atStart;
};

} // namespace latlab
