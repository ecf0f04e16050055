// Hands each event to the CPU and the thread that it is about. It reads no trace itself.
#pragma once

#include "agent/jobs/program_jobs.h"
#include <set>

namespace latlab::agent {

class ProgramFollower {
public:
    /// `existing` are the threads that were there before the run.
    ProgramFollower(const ProgramJobs::Rules& rules, std::size_t cpuCount,
                    const std::set<int>& existing);

    /// What the scheduler's events show of a thread that has made no system call yet.
    struct Unseen {
        std::int64_t readySinceNs = 0;
        Job longestWait{};
    };

    /// Where and when an event happened, and in which task.
    struct Origin {
        std::int64_t atNs;
        int cpu;
        int task;
    };

    // The events must come in the order of their times. All but the first kind are the program's.
    void take(const KernelEvent& event, int cpu);
    void enterCall(const Origin& origin, std::int64_t number,
                   std::span<const std::uint64_t, 3> arguments);
    void leaveCall(const Origin& origin);
    void setTimer(const Origin& origin, std::int64_t timer, std::int64_t dueNs);
    void beginFault(const Origin& origin, std::uint64_t instruction, std::uint64_t address);
    void endFault(const Origin& origin);
    void endThread(const Origin& origin);
    /// Events are missing until this time.
    void lose(std::int64_t untilNs);

    /// Call it after each batch of events.
    void attend(std::int64_t atNs);
    void finish(std::int64_t atNs);
    void report(Update& update) { m_jobs.report(update); }

    [[nodiscard]] bool hasJobs() const { return m_jobs.hasJobs(); }
    [[nodiscard]] const FollowedThreads& threads() const { return m_threads; }
    /// Those of the existing threads that have not made a system call yet.
    [[nodiscard]] const std::map<int, Unseen>& unseen() const { return m_unseen; }

private:
    FollowedThread* find(int tid);
    /// Null while events are missing.
    FollowedThread* running(const Origin& origin);
    void followUnseen(const KernelEvent& event, int cpu);
    void fireTimer(const KernelEvent& event, int cpu);

    Surroundings m_around;
    FollowedThreads m_threads;
    ProgramJobs m_jobs;
    std::map<int, Unseen> m_unseen;
    std::array<std::pair<int, FollowedThread*>, 64> m_recent{}; ///< What find() last gave.
    std::set<int> m_blinded; ///< Threads whose state was lost with the events.
    std::unordered_map<std::int64_t, OwnTimer> m_timers;
    std::int64_t m_blindUntilNs = INT64_MIN;
};

} // namespace latlab::agent
