// The checklist of one target: checks it, changes it, and checks it again.
#pragma once

#include "core/checks/report.h"
#include "core/model/run.h"
#include "core/session/agent_call.h"
#include "core/store/database_thread.h"

namespace latlab {

/// Surveys a target and runs the checks.
void judgeTarget(Connection& connection, QObject* asker, const Intent& intent,
                 const std::function<void(const Report&)>& done, const OnFailure& failed);

class Checklist : public QObject {
    Q_OBJECT

public:
    /// The connection and the database thread must outlive this object.
    Checklist(Connection& connection, DatabaseThread& database);

    /// These two connect if need be, and do nothing while it is busy.
    void check(const Intent& intent);
    /// Sends each Apply, Undo or Keep in turn, and then checks again.
    void change(std::vector<Request::Body> requests);

    [[nodiscard]] bool isBusy() const { return m_busy; }
    /// The report of the last successful check, or null.
    [[nodiscard]] const std::shared_ptr<const Report>& report() const { return m_report; }
    /// The results of the last change(). A check() clears them.
    [[nodiscard]] const std::optional<std::vector<ChangeRecord>>& outcomes() const {
        return m_outcomes;
    }
    [[nodiscard]] const std::optional<Failure>& failure() const { return m_failure; }
    /// The target's last run, if it has rebooted since then with boot parameters to verify.
    [[nodiscard]] const std::shared_ptr<const Run>& runToRepeat() const { return m_runToRepeat; }

signals:
    /// The checklist has become busy or idle.
    void changed();

private:
    void begin();
    void sendNext(std::vector<Request::Body> requests);
    void recall();
    void survey(const Intent& intent, const std::shared_ptr<const Run>& lastRun);
    void adopt(const std::shared_ptr<const Report>& report,
               const std::shared_ptr<const Run>& lastRun);
    void settle();
    OnFailure failing();

    Connection& m_connection;
    DatabaseThread& m_database;
    Intent m_intent;
    bool m_busy = false;
    std::shared_ptr<const Report> m_report;
    std::optional<std::vector<ChangeRecord>> m_outcomes;
    std::optional<Failure> m_failure;
    std::shared_ptr<const Run> m_runToRepeat;
};

} // namespace latlab
