// A stint is a thread's time from one system call in which it may wait for work until the next.
// Once it is known in which of them it does wait for work, its stints are joined into jobs.
#pragma once

#include "agent/jobs/cpu_history.h"
#include "agent/jobs/system_calls.h"
#include <span>

namespace latlab::agent {

/// A system call that a thread is in.
struct Wait {
    const SystemCall* call = nullptr;
    std::uint64_t key = 0; ///< The descriptor or the futex, which tells this wait from others.
    JobPart::Way lock = JobPart::Way::Plain; ///< What kind of futex it is.
    bool isMutex = false;
    bool isRelative = false; ///< Its timeout counts from the call.

    /// No call is set for a futex operation that cannot wait.
    static Wait of(const SystemCall* call, std::span<const std::uint64_t, 3> arguments);

    [[nodiscard]] bool is(SystemCall::Kind kind) const {
        return call != nullptr && call->kind == kind;
    }
    [[nodiscard]] bool isSameAs(const Wait& other) const {
        return call == other.call && key == other.key;
    }
};

/// A JobPart that costs no allocation, and whose names are not looked up yet.
struct Share {
    JobState state = JobState::Running;
    JobPart::Way way = JobPart::Way::Plain;
    Occupant other{};
    const SystemCall* call = nullptr;
    std::uint64_t where = 0;   ///< The descriptor, or the instruction of the first fault.
    std::uint64_t address = 0; ///< Of the first fault.
    std::int64_t ns = 0;
    std::int64_t count = 1;

    /// Asleep in a system call, or outside one, until this ended the wait.
    static Share asleep(const Wait& wait, const Occupant& waker, std::int64_t ns);
    /// Tasks with one name count as one, so that a load of many does not fill the list.
    [[nodiscard]] bool isSameAs(const Share& share) const {
        if (state != share.state) {
            return false;
        }
        if (state == JobState::Blocked) { // whoever ends the wait
            return call == share.call && where == share.where;
        }
        return (state != JobState::Preempted && state != JobState::Locked) ||
               (way == share.way && call == share.call &&
                std::strcmp(other.name.data(), share.other.name.data()) == 0 &&
                (other.task == share.other.task || other.priority >= firstNormalPriority));
    }
};

/// Adds to the equal share, if there is one. A list that is full takes the rest as other tasks.
void addShare(std::vector<Share>& shares, const Share& share);

struct Stint {
    Wait wait{};
    Wait next{};
    std::int64_t enteredNs = 0;
    std::int64_t releasedNs = 0; ///< Before it entered the wait, if its timer was overdue by then.
    std::int64_t endNs = 0;
    bool wasReleased =
        false; ///< Otherwise the call returned at once, for a reason that is unknown.
    ReleasedBy releasedBy = ReleasedBy::Thread;
    Occupant waker{};
    std::int64_t dueNs = 0;      ///< Of the timer, on its own clock; zero if that is not known.
    std::int64_t askedNs = 0;    ///< From when the timer was set until it was due.
    std::vector<Share> shares{}; ///< From the later of its entry and its release.
    std::int64_t cpuNs = 0;
    int cpu = 0;
    int priority = 0;
};

} // namespace latlab::agent
