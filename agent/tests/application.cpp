// The application test: follows the user's own program through the kernel's trace, and times its
// jobs.
#include "agent/common/catalog/availability.h"
#include "agent/common/catalog/common_parameters.h"
#include "agent/common/catalog/keep_samples.h"
#include "agent/common/util/kernel_text.h"
#include "agent/common/util/text.h"
#include "agent/jobs/program_trace.h"
#include "agent/jobs/user_program.h"
#include "agent/measure/traced.h"
#include "agent/record/ready_tasks.h"
#include "agent/system/clock.h"
#include "agent/system/cpus.h"
#include "agent/system/threads.h"

#include <csignal>
#include <sched.h>
#include <sys/wait.h>

namespace latlab::key {
constexpr Key<Nanoseconds> startup{"startup"};
} // namespace latlab::key

namespace latlab::agent {
namespace {

using namespace describe;

class ProgramObserver : public Observer {
public:
    ProgramObserver(const Settings& settings, Tracing& tracing, const CpuList& cpus)
        : m_settings(settings) {
        const std::vector<std::string> words = itemsOf(settings.get(key::tasks));
        if (words.empty()) {
            m_launched.emplace(settings,
                               settings.get(key::cpus).empty() ? housekeepingCpus() : cpus);
            m_trace.emplace(tracing).followChildrenOf(m_launched->leader());
        } else {
            m_existing = threadsOfPrograms(words);
            m_trace.emplace(tracing).follow(m_existing);
            std::set<int> meanwhile = threadsOfPrograms(words);
            std::erase_if(meanwhile, [this](int tid) { return !m_existing.insert(tid).second; });
            m_trace->follow(meanwhile);
        }
        m_trace->enableEvents();
    }

    [[nodiscard]] pid_t helper() const override { return m_launched ? m_launched->leader() : 0; }

    void arm() override { m_trace->setRecording(true); }

    void begin(std::int64_t startNs, std::optional<Nanoseconds> deadline) override {
        m_readNs = m_startNs = startNs;
        m_follower.emplace(ProgramJobs::Rules{startNs, startNs + m_settings.nsOf(key::startup),
                                              Deadlines(m_settings, deadline),
                                              keptAboveNs(m_settings).value_or(INT64_MAX),
                                              allowedMissesOf(m_settings).window},
                           m_trace->cpuCount(), m_existing);
        // The trace must be read before it is overwritten. Loads must not inherit this priority.
        if (applyScheduling({SCHED_OTHER | SCHED_RESET_ON_FORK}) == 0) {
            runAheadOfLoads();
        }
        if (m_launched) {
            m_launched->start();
        }
    }

    std::int64_t attend() override {
        // A quiet target is read with the supervisor's own ticks, which saves waking it for that.
        const std::int64_t pollNs = (m_trace->wasBusy() ? 25 : 100) * nsPerMs;
        const auto nextNs = [&] {
            return m_startNs + ((m_readNs + unsettledNs - m_startNs) / pollNs + 1) * pollNs;
        };
        if (nowNs() >= nextNs()) {
            readUntil(nowNs() - unsettledNs);
        }
        return nextNs() - nowNs();
    }

    std::optional<Ending> ownEnding() override {
        const bool isGone = m_launched
                                ? m_launched->status().has_value()
                                : m_follower->threads().empty() && m_follower->unseen().empty();
        if (!isGone) {
            return std::nullopt;
        }
        if (m_launched) {
            m_launched->takeOutput(nowNs() - m_startNs, m_news);
        }
        const int status = m_launched ? m_launched->status().value_or(0) : 0;
        const std::string said =
            m_launched && !m_launched->lastLine().empty()
                ? " Its last line was " + inQuotes(m_launched->lastLine()) + '.'
                : "";
        // These are the shell's statuses for a command that it cannot run or find.
        if (WIFEXITED(status) && (WEXITSTATUS(status) == 126 || WEXITSTATUS(status) == 127)) {
            return Ending{RunState::Failed,
                          brokenFailure("program-not-started",
                                        "The program could not be started. The shell said: " +
                                            m_launched->lastLine(),
                                        "Check that the file is on the target and is executable. "
                                        "The command runs under /bin/sh in the home folder.")};
        }
        const std::int64_t durationNs = m_settings.nsOf(key::duration);
        if (status != 0 || nowNs() - m_startNs < durationNs) {
            const bool hasSpun =
                (WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status) - 128) == SIGXCPU;
            m_warnings.add(
                m_news, "program-ended",
                "The program " + (m_launched ? describeExit(status) : "ended") + " after " +
                    roundedTime(static_cast<double>(nowNs() - m_startNs)) + '.' + said +
                    (hasSpun ? " The lab ends a program once one of its real-time threads has had "
                               "half a second of CPU time without sleeping."
                             : " Keep it running for the whole run."));
        }
        return Ending{};
    }

    void finish(std::int64_t atNs) override {
        const std::int64_t durationNs = m_settings.nsOf(key::duration);
        sleepNs(unsettledNs);
        readUntil(m_startNs + (durationNs > 0 ? std::min(atNs, durationNs) : atNs));
        m_follower->finish(m_readNs);
        m_trace->setRecording(false);
        noteUnseen();
        if (m_launched) {
            m_launched->end();
        }
    }

