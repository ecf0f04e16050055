// Runs a test plan on all its targets at the same time.
#pragma once

#include "core/analysis/verdict.h"
#include "core/experiment/experimenter.h"
#include "core/experiment/qualification_store.h"

namespace latlab {

class PlanRunner : public QObject {
    Q_OBJECT

public:
    /// Begins at once, or resumes results that have ids. It needs a connection for each result, and
    /// throws if a target is in use. The database thread must outlive it.
    PlanRunner(std::vector<std::shared_ptr<Connection>> connections, TargetAccess& access,
               DatabaseThread& database, PlanRun run);

    void stop();

    [[nodiscard]] const PlanRun& planRun() const { return m_run; }
    [[nodiscard]] bool hasEnded() const { return m_ended; }
    /// Why nothing could be started. The trouble of a single target is in its result.
    [[nodiscard]] const std::optional<Failure>& failure() const { return m_failure; }
    /// The time left is that of the slowest target.
    [[nodiscard]] Progress progress() const;
    /// What is being done on the target at this position, or null once it has ended there.
    [[nodiscard]] const Experimenter* workOn(std::size_t position) const;

signals:
    void changed();
    void sampled();
    void ended();

private:
    void begin();
    void follow();

    std::vector<std::shared_ptr<Connection>> m_connections;
    TargetAccess& m_access;
    DatabaseThread& m_database;
    PlanRun m_run;
    std::vector<std::unique_ptr<Experimenter>> m_experimenters;
    std::optional<Failure> m_failure;
    bool m_stopping = false;
    bool m_ended = false;
};

} // namespace latlab
