// The priority ladder: who runs ahead of whom, and the changes that reorder it.
#pragma once

#include "core/checks/evidence.h"

#include <span>

namespace latlab {

struct Rung {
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
std::vector<Rung> ladderOf(const Evidence& evidence);

/// The priority that takes a thread past the next other one above or below, if there is room.
std::optional<int> priorityPast(std::span<const Rung> ladder, int from, bool upward);

Change scheduleChange(const ThreadFacts& thread, const std::string& policy, int priority);
Change affinityChange(const ThreadFacts& thread, const CpuList& cpus);

/// The changes for typed values of "policy", "priority" and "cpus". Throws for a wrong one.
std::vector<Change> threadChanges(const ThreadFacts& thread, const TypedSettings& typed,
                                  const CpuList& online);
/// What a shell has to do before it can pin a thread inside the shield. Often nothing.
std::vector<std::string> commandsToJoinShield(const Snapshot& snapshot, const Change& change);
/// By its id or its name. Throws unless there is exactly one.
const ThreadFacts& threadCalled(const Snapshot& snapshot, const std::string& wanted);

/// A line such as "VmLck" from the status of the user's program.
std::optional<std::int64_t> memoryKib(const Snapshot& snapshot, const char* field);

} // namespace latlab
