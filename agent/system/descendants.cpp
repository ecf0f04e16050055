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

void endDescendants(const std::vector<pid_t>& spared) {
    const std::int64_t limitNs = nowNs() + 500 * nsPerMs;
    for (auto left = descendants(spared); !left.empty(); left = descendants(spared)) {
        for (const Descendant& process : left) {
            kill(process.pid, SIGKILL);
            waitpid(process.pid, nullptr, WNOHANG);
        }
        if (nowNs() > limitNs) { // one that waits for a disk or a CPU dies when it gets it
            return;
        }
        sleepNs(2 * nsPerMs);
    }
}

} // namespace latlab::agent
