// Surveys a run's target before and after it, and stores the findings.
#pragma once

#include "core/lab/agent_call.h"
#include "core/lab/run_findings.h"
#include "core/store/library.h"

namespace latlab {

class RunSurvey : public QObject {
public:
    /// Asks at once, so make it just before the run is started. A target that cannot be surveyed
    /// gives a run without findings.
    RunSurvey(Connection& connection, Library& library, const RunPlan& plan);

    /// For a run that has just got its id, so that it has findings even if it breaks off.
    void record(const std::shared_ptr<Run>& run);
    /// Reads the interrupts again, and warns if they or the tuning changed meanwhile.
    void conclude(const std::shared_ptr<Run>& run, const std::function<void()>& done);

private:
    void store(const std::shared_ptr<Run>& run, const std::shared_ptr<const Snapshot>& atEnd,
               const std::function<void()>& done);

    Connection& m_connection;
    Library& m_library;
    std::shared_ptr<const Snapshot> m_atStart;
};

} // namespace latlab
