#include "agent/tune/affinities.h"

#include "agent/common/util/kernel_text.h"
#include "agent/system/cpus.h"
#include "agent/system/files.h"
#include "agent/system/threads.h"
#include "agent/tune/knobs.h"

#include <algorithm>

namespace latlab::agent {
namespace {

CpuList cpusInMemo(const JournalEntry& entry, const char* name) {
    const auto found = entry.memo.find(name);
    return found == entry.memo.end() ? CpuList() : parseCpuList(found->second);
}

} // namespace

CpuList cpusGoneOffline(const JournalEntry& entry) {
    return without(cpusInMemo(entry, "online"), onlineCpus());
}

Failure offlineRefusal(const CpuList& offline) {
    return refusal("CPU " + formatCpuList(offline) +
                   " is offline, so no thread can be assigned to it. Undo again once it is online");
}

std::vector<ThreadFacts> movableThreads() {
    auto threads = allThreads();
    std::erase_if(threads, [](const ThreadFacts& thread) { return thread.bound; });
    std::ranges::sort(threads, {}, &ThreadFacts::tid);
    return threads;
}

void rememberAffinities(JournalEntry& entry) {
    requireRealSystem();
    const CpuList cpus = parseCpuList(entry.change.value);
    entry.before = "none";
    entry.memo["online"] = formatCpuList(onlineCpus());
    if (!within(cpus, onlineCpus()) || cpus == onlineCpus()) {
        throw refusal("These CPUs must be online, and so must at least one other");
    }
    entry.threads = movableThreads();
}

CpuList cpusWhileReserved(const ThreadFacts& thread, const CpuList& reserved) {
    const CpuList own = parseCpuList(thread.cpus);
    return within(own, reserved) && !thread.name.starts_with("latlab-") ? own
                                                                        : without(own, reserved);
}

std::string cpusAfterUndo(const JournalEntry& entry, const ThreadFacts& thread) {
    const CpuList reserved = parseCpuList(entry.change.value);
    const CpuList online = cpusInMemo(entry, "online");
    const CpuList lost = cpusInMemo(entry, "offline");
    // The kernel may add or drop offline CPUs in an affinity, so the comparison ignores them.
    const auto has = [known = without(online, lost), now = parseCpuList(thread.cpus)](
                         const CpuList& cpus) { return common(now, known) == common(cpus, known); };
    const auto old = std::ranges::lower_bound(entry.threads, thread.tid, {}, &ThreadFacts::tid);
    ThreadFacts was{.cpus = formatCpuList(online)};
    if (old != entry.threads.end() && old->tid == thread.tid &&
        old->startTicks == thread.startTicks) {
        was = *old;
    } else if (!entry.threads.empty() && entry.threads.front().tid == 1) {
        was.cpus = entry.threads.front().cpus; // it began later, so it would have inherited these
    }
    // Keep an affinity that neither we nor a cpuset gave the thread: somebody chose it.
    const bool reset = entry.change.kind == Change::Kind::Shield &&
                       (has(without(online, reserved)) || has(online));
    const bool ours = has(cpusWhileReserved(was, reserved)) || has(parseCpuList(was.cpus));
    return ours || reset ? was.cpus : thread.cpus;
}

void restoreAffinities(JournalEntry& entry, const std::vector<ThreadFacts>& threads) {
    const CpuList offline = cpusGoneOffline(entry);
    entry.memo["offline"] = formatCpuList(together(cpusInMemo(entry, "offline"), offline));
    bool incomplete = false;
    for (const ThreadFacts& thread : threads) {
        const CpuList cpus = parseCpuList(cpusAfterUndo(entry, thread));
        const auto has = [&] {
            const auto now = readThread(thread.pid, thread.tid);
            return now ? parseCpuList(now->cpus) : cpus;
        };
        if (has() != cpus) {
            setAffinity(cpus, thread.tid);
            incomplete = incomplete || overlap(without(cpus, has()), offline);
        }
    }
    if (incomplete) {
        throw offlineRefusal(offline);
    }
}

} // namespace latlab::agent
