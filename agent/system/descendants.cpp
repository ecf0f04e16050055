#include "agent/system/descendants.h"

#include "agent/system/clock.h"
#include "agent/system/files.h"
#include "agent/system/threads.h"

#include <algorithm>
#include <csignal>
#include <map>
#include <sys/prctl.h>
#include <sys/wait.h>

namespace latlab::agent {

void adoptOrphans() {
    prctl(PR_SET_CHILD_SUBREAPER, 1);
}

std::vector<Descendant> descendants(const std::vector<pid_t>& spared) {
    const std::string realProc = "/proc/self/../"; // even with LATLAB_SYSTEM_ROOT
    const std::int64_t tickNs = nsPerSecond / sysconf(_SC_CLK_TCK);
    std::multimap<pid_t, Descendant> byParent;
    for (const pid_t pid : idsIn(realProc)) {
        const StatLine stat(realProc + std::to_string(pid) + '/');
        if (stat.has(17) && std::ranges::count(spared, pid) == 0) {
            const auto parent = static_cast<pid_t>(stat.field(4));
            const std::int64_t ticks =
                stat.field(14) + stat.field(15) + stat.field(16) + stat.field(17);
            byParent.insert({parent, {pid, parent, ticks * tickNs}});
        }
    }
    std::vector<Descendant> found;
    const auto takeChildrenOf = [&](pid_t parent) {
        while (const auto child = byParent.extract(parent)) {
            found.push_back(child.mapped());
        }
    };
    takeChildrenOf(getpid());
    for (std::size_t done = 0; done < found.size();) {
        takeChildrenOf(found[done++].pid);
    }
    return found;
}

std::vector<pid_t> endDescendants(const std::vector<pid_t>& spared) {
    for (const std::int64_t limitNs = nowNs() + 500 * nsPerMs;; sleepNs(2 * nsPerMs)) {
        const std::vector<Descendant> left = descendants(spared);
        std::vector<pid_t> immune;
        for (const Descendant& process : left) {
            const bool refused = kill(process.pid, SIGKILL) != 0 && errno == EPERM;
            if (waitpid(process.pid, nullptr, WNOHANG) <= 0 && refused) {
                immune.push_back(process.pid);
            }
        }
        // A process that waits for a disk or a CPU dies later.
        if (left.empty() || nowNs() > limitNs) {
            return immune;
        }
    }
}

} // namespace latlab::agent
