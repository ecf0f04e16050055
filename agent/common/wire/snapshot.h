// The raw data about a target at one moment, which the desktop's checklist evaluates.
#pragma once

#include "agent/common/util/facts.h"
#include "agent/common/util/failure.h"
#include "agent/common/util/units.h"
#include "agent/common/wire/tuning.h"

#include <algorithm>
#include <map>
#include <optional>

namespace latlab {

struct ThreadFacts {
    int tid = 0;
    int pid = 0;
    std::string name{};
    bool kernel = false;
    bool bound = false; ///< The kernel lets nobody change its affinity.
    std::string policy = "other";
    int priority = 0;
    std::string cpus{};
    std::int64_t startTicks = 0;

    [[nodiscard]] bool isRealTime() const {
        return policy == "fifo" || policy == "rr" || policy == "deadline";
    }
    /// The priority, with the deadline policy above all and normal threads at zero.
    [[nodiscard]] int rank() const { return policy == "deadline" ? 100 : priority; }
    [[nodiscard]] bool servesIrq() const { return kernel && name.starts_with("irq/"); }
    bool operator==(const ThreadFacts&) const = default;
};

/// What a thread of the user's program did during a survey's window.
struct ThreadActivity {
    int tid = 0;
    std::int64_t faults = 0;
    std::optional<std::int64_t> migrations{};
    std::optional<std::int64_t> timerSlackNs{};
    std::optional<std::int64_t> cpu{}; ///< Where it last ran.

    bool operator==(const ThreadActivity&) const = default;
};

/// A device that the user's loop waits for.
struct LoopDevice {
    std::string name;   ///< An interface, or a file in /dev without that folder.
    std::string reason; ///< Why it counts, such as "the route to 10.0.0.2".
    bool isPresent = true;
    bool isNetwork = false;
    bool carriesLab = false; ///< The lab's own connection may run over it.
    /// The names of the folders on its path in /sys/devices, and so of its adapter and its bus.
    std::vector<std::string> parts{};
    std::vector<std::string> irqs{}; ///< Their numbers.

    bool operator==(const LoopDevice&) const = default;
};
inline constexpr std::size_t maxNamedDevices = 16;

struct Snapshot {
    Facts facts;
    /// By path. A file that does not exist is in neither map. Devices appear as text, and a
    /// compressed file in hexadecimal.
    Facts files;
    Facts unreadable; ///< Why each of these files could not be read.
    Facts earlier;    ///< The counters among the files, as they were when the window began.
    std::int64_t windowNs = 0;
    std::vector<ThreadFacts> threads;
    int watchedPid = 0;
    std::vector<ThreadActivity> watched;
    std::vector<ChangeRecord> journal;
    std::vector<LoopDevice> devices;

    bool operator==(const Snapshot&) const = default;
};

/// The warning for a run if active changes were undone between these two snapshots.
inline std::optional<Warning> tuningChange(const Snapshot& start, const Snapshot& end) {
    if (std::ranges::count_if(end.journal, &ChangeRecord::holds) >=
        std::ranges::count_if(start.journal, &ChangeRecord::holds)) {
        return std::nullopt;
    }
    return Warning{
        "tuning-changed",
        "During the run, another connection ended, and its temporary changes were undone."};
}

struct Survey {
    int priority = 80;           ///< The real-time priority to try.
    Nanoseconds window{};        ///< How long to count interrupts and faults for.
    std::string process{};       ///< A name or a process id to watch.
    bool interruptsOnly = false; ///< Reads nothing but the counters and the interrupts' CPUs.
    std::vector<std::string> devices{}; ///< As the user named them. Otherwise the process's count.
    std::vector<std::string> knownFiles{}; ///< They are left out, since the desktop has them.
};

} // namespace latlab
