#include "core/session/target_list.h"

#include "core/store/target_store.h"

#include <algorithm>

namespace latlab {

TargetList::TargetList(DatabaseThread& database) : m_database(database) {
    place({}, {});
    m_otherChanged.setSingleShot(true);
    connect(&m_otherChanged, &QTimer::timeout, this, &TargetList::changed);
    const auto announceBusy = [this] {
        const std::pair busy(isCurrentBusy(), m_access.hasForegroundJob());
        if (std::exchange(m_announcedBusy, busy) != busy) {
            emit busyChanged();
        }
    };
    connect(&m_access, &TargetAccess::changed, this, announceBusy);
    connect(this, &TargetList::changed, this, announceBusy, Qt::QueuedConnection);
    connect(this, &TargetList::changed, this, [this] {
        const std::pair now(current()->target().name, requirement());
        if (std::exchange(m_announcedRequirement, now) != now) {
            emit requirementChanged();
        }
    });
    m_database.ask(
        this, [](TargetStore store) { return store.requirements(); },
        [this](std::map<std::string, Requirement> stored) { m_requirements.merge(stored); },
        [this](const Failure& failure) { emit unreadable(failure); });
    const auto takeSaved = [this](const std::vector<Target>& saved) {
        for (const Target& target : saved) {
            place(target, target.name);
        }
        if (m_all.front()->target().rootAccess == RootAccess::None) { // then it asks no password
            m_all.front()->open();
        }
        emit changed();
    };
    m_database.ask(
        this, [](TargetStore store) { return store.targets(); }, takeSaved,
        [this](const Failure& failure) { emit unreadable(failure); });
}

std::size_t TargetList::place(const Target& target, const std::string& oldName) {
    const std::size_t index = indexOf(oldName).value_or(m_all.size());
    auto& slot = index < m_all.size() ? m_all[index] : m_all.emplace_back();
    if (!slot || slot->target() != target) {
        slot = std::make_shared<Connection>(target);
        Connection* connection = slot.get();
        connect(connection, &Connection::changed, this, [this, connection] {
            if (m_current < m_all.size() && connection == current().get()) {
                emit changed();
            } else if (!m_otherChanged.isActive()) {
                m_otherChanged.start(100);
            }
        });
        connect(connection, &Connection::asked, this,
                [this, connection](const Question& question) { emit asked(connection, question); });
    }
    return index;
}

Requirement TargetList::requirementOf(const std::string& target) const {
    const auto found = m_requirements.find(target);
    return found == m_requirements.end() ? Requirement() : found->second;
}

void TargetList::require(const Requirement& requirement, const OnFailure& failed) {
    const std::string name = current()->target().name;
    m_requirements[name] = requirement;
    m_database.ask(
        this, [name, requirement](TargetStore store) { store.saveRequirement(name, requirement); },
        [] {}, failed);
    emit changed();
}

bool TargetList::isCurrentBusy() const {
    return m_access.hasForegroundJob() || m_access.isInUse(current()->target().name);
}

std::optional<std::size_t> TargetList::indexOf(const std::string& name) const {
    const auto found =
        std::ranges::find(m_all, name, [](const auto& one) { return one->target().name; });
    return found == m_all.end() ? std::nullopt : std::optional<std::size_t>(found - m_all.begin());
}

void TargetList::choose(std::size_t index) {
    m_current = std::min(index, m_all.size() - 1);
    emit changed();
}

void TargetList::saveAndConnect(const Target& target, bool isNew, const OnFailure& failed) {
    const std::string oldName = isNew ? "" : current()->target().name;
    const auto save = [target, oldName](TargetStore store) {
        if (oldName != localTargetName) {
            checkBoard(target);
        }
        store.saveTarget(target, oldName);
    };
    const auto adopt = [this, target, oldName] {
        if (const auto moved = m_requirements.extract(oldName)) {
            m_requirements[target.name] = moved.mapped();
        }
        choose(place(target, oldName));
        current()->open();
    };
    m_database.ask(this, save, adopt, failed);
}

std::shared_ptr<Connection> TargetList::admit(const Target& target) {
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

void TargetList::removeCurrent(const OnFailure& failed) {
    const std::string name = current()->target().name;
    const auto forget = [this, name] {
        std::erase_if(m_all, [&](const auto& known) {
            return known != m_all.front() && known->target().name == name;
        });
        m_requirements.erase(name);
        choose(0);
    };
    m_database.ask(
        this, [name](TargetStore store) { store.deleteTarget(name); }, forget, failed);
}

} // namespace latlab
