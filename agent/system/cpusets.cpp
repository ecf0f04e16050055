#include "agent/system/cpusets.h"

#include "agent/common/util/kernel_text.h"
#include "agent/common/util/text.h"
#include "agent/system/cpus.h"
#include "agent/system/files.h"
#include "agent/system/mounts.h"
#include "agent/system/threads.h"

#include <algorithm>
#include <cerrno>
#include <unistd.h>

namespace latlab::agent {
namespace {

/// Changing a process's cgroup can reset the affinity of all its threads.
void moveProcess(int pid, const std::string& group) {
    const auto threads = threadsOf(pid);
    writeText(group + "/cgroup.procs", std::to_string(pid));
    for (const ThreadFacts& thread : threads) {
        setAffinity(parseCpuList(thread.cpus), thread.tid);
    }
}

} // namespace

std::optional<Cpusets> Cpusets::mounted() {
    for (const auto& [folder, type, options] : allMounts()) {
        if (type == "cgroup2" &&
            contains(readText(folder + "/cgroup.controllers").value_or(""), "cpuset")) {
            return Cpusets{2, folder, "cpuset."};
        }
        if (type == "cgroup" && std::ranges::count(options, "cpuset") > 0) {
            return Cpusets{1, folder, std::ranges::count(options, "noprefix") > 0 ? "" : "cpuset."};
        }
    }
    return std::nullopt;
}

std::string Cpusets::shield() const {
    return mount + '/' + shieldName;
}

std::string Cpusets::outside() const {
    return version == 2 ? mount : shield() + "-outside";
}

std::string Cpusets::control(const std::string& group, const char* name) const {
    return group + '/' + prefix + name;
}

std::string Cpusets::threadsFile(const std::string& group) const {
    return group + (version == 2 ? "/cgroup.threads" : "/tasks");
}

CpuList Cpusets::shieldedCpus() const {
    return cpusInList(readText(control(shield(), "cpus")).value_or("")).value_or(CpuList());
}

std::string Cpusets::groupOf(int pid, int tid) const {
    for (const auto& line : readLines(threadFolder(pid, tid) + "cgroup")) {
        const auto fields = split(line, ':');
        if (fields.size() >= 3 &&
            (version == 2 ? fields[0] == "0" : contains(fields[1], "cpuset"))) {
            const std::string path = line.substr(fields[0].size() + fields[1].size() + 2);
            return path == "/" ? mount : mount + path;
        }
    }
    return mount;
}

void Cpusets::returnHome(int pid, int tid, const std::string& group) const {
    const auto shielded = [&](const ThreadFacts& thread) {
        return (version == 2 || thread.tid == tid) && groupOf(pid, thread.tid) == shield();
    };
    if (group.empty() || group == shield() || groupOf(pid, tid) == group ||
        std::ranges::any_of(threadsOf(pid), shielded)) {
        return;
    }
    if (version == 2) {
        moveProcess(pid, group);
    } else if (const auto thread = readThread(pid, tid); thread && group != mount) {
        writeText(threadsFile(group), std::to_string(tid));
        setAffinity(parseCpuList(thread->cpus), tid);
    }
}

CpuList openShieldedCpus() {
    const auto sets = isFakeSystem() ? std::nullopt : Cpusets::mounted();
    return sets && access(sets->threadsFile(sets->shield()).c_str(), W_OK) == 0
               ? sets->shieldedCpus()
               : CpuList();
}

int placeThread(int pid, int tid, const CpuList& cpus) {
    if (const CpuList shielded = openShieldedCpus(); !shielded.empty()) {
        const Cpusets sets = Cpusets::mounted().value_or(Cpusets());
        const auto enter = [&](const std::string& group) {
            return writeText(sets.threadsFile(group), std::to_string(tid));
        };
        if (!within(cpus, shielded)) {
            if (sets.groupOf(pid, tid) == sets.shield()) {
                enter(sets.outside());
            }
        } else if (enter(sets.shield()) == EOPNOTSUPP) {
            // Version 2 moves single threads only within their process's subtree.
            moveProcess(pid, sets.mount);
            enter(sets.shield());
        }
    }
    return setAffinity(cpus, tid) ? 0 : errno;
}

} // namespace latlab::agent
