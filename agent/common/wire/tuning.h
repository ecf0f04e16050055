// A change to a target's settings, and its outcome.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace latlab {

struct Change {
    enum class Kind {
        File,       ///< Writes the value to the path in the subject.
        Irq,        ///< Confines the interrupt with that number to a list of CPUs.
        Schedule,   ///< Gives the thread with that id a policy and a priority, as in "fifo 80".
        ThreadCpus, ///< Confines the thread with that id to a list of CPUs.
        Shield,     ///< Reserves a list of CPUs with a cpuset. It has no subject.
        FreeCpus,   ///< Takes a list of CPUs out of other tasks' affinities. It has no subject.
        Network     ///< Sets a card's setting, such as "net:eth0/rx-usecs".
    };

    Kind kind = Kind::File;
    std::string subject;
    std::string value;
    std::string name{};          ///< A thread's or an interrupt's; numbers differ between boots.
    std::int64_t startTicks = 0; ///< Distinguishes threads that reuse an id.
    std::string check{};         ///< The finding that it fixes.
    bool needed = false;         ///< The interrupt is one that the user's work waits for.
    std::string forCpus{};       ///< The real-time CPUs that it was chosen for, if they matter.

    /// It changes the affinity of every task.
    [[nodiscard]] bool movesAllTasks() const {
        return kind == Kind::Shield || kind == Kind::FreeCpus;
    }
    [[nodiscard]] bool sameSetting(const Change& other) const {
        return kind == other.kind && subject == other.subject && startTicks == other.startTicks;
    }
    bool operator==(const Change&) const = default;
};

struct ChangeRecord {
    enum class State {
        Applied,
        Pending, ///< An interrupt that will move when it next fires.
        Unmovable,
        Refused,
        Undone,
        UndonePending, ///< An interrupt has its old mask, but is not back on its old CPU.
        UndoRefused
    };
    enum class Owner { Kept, ThisConnection, AnotherConnection };

    Change change;
    std::string before{};
    State state = State::Applied;
    Owner owner = Owner::ThisConnection;
    std::string note{}; ///< The reason for any state but Applied and Undone.

    [[nodiscard]] bool holds() const { return state == State::Applied || state == State::Pending; }
    [[nodiscard]] bool isTemporary() const { return holds() && owner != Owner::Kept; }
    [[nodiscard]] bool wasRefused() const {
        return state == State::Unmovable || state == State::Refused;
    }
    bool operator==(const ChangeRecord&) const = default;
};

/// Changes that are not kept are temporary: they are undone when the connection ends.
struct Apply {
    std::vector<Change> changes;
    bool keep = false;
};

/// An empty list of checks means all checks, here and below.
struct Undo {
    std::vector<std::string> checks;
    bool ownTemporaryOnly = false;
};

/// Keeps temporary changes after the connection ends.
struct Keep {
    std::vector<std::string> checks;
};

/// The name of the cpuset that holds the shielded CPUs.
inline constexpr const char* shieldName = "latlab";
/// Where the lab mounts cpusets if the target has not mounted them.
inline constexpr const char* ownCpusetMount = "/dev/latlab-cpuset";

} // namespace latlab
