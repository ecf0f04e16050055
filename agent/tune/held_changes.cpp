#include "agent/tune/held_changes.h"

#include "agent/tune/journal.h"
#include "agent/tune/tuner.h"

namespace latlab::agent {
namespace {

/// Returns whether there are any temporary changes.
bool markTemporaryChanges(const std::string& run) {
    Journal journal;
    bool any = false;
    for (JournalEntry& entry : journal.entries) {
        if (!entry.connection.empty()) {
            entry.run = run;
            any = true;
        }
    }
    if (any) {
        journal.save();
    }
    return any;
}

} // namespace

HeldChanges::HeldChanges(bool needed) {
    if (needed && markTemporaryChanges(m_run)) {
        m_guard = forkGuard([this] { undoAbandonedChanges(m_run); });
    }
}

void HeldChanges::release() noexcept {
    if (!m_guard.lifeline) {
        return;
    }
    try {
        markTemporaryChanges("");
        undoAbandonedChanges();
    } catch (const std::exception&) { // the guard tries again, and so does the next connection
    }
    m_guard.lifeline.close();
}

} // namespace latlab::agent
