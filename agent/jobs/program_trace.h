// Sets the kernel up to report what a program's threads do, and feeds that to a ProgramFollower.
#pragma once

#include "agent/jobs/program_follower.h"
#include "agent/trace/merger.h"
#include "agent/trace/perf.h"

namespace latlab::agent {

class ProgramTrace {
public:
    /// One instance takes what all CPUs do. The other takes only the events of the followed
    /// threads, and the kernel adds their new threads and children to it.
    explicit ProgramTrace(Tracing& tracing);

    /// Call one of these two first: with no task to follow, the kernel would report all.
    void follow(const std::set<int>& tids) const;
    /// Its children are followed, but not the task itself.
    void followChildrenOf(int tid);
    void enableEvents();
    void setRecording(bool on) const;

    /// Returns the number of events that were lost.
    std::int64_t read(std::int64_t untilNs, ProgramFollower& follower);

    [[nodiscard]] std::size_t cpuCount() const {
        return static_cast<std::size_t>(m_cpus.back()) + 1;
    }
    /// Whether the last reading had so many events that the next should come soon.
    [[nodiscard]] bool wasBusy() const { return m_wasBusy; }
    /// Why page faults are missing, if any are.
    [[nodiscard]] const std::optional<std::string>& faultProblem() const { return m_faultProblem; }

private:
    struct Fault {
        ProgramFollower::Origin origin;
        bool isEnd;
        std::uint64_t instruction;
        std::uint64_t address;
    };

    void sampleFaults();
    void readFaults(bool areNeeded);
    void takeOwn(const TraceRecord& record, int cpu, ProgramFollower& follower) const;

    CpuList m_cpus;
    TraceInstance m_all;
    TraceInstance m_own;
    std::optional<KernelEvents> m_kernel;
    EventFormat m_enter;
    EventFormat m_timer;
    int m_leaveType = -1;
    int m_exitType = -1;
    TraceField m_number;
    TraceField m_arguments;
    TraceField m_timerId;
    TraceField m_timerDue;
    int m_ignored = 0;
    bool m_wasBusy = true; ///< A program is busiest while it starts.
    TraceMerger m_merger;
    std::map<int, PerfRing> m_faultRings;
    std::vector<Descriptor> m_faultEvents;
    std::vector<Fault> m_faults;
    std::optional<std::string> m_faultProblem;
};

} // namespace latlab::agent