    void report(Update& update) override {
        if (m_launched) {
            m_launched->takeOutput(update.endNs, m_news);
        }
        if (const auto& problem = m_trace->faultProblem()) {
            m_warnings.add(m_news, "faults-not-seen",
                           "Page faults are missing, and their time counts as running. " +
                               *problem);
        }
        if (m_lost > 0) {
            m_warnings.add(m_news, "samples-lost",
                           "The agent could not read the kernel's trace in time, so jobs are "
                           "missing and the true "
                           "maximum may be higher. Use a lighter load, or leave a CPU free of "
                           "real-time work.");
        }
        std::ranges::move(std::exchange(m_news.events, {}), std::back_inserter(update.events));
        std::ranges::move(std::exchange(m_news.warnings, {}), std::back_inserter(update.warnings));
        update.metrics[lostEventsMetric] = m_lost;
        m_follower->report(update);
    }

private:
    void readUntil(std::int64_t atNs) {
        const std::int64_t durationNs = m_settings.nsOf(key::duration);
        const std::int64_t untilNs = durationNs > 0 ? std::min(atNs, m_startNs + durationNs) : atNs;
        if (untilNs > m_countedNs) {
            m_lost += m_trace->read(m_countedNs = untilNs, *m_follower);
            m_follower->attend(untilNs);
        }
        m_readNs = std::max(atNs, m_countedNs);
    }

    /// A thread that spins or is starved makes no system call, so the trace has nothing of it.
    void noteUnseen() {
        for (const auto& [tid, unseen] : m_follower->unseen()) {
            if (const auto thread = readThread(tid, tid);
                thread && thread->isRealTime() && readyStateOf(tid)) {
                m_warnings.add(m_news, "no-jobs",
                               "The real-time thread " + inQuotes(thread->name) +
                                   " never waited for work. It polls, or it gets no CPU time.");
            }
        }
    }

    Settings m_settings;
    std::optional<LaunchedProgram> m_launched;
    std::set<int> m_existing;
    std::optional<ProgramTrace> m_trace;
    std::optional<ProgramFollower> m_follower;
    std::int64_t m_startNs = 0;
    std::int64_t m_readNs = 0;
    std::int64_t m_countedNs = 0; ///< It stays at the end of the duration.
    std::int64_t m_lost = 0;
    Update m_news; ///< Holds events and warnings until the next report.
    FirstWarnings m_warnings;
};

TestPlan planApplication(const Settings& settings, const CpuList& cpus) {
    TestPlan plan;
    plan.tracing = std::make_shared<Tracing>();
    plan.observer = std::make_shared<ProgramObserver>(settings, *plan.tracing, cpus);
    plan.sliceNs = nsPerSecond;
    for (const SeriesInfo& info : seriesOfThread({.cpus = formatCpuList(cpus)}, "No thread")) {
        plan.series.push_back({info});
    }
    // The worker only holds /dev/cpu_dma_latency, and ends the run on time.
    const Loop wait = [durationNs = settings.nsOf(key::duration)](const SharedCounters& counters) {
        while (!timeIsUp(counters.control(), durationNs)) {
            sleepNs(100 * nsPerMs);
        }
    };
    plan.tasks.push_back({"latlab-wait", std::nullopt, [wait] { return Loop(wait); }});
    return plan;
}

void checkApplication(const Settings& settings) {
    if (itemsOf(settings.get(key::tasks)).empty() == trimmed(settings.get(key::launch)).empty()) {
        throw settingFailure(
            "This test needs a running program or a command to launch, but not both.",
            "Name the program (--set tasks=NAME), or give the command (--set launch=COMMAND).");
    }
    std::ignore = Deadlines(settings);
}

std::optional<Failure> whyNoFollowing(const Facts& facts, const Settings& /*settings*/) {
    if (facts.contains("kernel_release") && !releaseIsAtLeast(facts.at("kernel_release"), 4, 7)) {
        return unavailable("The target's kernel cannot trace a program with its children.",
                           "It needs Linux 4.7 or later.");
    }
    return whyNoEventTracing(facts);
}

Parameters applicationParameters() {
    Parameter tasks =
        line(key::tasks, "Program", "none",
             "Running programs to follow: names or ids of processes, with commas between them. "
             "Their threads and children are followed too, also those that start later.");
    tasks.offers = Parameter::Offers::Processes;
    return {
        prominent(tasks),
        prominent(line(key::launch, "Or launch", "no command",
                       "A command to start with the run, and to end with it. It runs under /bin/sh "
                       "in the home folder, with the agent's privileges.")),
        runDuration(),
        line(key::deadlines, "Deadlines", "each thread's period",
             "Deadlines for single threads, by name or id, such as control=500us,sensor=2ms. The "
             "others have the run's deadline, or else their period."),
        prominent(
            unset("any", span(key::onlyPeriod, "For period", 0ns, 0ns, 100s,
                              "The run's deadline applies only to the threads with this period. "
                              "The others have their own period as their deadline."))),
        unset("automatic",
              span(key::startup, "Start-up", 0ns, 0ns, 1h,
                   "Jobs in this time from the start of the run are not judged. Automatic leaves "
                   "out each new thread's time until it has been through its loop once.")),
        cpuList("all", "Where your program runs. A launched program starts on these CPUs, a stall "
                       "load holds them, and the agent stays off them.")};
}

TestDescription describeApplication() {
    // Deep sleep stays allowed, to see the program under its usual conditions.
    return {{"application", "Your own program",
             "Follows your program, unmodified, from inside the kernel. It cuts each thread's time "
             "into jobs, judges their response "
             "times, and finds what delays them: locks, page faults, I/O or other tasks.",
             applicationParameters() + surroundings(false), checkApplication},
            {"response time",
             "a thread's release",
             {"the thread runs, and may be preempted or blocked"},
             "its next wait for work"},
            {.sampling = Sampling::Jobs,
             .summary = Summary::Findings,
             .whyUnavailable = whyNoFollowing}};
}

const RegisteredTest applicationTest(15, describeApplication(), planApplication);

} // namespace
} // namespace latlab::agent
