// The targets that the user knows, each with its connection, and which one is chosen.
#pragma once

#include "core/lab/connection.h"
#include "core/store/library.h"

namespace latlab {

class TargetBook : public QObject {
    Q_OBJECT

public:
    /// This computer is there at once, and always first. The saved boards follow when read.
    explicit TargetBook(Library& library);

    [[nodiscard]] const std::vector<std::shared_ptr<Connection>>& all() const { return m_all; }
    [[nodiscard]] const std::shared_ptr<Connection>& current() const { return m_all.at(m_current); }
    [[nodiscard]] std::size_t currentIndex() const { return m_current; }
    void choose(std::size_t index);

    /// Stores a new board, or changes the current target. Then it chooses it and connects.
    void saveAndConnect(const Target& target, bool isNew, const OnFailure& failed);
    /// The connection for getting back to a run. A target that is not saved is listed until the
    /// program ends.
    std::shared_ptr<Connection> admit(const Target& target);
    void removeCurrent(const OnFailure& failed);

signals:
    /// The list, the choice or a connection's state.
    void changed();
    void asked(latlab::Connection* connection, const latlab::Question& question);
    void unreadable(const latlab::Failure& failure);

private:
    /// Replaces the target of that name, or adds one. Returns its index.
    std::size_t place(const Target& target, const std::string& oldName);

    Library& m_library;
    std::vector<std::shared_ptr<Connection>> m_all;
    std::size_t m_current = 0;
};

} // namespace latlab
