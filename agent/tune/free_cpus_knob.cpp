// Frees some CPUs by taking them out of the affinity of every task that is not pinned there. New
// tasks inherit that. Unlike a cpuset, it leaves any program free to pin itself to those CPUs.
#include "agent/common/util/text.h"
#include "agent/system/cpus.h"
#include "agent/system/threads.h"
#include "agent/tune/affinities.h"
#include "agent/tune/knobs.h"

#include <cerrno>

namespace latlab::agent {
namespace {

/// An interrupt's thread is left out, since it follows its interrupt.
std::vector<ThreadFacts> threadsToMove() {
    auto threads = movableThreads();
    std::erase_if(threads, [](const ThreadFacts& thread) { return thread.servesIrq(); });
    return threads;
}

bool hasToLeave(const ThreadFacts& thread, const CpuList& freed) {
    const CpuList wanted = cpusWhileReserved(thread, freed);
    return !wanted.empty() && wanted != parseCpuList(thread.cpus);
}

bool rememberFreeCpus(JournalEntry& entry) {
    rememberAffinities(entry);
    demand(geteuid() == 0 ? 0 : EPERM);
    return true;
}

void applyFreeCpus(JournalEntry& entry) {
    const CpuList freed = parseCpuList(entry.change.value);
    std::vector<std::string> stayed;
    for (int pass = 0; pass < 3; ++pass) { // later passes catch newly created threads
        stayed.clear();
        for (const ThreadFacts& thread : threadsToMove()) {
            // A real-time thread that never sleeps would starve the rest of the system.
            if (hasToLeave(thread, freed) &&
                ((thread.isRealTime() && neverSleeps(thread)) ||
                 (!setAffinity(cpusWhileReserved(thread, freed), thread.tid) && errno != ESRCH))) {
                stayed.push_back(thread.name);
            }
        }
    }
    if (const auto first = readThread(1, 1); first && hasToLeave(*first, freed)) {
        throw refusal("The init process cannot be moved, so new processes would still start there");
    }
    if (!stayed.empty()) {
        entry.note = "These could not be moved: " + printable(join(stayed, ", "), 200);
    }
}

void undoFreeCpus(JournalEntry& entry) {
    requireRealSystem();
    for (int pass = 0; pass < 2; ++pass) {
        restoreAffinities(entry, threadsToMove());
    }
}

} // namespace

const Knob freeCpusKnob{rememberFreeCpus, applyFreeCpus, undoFreeCpus};

} // namespace latlab::agent
