// The targets that the user knows, each with its connection, and which one is chosen.
#pragma once

#include "core/model/requirement.h"
#include "core/session/connection.h"
#include "core/session/target_access.h"
#include "core/store/database_thread.h"

#include <QTimer>

namespace latlab {

class TargetList : public QObject {
    Q_OBJECT

public:
    /// This computer is there at once, and always first. The saved boards follow when read.
    explicit TargetList(DatabaseThread& database);

    [[nodiscard]] const std::vector<std::shared_ptr<Connection>>& all() const { return m_all; }
    [[nodiscard]] const std::shared_ptr<Connection>& current() const { return m_all.at(m_current); }
    [[nodiscard]] std::size_t currentIndex() const { return m_current; }
    void choose(std::size_t index);
    [[nodiscard]] std::optional<std::size_t> indexOf(const std::string& name) const;

    /// It is empty until the user has stated one.
    [[nodiscard]] Requirement requirementOf(const std::string& target) const;
    [[nodiscard]] Requirement requirement() const {
        return requirementOf(current()->target().name);
    }
    /// For the current target. It holds at once, and `failed` tells if it cannot be stored.
    void require(const Requirement& requirement, const OnFailure& failed);

    [[nodiscard]] TargetAccess& access() { return m_access; }
    /// Whether a job has the current target, or keeps the user from starting another.
    [[nodiscard]] bool isCurrentBusy() const;

    /// Stores a new board, or changes the current target. Then it chooses it and connects.
    void saveAndConnect(const Target& target, bool isNew, const OnFailure& failed);
    /// The connection for reattaching to a run. An unsaved target is listed until the program ends.
    std::shared_ptr<Connection> admit(const Target& target);
    void removeCurrent(const OnFailure& failed);

signals:
    /// The list, the current target or a connection's state has changed.
    void changed();
    /// isCurrentBusy() has changed, or a job in the foreground has begun or ended.
    void busyChanged();
    /// Another target is current, or the current one has another requirement.
    void requirementChanged();
    void asked(latlab::Connection* connection, const latlab::Question& question);
    void unreadable(const latlab::Failure& failure);

private:
    /// Replaces the target of that name, or adds one. Returns its index.
    std::size_t place(const Target& target, const std::string& oldName);

    DatabaseThread& m_database;
    TargetAccess m_access;
    std::pair<bool, bool> m_announcedBusy;
    std::vector<std::shared_ptr<Connection>> m_all;
    std::size_t m_current = 0;
    QTimer m_otherChanged; ///< Announces the changes of the other targets together.
    std::map<std::string, Requirement> m_requirements;
    std::pair<std::string, Requirement> m_announcedRequirement{std::string(localTargetName), {}};
};

} // namespace latlab
