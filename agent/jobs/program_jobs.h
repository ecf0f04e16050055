// Learns the loop of each thread of a program from its stints, and then counts its jobs.
#pragma once

#include "agent/jobs/deadlines.h"
#include "agent/jobs/worst_jobs.h"
#include "agent/measure/test_plan.h"
#include <list>
#include <unordered_map>

namespace latlab::agent {

struct FollowedThread {
    StintCutter cutter;
    int tid = 0;
    std::int64_t firstSeenNs = 0;
    bool isNew = true; ///< It started during the run, and so has a start-up.
    Abi abi = 0;
    std::array<char, 25> name{};
    std::optional<Job> firstWait{}; ///< For the CPU, before its first system call in the run.
    std::vector<Stint> early{};     ///< Its stints, for as long as its loop is not known.
    ThreadProfile::Startup startup{};
    std::optional<JobJoiner> joiner{};
    ThreadTotals* totals = nullptr; ///< Null if it has no series.
};
using FollowedThreads = std::unordered_map<int, FollowedThread>;

class ProgramJobs {
public:
    struct Rules {
        std::int64_t startNs = 0;
        std::int64_t startupNs = 0; ///< No job that was released before this is judged.
        Deadlines deadlines;
        std::int64_t keptAboveNs = INT64_MAX; ///< For raw samples.
        std::int64_t missWindow = 0;
    };

    ProgramJobs(Rules rules, const FollowedThreads& threads, Surroundings& around);

    void take(FollowedThread& thread, Stint stint);
    void noteClose(std::uint64_t descriptor, std::int64_t atNs);
    /// Events were lost, so its open job and its early stints are incomplete.
    static void forget(FollowedThread& thread);
    /// Call it before the thread is removed.
    void noteExit(FollowedThread& thread, std::int64_t atNs);
    /// Call it now and then, for each thread.
    void attend(FollowedThread& thread, std::int64_t atNs);
    /// At the end of the run, for each thread that is left.
    void finish(FollowedThread& thread, std::int64_t atNs);
    /// After the calls for each thread.
    void completeTraces(std::int64_t atNs, bool isEnd);
    /// After that, at the end of the run.
    void finish(std::int64_t atNs);

    void report(Update& update);
    [[nodiscard]] bool hasJobs() const { return !m_totals.empty(); }

private:
    void settle(FollowedThread& thread, std::size_t leastReleases, bool mayWait = false);
    [[nodiscard]] ThreadProfile describe(const FollowedThread& thread, const LoopShape& loop) const;
    ThreadTotals* addTotals(ThreadProfile profile);
    void examineBeginning(FollowedThread& thread, const Job& first);
    void count(FollowedThread& thread, const Job& job);
    void finishOpenJob(FollowedThread& thread, std::int64_t atNs);
    void warn(const char* id, const FollowedThread& thread, const std::string& rest);

    Rules m_rules;
    const FollowedThreads& m_threads;
    Surroundings& m_around;
    ThreadTotals::Program m_program;
    std::list<ThreadTotals> m_totals;
    std::size_t m_seriesCount = 2;
    bool m_isFirstTaken = false; ///< The first two series are kept for a thread that is judged.
    WorstJobs m_worst;
    std::vector<std::int64_t> m_closedNs;                      ///< By descriptor.
    std::vector<std::pair<std::string, std::int64_t>> m_ended; ///< Threads that should have stayed.
    std::int64_t m_firstJobNs = INT64_MAX;                     ///< Of those with a deadline.
    std::int64_t m_shortestDeadlineNs = INT64_MAX;
    std::int64_t m_overdueNs = 0;
    bool m_hasChanged = false;
    Update m_news; ///< Holds the warnings until the next report.
    FirstWarnings m_warnings;
};

} // namespace latlab::agent
