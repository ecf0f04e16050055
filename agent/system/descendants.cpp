#include "agent/system/descendants.h"

#include "agent/protocol/text.h"
#include "agent/system/clock.h"
#include "agent/system/files.h"

#include <algorithm>
#include <csignal>
#include <map>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace latlab::agent {

void adoptOrphans() {
    prctl(PR_SET_CHILD_SUBREAPER, 1);
}

std::vector<Descendant> descendants(const std::vector<pid_t>& spared) {
    const std::string realProc = "/proc/self/../"; // even in a made-up system
    const std::int64_t tickNs = nsPerSecond / sysconf(_SC_CLK_TCK);
    std::multimap<pid_t, Descendant> byParent;
    for (const std::string& name : namesIn(realProc)) {
        const auto pid = static_cast<pid_t>(parseInteger(name).value_or(0));
        const std::string stat = pid > 0 ? readText(realProc + name + "/stat").value_or("") : "";
        const auto fields = split(stat.substr(stat.rfind(')') + 1), ' ');
        if (fields.size() > 15 && std::ranges::count(spared, pid) == 0) {
            const auto field = [&](std::size_t number) { // as proc(5) counts them
                return parseInteger(fields[number - 2]).value_or(0);
            };
            const auto parent = static_cast<pid_t>(field(4));
            byParent.insert(
                {parent, {pid, parent, (field(14) + field(15) + field(16) + field(17)) * tickNs}});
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
        if (left.empty() ||
            nowNs() > limitNs) { // one that waits for a disk or a CPU dies when it gets it
            return immune;
        }
    }
}

} // namespace latlab::agent
