// The shield: a cpuset that keeps normal threads off some CPUs. The kernel resets affinities when
// cpusets change, so every thread's affinity is saved first and restored afterwards.
#include "agent/common/util/kernel_text.h"
#include "agent/common/util/text.h"
#include "agent/system/clock.h"
#include "agent/system/cpus.h"
#include "agent/system/cpusets.h"
#include "agent/system/files.h"
#include "agent/system/kernel.h"
#include "agent/system/mounts.h"
#include "agent/system/threads.h"
#include "agent/tune/affinities.h"
#include "agent/tune/knobs.h"

#include <algorithm>
#include <sys/mount.h>
#include <sys/stat.h>

namespace latlab::agent {
namespace {

void put(const std::string& path, const std::string& value) {
    demand(writeText(path, value), "Writing " + value + " to " + path);
}

void makeGroup(const std::string& path) {
    demand(mkdir(path.c_str(), 0755) == 0 ? 0 : errno, "Making " + path);
}

/// Before 6.1, making a partition may move a CPU's own kernel workers to other CPUs. The next work
/// that is queued for that CPU then oopses the kernel.
bool partitionsAreSafe() {
    return kernelIsAtLeast(6, 1);
}

Cpusets mountCpusets() {
    if (const auto sets = Cpusets::mounted()) {
        return *sets;
    }
    makeGroup(ownCpusetMount);
    if (!partitionsAreSafe() || mount("none", ownCpusetMount, "cgroup2", 0, nullptr) != 0 ||
        !Cpusets::mounted()) {
        umount(ownCpusetMount);
        demand(mount("none", ownCpusetMount, "cgroup", 0, "cpuset") == 0 ? 0 : errno,
               "Mounting cpusets, which need CONFIG_CPUSETS");
    }
    return Cpusets::mounted().value_or(Cpusets());
}

/// Threads that the kernel binds stay behind.
void moveAllThreads(const Cpusets& sets, const std::string& from, const std::string& to) {
    for (int pass = 0; pass < 2; ++pass) { // the second pass catches newly created threads
        for (const auto& tid : wordsOf(readText(sets.threadsFile(from), 8U << 20U).value_or(""))) {
            writeText(sets.threadsFile(to), tid);
        }
    }
}

void raiseVersion1(const Cpusets& sets, const CpuList& cpus) {
    for (const auto& [group, own] :
         {std::pair(sets.outside(), without(onlineCpus(), cpus)), {sets.shield(), cpus}}) {
        makeGroup(group);
        put(sets.control(group, "mems"), readText(sets.control(sets.mount, "mems")).value_or("0"));
        put(sets.control(group, "cpus"), formatCpuList(own));
    }
    put(sets.control(sets.shield(), "sched_load_balance"), "0");
    moveAllThreads(sets, sets.mount, sets.outside());
    put(sets.control(sets.mount, "sched_load_balance"), "0");
}

void raiseVersion2(const Cpusets& sets, const CpuList& cpus) {
    put(sets.mount + "/cgroup.subtree_control", "+cpuset");
    makeGroup(sets.shield());
    put(sets.shield() + "/cgroup.type", "threaded"); // so that single threads can join
    // While a child uses the controller, systemd cannot switch it off at the top, as it otherwise
    // does.
    put(sets.shield() + "/cgroup.subtree_control", "+cpuset");
    put(sets.control(sets.shield(), "cpus"), formatCpuList(cpus));
    const std::string partition = sets.control(sets.shield(), "cpus.partition");
    put(partition, "isolated");
    if (const auto state = readText(partition).value_or("invalid"); contains(state, "invalid")) {
        throw refusal("The kernel reports the partition as " + inQuotes(state));
    }
}

bool rememberShield(JournalEntry& entry) {
    rememberAffinities(entry);
    const CpuList cpus = parseCpuList(entry.change.value);
    const auto sets = Cpusets::mounted();
    if (sets && sets->version == 2 && !partitionsAreSafe()) {
        throw refusal("Under cgroup v2, a shield can crash a kernel before 6.1");
    }
    if (!sets && std::ranges::count(privateMounts(), "/proc") > 0) {
        throw refusal("Mount /proc first, or no other program could join the shield");
    }
    if (!sets) {
        return true;
    }
    if (exists(sets->shield())) {
        if (sets->shieldedCpus() == cpus) {
            return false;
        }
        throw refusal("There is a shield on CPU " + formatCpuList(sets->shieldedCpus()) +
                      " already; undo it first");
    }
    std::erase_if(entry.threads, [&](const ThreadFacts& thread) { // other cpusets are left alone
        return sets->version == 1 && sets->groupOf(thread.pid, thread.tid) != sets->mount;
    });
    entry.memo["controllers"] = readText(sets->mount + "/cgroup.subtree_control").value_or("");
    entry.memo["balance"] =
        readText(sets->control(sets->mount, "sched_load_balance")).value_or("1");
    for (const ThreadFacts& thread : entry.threads) {
        if (within(parseCpuList(thread.cpus), cpus)) {
            entry.memo["home " + std::to_string(thread.tid)] =
                sets->groupOf(thread.pid, thread.tid);
        }
    }
    return true;
}

void applyShield(JournalEntry& entry) {
    const CpuList cpus = parseCpuList(entry.change.value);
    const Cpusets sets = mountCpusets();
    (sets.version == 2 ? raiseVersion2 : raiseVersion1)(sets, cpus);
    std::vector<std::string> evicted;
    for (const ThreadFacts& thread : entry.threads) {
        const CpuList wanted = cpusWhileReserved(thread, cpus);
        const auto now = readThread(thread.pid, thread.tid);
        if (now && now->startTicks == thread.startTicks && !wanted.empty() &&
            (within(wanted, cpus) || parseCpuList(now->cpus) != wanted) &&
            placeThread(thread.pid, thread.tid, wanted) == EINVAL) {
            evicted.push_back(thread.name);
        }
    }
    if (!evicted.empty()) {
        throw refusal("It would take their CPUs from " + printable(join(evicted, ", "), 200));
    }
}

void removeGroup(const Cpusets& sets, const std::string& group) {
    for (int attempt = 0; exists(group); ++attempt) {
        moveAllThreads(sets, group, sets.mount);
        if (rmdir(group.c_str()) != 0) {
            demand(errno == EBUSY && attempt < 50 ? 0 : errno, "Removing " + group);
            sleepNs(10 * nsPerMs); // a thread that is ending still counts
        }
    }
}

void lowerShield(const Cpusets& sets, JournalEntry& entry) {
    if (sets.version == 2) {
        writeText(sets.control(sets.shield(), "cpus.partition"), "member");
        removeGroup(sets, sets.shield());
        if (!contains(entry.memo["controllers"], "cpuset")) { // refused if others now use it
            writeText(sets.mount + "/cgroup.subtree_control", "-cpuset");
        }
        return;
    }
    writeText(sets.control(sets.mount, "sched_load_balance"),
              entry.memo["balance"] == "0" ? "0" : "1");
    removeGroup(sets, sets.shield());
    removeGroup(sets, sets.outside());
}

void undoShield(JournalEntry& entry) {
    requireRealSystem();
    auto threads = movableThreads();
    if (const auto sets = Cpusets::mounted()) {
        std::erase_if(threads, [&](const ThreadFacts& thread) {
            return sets->version == 1 && exists(sets->outside()) &&
                   !std::ranges::binary_search(entry.threads, thread.tid, {}, &ThreadFacts::tid) &&
                   !sets->groupOf(thread.pid, thread.tid).starts_with(sets->shield());
        });
        lowerShield(*sets, entry);
        for (const ThreadFacts& thread : threads) {
            const auto home = entry.memo.find("home " + std::to_string(thread.tid));
            if (home != entry.memo.end()) {
                sets->returnHome(thread.pid, thread.tid, home->second);
            }
        }
    }
    umount(ownCpusetMount);
    rmdir(ownCpusetMount);
    restoreAffinities(entry, threads);
}

} // namespace

const Knob shieldKnob{rememberShield, applyShield, undoShield};

} // namespace latlab::agent
