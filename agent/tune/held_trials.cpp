#include "agent/tune/held_trials.h"

#include "agent/tune/journal.h"
#include "agent/tune/tuner.h"

namespace latlab::agent {
namespace {

/// Returns whether there are any trials.
bool markTrials(const std::string& run) {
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

HeldTrials::HeldTrials(bool needed) {
    if (needed && markTrials(m_run)) {
        m_guard = forkGuard([this] { undoAbandonedTrials(m_run); });
    }
}

void HeldTrials::release() noexcept {
    if (!m_guard.lifeline) {
        return;
    }
    try {
        markTrials("");
        undoAbandonedTrials();
    } catch (const std::exception&) { // the guard tries again, and so does the next connection
    }
    m_guard.lifeline.close();
}

} // namespace latlab::agent
