// Boots a target once in another way, waits for it, and verifies what it runs.
#pragma once

#include "core/model/boot.h"
#include "core/session/connection.h"

#include <QProcess>
#include <QTemporaryFile>
#include <QTimer>

namespace latlab {

class Rebooter : public QObject {
public:
    using Done = std::function<void()>;

    /// The connection must be ready, and must outlive this object. Throws for this computer, and
    /// for a target that runs neither what it ran at the start nor one of the choices.
    Rebooter(Connection& connection, RebootPlan plan, std::vector<BootChoice> choices);
    ~Rebooter() override;

    /// Refuses a choice that the target cannot boot, from this position on. It reboots nothing.
    void check(std::size_t position, const Done& done, const OnFailure& failed);
    void boot(const BootChoice& choice, Done done, OnFailure failed);
    /// Boots what the target ran at the start, unless it runs that already.
    void restore(const Done& done, const OnFailure& failed);
    /// Stops waiting for the target, and leaves it as it is.
    void giveUp();

    [[nodiscard]] bool isBusy() const { return m_done != nullptr; }

private:
    [[nodiscard]] Boot requestFor(const BootChoice& choice, bool now) const;
    [[nodiscard]] PracticeSpec practiceFor(const BootChoice& choice) const;
    [[nodiscard]] std::string mismatchWith(const BootChoice& choice) const;
    void runCommand();
    void followCommand();
    void reconnect();
    void followConnection();
    void verify();
    void finish(const std::optional<Failure>& failure);

    Connection& m_connection;
    RebootPlan m_plan;
    std::vector<BootChoice> m_choices;
    BootChoice m_choice;
    std::string m_oldBootId;
    std::string m_lastAnswer;
    Done m_done;
    OnFailure m_failed;
    QTemporaryFile m_output;
    QProcess m_command;
    QTimer m_limit;
    QTimer m_retry;
    bool m_isAway = false;
    bool m_isWaiting = false;
    bool m_isOutOfReach = false;
};

} // namespace latlab
