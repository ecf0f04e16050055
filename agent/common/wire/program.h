// What the agent reports about the threads of the user's program, and about their jobs. A job
// lasts from a thread's release until it next waits for work. docs/application.md has the rules.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace latlab {

/// The kernel's priorities run from -1 for deadline tasks, through real-time ones, to 139.
inline constexpr int firstNormalPriority = 100;

/// What a job spends its time on. These numbers are stored.
enum class JobState : std::uint8_t {
    Running,
    Waking, ///< The kernel's own way from the release to the CPU.
    Preempted,
    Faulting,
    Locked,  ///< Asleep until another thread lets it continue.
    Blocked, ///< Asleep on a file, a socket, a terminal or a timer.
    Behind   ///< Released, while the thread was still busy with earlier jobs.
};
inline constexpr std::array jobStateNames{"running", "waking",  "preempted", "faulting",
                                          "lock",    "blocked", "behind"};

struct JobPart {
    /// What else is known about a lock or a preemption. These numbers are stored.
    enum class Way : std::uint8_t {
        Plain,
        NoInheritance, ///< A lock of the program whose holder keeps its own priority.
        Inheritance,
        Barrier,   ///< Another kind of futex, whose waker may have held nothing.
        Interrupt, ///< `other` is an interrupt or a softirq.
        LateTimer  ///< `other` ran while the kernel's timer thread should have woken the job.
    };

    JobState state = JobState::Running;
    Way way = Way::Plain;
    std::string other{}; ///< What ran instead, or the thread that ended the wait.
    int otherTid = 0;
    int otherPriority = 0;
    std::string call{};  ///< The system call in which it slept.
    std::string place{}; ///< The file, or where in the program a fault happened.
    std::int64_t ns = 0;

    bool operator==(const JobPart&) const = default;
};

/// One kind of part, over all jobs of a thread.
struct PartTotal {
    JobPart worst{};            ///< In the job in which it was longest.
    std::int64_t worstAtNs = 0; ///< When that job ended.
    std::int64_t totalNs = 0;
    std::int64_t count = 0; ///< Of the faults, waits or preemptions.
    std::int64_t jobs = 0;
    /// The jobs that it made miss their deadline, and those that it brought close to it as well.
    std::int64_t misses = 0;
    std::int64_t threats = 0;

    bool operator==(const PartTotal&) const = default;
};

enum class ReleasedBy : std::uint8_t { Timer, RelativeTimer, Device, Thread };
inline constexpr std::array releaserNames{"timer", "relative-timer", "device", "thread"};

struct ThreadProfile {
    struct Startup {
        std::int64_t ns = 0; ///< From its first system call until its first judged job.
        std::int64_t jobs = 0;
        std::int64_t faults = 0;

        bool operator==(const Startup&) const = default;
    };

    std::size_t series = 0; ///< Of its response times. That of its execution times follows.
    int tid = 0;
    std::string name{};
    std::string policy{};
    int priority = 0; ///< The kernel's number.
    std::string cpus{};
    int cpu = 0; ///< Where its last job ended.
    ReleasedBy releasedBy = ReleasedBy::Thread;
    std::string releaser{}; ///< The thread or the interrupt.
    std::string waitsIn{};
    std::int64_t periodNs = 0; ///< Zero if it has none, as for the next three.
    std::int64_t deadlineNs = 0;
    std::int64_t sleepNs = 0; ///< What a relative timer was set to.
    std::int64_t shortestGapNs = 0;
    bool isBackground = false; ///< It is not meant to be on time.
    std::int64_t misses = 0;
    std::int64_t worstBlockedNs = 0;
    /// The longest time that one job lost to the kernel, to other programs and to lower priorities.
    std::int64_t worstLatencyNs = 0;
    Startup startup{};
    std::vector<PartTotal> parts{};
    /// What a SCHED_DEADLINE thread has declared to the kernel.
    std::int64_t runtimeNs = 0;
    std::int64_t declaredDeadlineNs = 0;

    [[nodiscard]] bool isRealTime() const { return priority < firstNormalPriority; }
    /// The verdict covers it. Without a deadline there is then no verdict.
    [[nodiscard]] bool isJudged() const {
        return deadlineNs > 0 || (isRealTime() && !isBackground);
    }
    bool operator==(const ThreadProfile&) const = default;
};
inline constexpr std::size_t maxThreads = 64;
inline constexpr std::size_t maxParts = 32;

/// One of a thread's worst jobs, with what happened around it. Times count from the run's start.
struct JobTrace {
    struct Span {
        /// The first three are what a CPU did, and the rest what a thread of the program did.
        enum class Kind : std::uint8_t { Task, Irq, Softirq, Ready, Blocked, Faulting };

        Kind kind = Kind::Task;
        int cpu = 0;
        int task = 0;
        int priority = 0;
        std::int64_t startNs = 0;
        std::int64_t endNs = 0;
        std::string name{};

        bool operator==(const Span&) const = default;
    };
    struct Wake {
        std::int64_t atNs = 0;
        int cpu = 0;
        int waker = 0; ///< Zero for an interrupt.
        int woken = 0;

        bool operator==(const Wake&) const = default;
    };
    struct Release {
        std::int64_t atNs = 0;
        int task = 0;
        std::int64_t deadlineNs = 0; ///< From the release; zero if it has none.

        bool operator==(const Release&) const = default;
    };

    int slot = 0; ///< It replaces an earlier job of the run with this number.
    std::string name{};
    int priority = 0;
    std::int64_t deadlineNs = 0;
    std::vector<JobPart> parts{};         ///< They add up to the response time.
    std::map<int, std::string> threads{}; ///< Those of the program that have a span.
    std::vector<Span> spans{};
    std::vector<Wake> wakes{};
    std::vector<Release> releases{};
    bool isThinned = false; ///< Spans were left out, or had been overwritten.

    bool operator==(const JobTrace&) const = default;
};
/// The limit for each of a job trace's lists.
inline constexpr std::size_t maxJobSpans = 600;

} // namespace latlab
