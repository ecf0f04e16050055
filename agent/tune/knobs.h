// The kinds of setting that the agent can change. Each function throws a refusal, with the reason.
#pragma once

#include "agent/common/util/failure.h"
#include "agent/tune/journal.h"

#include <span>

namespace latlab::agent {

struct Knob {
    /// Saves what the undo needs, and changes nothing. Returns false if the value is already set.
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
extern const Knob networkKnob;

/// An x86 interrupt moves only when it next fires. These wait briefly, once for a whole batch.
void settleAppliedIrqs(std::span<JournalEntry> entries);
void settleUndoneIrqs(std::span<JournalEntry> entries);
/// Notices that a pending interrupt has moved since.
void refreshIrq(JournalEntry& entry);

Failure refusal(const std::string& reason);
/// Throws for an errno value other than zero.
void demand(int error, const std::string& what = {});
/// Refuses if the thread is real-time, never sleeps, and these CPUs include CPU 0, which the rest
/// of the system depends on.
void refuseLockUp(const ThreadFacts& thread, const std::string& cpus);
/// Refuses on a fake system, where the files are fake but threads and mounts are real.
void requireRealSystem();

} // namespace latlab::agent
