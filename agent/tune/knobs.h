// The kinds of setting that the agent can change. Each function throws a refusal, with the reason.
#pragma once

#include "agent/protocol/failure.h"
#include "agent/tune/journal.h"

#include <span>

namespace latlab::agent {

struct Knob {
    /// Fills in what undoing needs, and changes nothing. Returns false if the value is in force.
    bool (*remember)(JournalEntry&);
    /// Makes the change, and reads it back.
    void (*apply)(JournalEntry&);
    /// Works from any state that a crash in `apply` or in itself can leave, and on an entry that
    /// was never applied.
    void (*undo)(JournalEntry&);
};

extern const Knob fileKnob;
extern const Knob irqKnob;
extern const Knob scheduleKnob;
extern const Knob threadCpusKnob;
extern const Knob shieldKnob;
extern const Knob freeCpusKnob;

/// An x86 interrupt moves only when it next fires. These give a batch of them one short wait.
void settleAppliedIrqs(std::span<JournalEntry> entries);
void settleUndoneIrqs(std::span<JournalEntry> entries);
/// Notices that a pending interrupt has moved since.
void refreshIrq(JournalEntry& entry);

Failure refusal(const std::string& reason);
/// Throws for an errno value other than zero.
void demand(int error, const std::string& what = {});
/// Refuses if the thread is real-time, never sleeps, and these CPUs include the first one, which
/// the rest of the system counts on.
void refuseLockUp(const ThreadFacts& thread, const std::string& cpus);
/// Threads and mounts are real even where the files are made up.
void requireRealSystem();

} // namespace latlab::agent
