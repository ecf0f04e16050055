#include "core/lab/target_book.h"

#include <algorithm>

namespace latlab {

TargetBook::TargetBook(Library& library) : m_library(library) {
    place({}, {});
    const auto takeSaved = [this](const std::vector<Target>& saved) {
        for (const Target& target : saved) {
            place(target, target.name);
        }
        if (m_all.front()->target().rootAccess == RootAccess::None) { // so it asks nothing
            m_all.front()->open();
        }
        emit changed();
    };
    m_library.ask(
        this, [](Store& store) { return store.targets(); }, takeSaved,
        [this](const Failure& failure) { emit unreadable(failure); });
}

std::size_t TargetBook::place(const Target& target, const std::string& oldName) {
    auto slot = std::ranges::find_if(
        m_all, [&](const auto& known) { return known->target().name == oldName; });
    if (slot == m_all.end()) {
        slot = m_all.emplace(slot);
    }
    if (!*slot || (*slot)->target() != target) {
        *slot = std::make_shared<Connection>(target);
        Connection* connection = slot->get();
        connect(connection, &Connection::changed, this, &TargetBook::changed);
        connect(connection, &Connection::asked, this,
                [this, connection](const Question& question) { emit asked(connection, question); });
    }
    return static_cast<std::size_t>(slot - m_all.begin());
}

void TargetBook::choose(std::size_t index) {
    m_current = std::min(index, m_all.size() - 1);
    emit changed();
}

void TargetBook::saveAndConnect(const Target& target, bool isNew, const OnFailure& failed) {
    const std::string oldName = isNew ? "" : current()->target().name;
    const auto save = [target, oldName](Store& store) {
        if (oldName != localTargetName) {
            checkBoard(target);
        }
        store.saveTarget(target, oldName);
    };
    const auto adopt = [this, target, oldName] {
        choose(place(target, oldName));
        current()->open();
    };
    m_library.ask(this, save, adopt, failed);
}

std::shared_ptr<Connection> TargetBook::admit(const Target& target) {
    for (const auto& known : m_all) {
        const Target& saved = known->target();
        // The agent must run as the same user, and the run may have had a key of its own.
        if (saved.name == target.name &&
            (saved.rootAccess == RootAccess::None) == (target.rootAccess == RootAccess::None) &&
            (!saved.identityFile.empty() || target.identityFile.empty())) {
            return known;
        }
    }
    std::shared_ptr<Connection> connection = m_all.at(place(target, target.name));
    emit changed();
    return connection;
}

void TargetBook::removeCurrent(const OnFailure& failed) {
    const std::string name = current()->target().name;
    const auto forget = [this, name] {
        std::erase_if(m_all, [&](const auto& known) {
            return known != m_all.front() && known->target().name == name;
        });
        choose(0);
    };
    m_library.ask(
        this, [name](Store& store) { store.deleteTarget(name); }, forget, failed);
}

} // namespace latlab
