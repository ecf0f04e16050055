// The list of changes on the target, with what undoes each. It is written before they are made.
#pragma once

#include "agent/protocol/descriptor.h"
#include "agent/protocol/snapshot.h"

namespace latlab::agent {

struct JournalEntry : ChangeRecord {
    std::string connection{};           ///< The one whose trial it is; empty once it is kept.
    Facts memo{};                       ///< What else undoing needs.
    std::vector<ThreadFacts> threads{}; ///< As they were before a shield.
    std::string run{}; ///< The supervisor of a detached run, for which a trial lasts too.
};

/// Holds the journal's lock for as long as it lives.
class Journal {
public:
    /// Entries from an earlier boot are dropped, since their changes went with it.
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
