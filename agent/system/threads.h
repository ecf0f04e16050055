// The threads on the target, as /proc shows them.
#pragma once

#include "agent/common/wire/snapshot.h"

namespace latlab::agent {

/// "/proc/PID/task/TID/".
std::string threadFolder(int pid, int tid);

/// The "stat" file of a process or a thread. The name in it may hold spaces and brackets.
class StatLine {
public:
    /// The folder ends with a slash.
    explicit StatLine(const std::string& folder);

    /// Fields are numbered as in proc(5). A missing one is zero.
    [[nodiscard]] std::int64_t field(std::size_t number) const;
    [[nodiscard]] bool has(std::size_t number) const { return m_fields.size() + 2 >= number; }
    /// The kernel's letter for the state. A task that is gone counts as dead, "X".
    [[nodiscard]] char state() const { return m_fields.empty() ? 'X' : m_fields[0][0]; }
    /// A zombie has ended too, although its parent has not reaped it yet.
    [[nodiscard]] bool hasEnded() const { return state() == 'Z' || state() == 'X'; }

    std::string name;

private:
    std::vector<std::string> m_fields;
};

/// Nothing for a thread that has ended.
std::optional<ThreadFacts> readThread(int pid, int tid);
/// Finds a thread by its id alone. Returns nothing if a later thread has reused the id.
std::optional<ThreadFacts> findThread(int tid, std::int64_t startTicks);

std::vector<ThreadFacts> threadsOf(int pid);
std::vector<ThreadFacts> allThreads();

/// True if the thread stays runnable for a fifth of a second.
bool neverSleeps(const ThreadFacts& thread);

/// The thread's counters since it started.
std::optional<ThreadActivity> readActivity(int pid, int tid);

} // namespace latlab::agent
