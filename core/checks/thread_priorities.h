// The ranking of threads by priority, and the changes that reorder it.
#pragma once

#include "core/checks/evidence.h"

#include <span>

namespace latlab {

struct RankedThread {
    enum class Kind { Irq, Kernel, Application };

    ThreadFacts thread;
    Kind kind = Kind::Application;
    bool watched = false; ///< It belongs to the user's program. Only those have the rates below.
    std::optional<double> faultsPerSecond{};
    std::optional<double> migrationsPerSecond{};
    std::optional<std::int64_t> timerSlackNs{};
    std::optional<std::int64_t> lastCpu{};
};

/// Every real-time thread and every thread of the user's program, highest first.
std::vector<RankedThread> rankThreads(const Evidence& evidence);

/// The priority that moves a thread past its neighbour above or below, if there is room.
std::optional<int> priorityPast(std::span<const RankedThread> ranking, int from, bool upward);

Change scheduleChange(const ThreadFacts& thread, const std::string& policy, int priority);
Change affinityChange(const ThreadFacts& thread, const CpuList& cpus);

/// The changes for typed values of "policy", "priority" and "cpus". Throws for a wrong one.
std::vector<Change> threadChanges(const ThreadFacts& thread, const TypedSettings& typed,
                                  const CpuList& online);
/// What a shell has to do before it can pin a thread inside the shield. Often nothing.
std::vector<std::string> commandsToJoinShield(const Snapshot& snapshot, const Change& change);
/// Finds a thread by its id or its name. Throws unless exactly one matches.
const ThreadFacts& threadCalled(const Snapshot& snapshot, const std::string& wanted);

/// A line such as "VmLck" from the status of the user's program.
std::optional<std::int64_t> memoryKib(const Snapshot& snapshot, const char* field);

} // namespace latlab
