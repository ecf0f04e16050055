// Child processes that cannot outlive their parent.
#pragma once

#include "agent/common/util/descriptor.h"
#include "agent/common/util/failure.h"

#include <functional>
#include <optional>
#include <string>
#include <sys/types.h>
#include <vector>

namespace latlab::agent {

/// The failure for a fork that failed with this errno value.
Failure noProcess(int error);

/// Makes a socket pair: keeps one end in `ours` and returns the other.
Descriptor pairWith(Descriptor& ours);

/// The reading end and the writing end. Neither survives exec.
std::pair<Descriptor, Descriptor> makePipe();

/// Runs a function in a forked child, which exits with 0 if the function returns and with 1 if it
/// throws. The caller must have one thread.
pid_t forkChild(const std::function<void()>& body);
/// The same, but the kernel kills the child when the caller dies.
pid_t forkBound(const char* name, const std::function<void()>& body);

/// Closes every descriptor but these, and points the standard three at /dev/null.
void keepOnly(const std::vector<int>& descriptors);

/// A process that outlives its parent, to clean up after it.
struct Guard {
    pid_t pid = 0;
    Descriptor lifeline;
};

/// The guard calls `tidy` once every copy of its lifeline is closed, which happens however the
/// caller ends. It holds on to the descriptor `keep` until then.
Guard forkGuard(const std::function<void()>& tidy, int keep = -1);

/// An id for the calling process that no later process can have.
std::string ownIdentity();
bool stillLives(const std::string& identity);

/// A child from forkBound that leads a process group. The whole group ends with this object.
class ProcessTree {
public:
    ProcessTree(const char* name, const std::vector<int>& keep, const std::function<void()>& body);
    ProcessTree(const ProcessTree&) = delete;
    ProcessTree& operator=(const ProcessTree&) = delete;
    ~ProcessTree() { kill(); }

    [[nodiscard]] pid_t leader() const { return m_leader; }
    /// The leader's status from waitpid, once it has ended.
    std::optional<int> exitStatus();
    /// Waits a bounded time for the leader to end.
    bool waitFor(int milliseconds);
    void kill();

private:
    pid_t m_leader;
    std::optional<int> m_status;
};

} // namespace latlab::agent
