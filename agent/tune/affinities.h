// The affinities of all tasks, for the changes that take some CPUs away from them.
#pragma once

#include "agent/tune/journal.h"

namespace latlab::agent {

/// The CPUs that the entry's memo lists as online, and that are now offline.
CpuList cpusGoneOffline(const JournalEntry& entry);
Failure offlineRefusal(const CpuList& offline);

/// All threads but those that the kernel binds, by their ids.
std::vector<ThreadFacts> movableThreads();

/// Saves every thread's affinity in the entry. Its CPUs must be some, not all, of those online.
void rememberAffinities(JournalEntry& entry);

/// A thread's affinity while the CPUs are reserved. One that was pinned there stays, unless it is
/// the agent's own.
CpuList cpusWhileReserved(const ThreadFacts& thread, const CpuList& reserved);

/// The affinity that a thread should have once the change in this entry is undone.
std::string cpusAfterUndo(const JournalEntry& entry, const ThreadFacts& thread);

/// Gives each of these threads that affinity. If a CPU is offline, it does what it can, and then
/// refuses, so that the entry stays for a later undo.
void restoreAffinities(JournalEntry& entry, const std::vector<ThreadFacts>& threads);

} // namespace latlab::agent
