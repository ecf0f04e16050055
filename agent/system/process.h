// Child processes that cannot outlive their parent.
#pragma once

#include "agent/protocol/descriptor.h"
#include "agent/protocol/failure.h"

#include <functional>
#include <optional>
#include <string>
#include <sys/types.h>
#include <vector>

namespace latlab::agent {

/// For the errno value of a fork.
Failure noProcess(int error);

/// Makes a socket pair: keeps one end in `ours` and returns the other.
Descriptor pairWith(Descriptor& ours);

/// The reading end and the writing end. Neither survives exec.
std::pair<Descriptor, Descriptor> makePipe();

/// Runs a function in a forked child, which the kernel kills when the caller dies. The child
/// exits with 0 if the function returns and with 1 if it throws. The caller must have one thread.
pid_t forkBound(const char* name, const std::function<void()>& body);

/// Closes every descriptor but these, and points the standard three at /dev/null.
void keepOnly(const std::vector<int>& descriptors);

/// A process that outlives its parent, to tidy up after it.
struct Guard {
    pid_t pid = 0;
    Descriptor lifeline;
};

/// The guard calls `tidy` once every copy of its lifeline is closed, which happens however the
/// caller ends. It holds on to the descriptor `keep` until then.
Guard forkGuard(const std::function<void()>& tidy, int keep = -1);

/// Names the calling process, in a way that no later one can be mistaken for it.
std::string ownIdentity();
bool stillLives(const std::string& identity);

/// A bound child that leads a process group. The whole group ends with this object.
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
