// The list of changes on the target, with what undoes each. It is written before they are made.
#pragma once

#include "agent/common/util/descriptor.h"
#include "agent/common/wire/snapshot.h"

namespace latlab::agent {

struct JournalEntry : ChangeRecord {
    std::string connection{};           ///< The owner of a temporary change; empty once it is kept.
    Facts memo{};                       ///< Other data that the undo needs.
    std::vector<ThreadFacts> threads{}; ///< As they were before a shield.
    std::string run{}; ///< A detached run's supervisor, which also holds a temporary change.
};

/// Holds the journal's lock for as long as it lives.
class Journal {
public:
    /// Entries from an earlier boot are dropped, since the reboot undid their changes.
    Journal();

    /// Replaces the file in one step. Throws if it cannot.
    void save() const;

    std::vector<JournalEntry> entries; ///< Oldest first.

private:
    Descriptor m_folder;
    Descriptor m_lock;
    std::string m_bootId;
};

} // namespace latlab::agent
