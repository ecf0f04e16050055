#include "agent/jobs/program_jobs.h"

#include "agent/common/util/text.h"
#include "agent/common/verdict/evidence.h"
#include "agent/system/clock.h"
#include "agent/system/cpus.h"
#include <sched.h>

namespace latlab::agent {
namespace {

/// A loop is inferred from the stints of at least this long, unless there are very many.
constexpr std::int64_t learningNs = 500 * nsPerMs;
constexpr std::size_t maxEarlyStints = 4096;

std::string timeOf(std::int64_t ns) {
    return roundedTime(static_cast<double>(ns));
}

std::int64_t faultsIn(const std::vector<Share>& shares) {
    const auto found = std::ranges::find(shares, JobState::Faulting, &Share::state);
    return found == shares.end() ? 0 : found->count;
}

/// A thread can also be preempted in the job that it was in when the run began.
void noteFirstWait(FollowedThread& thread, const Stint& stint) {
    std::int64_t ns = 0;
    for (const Share& share : stint.shares) {
        ns += share.state == JobState::Preempted ? share.ns : 0;
    }
    if (thread.firstWait && ns > thread.firstWait->responseNs()) {
        thread.firstWait = {.releasedNs = stint.endNs - ns, .endNs = stint.endNs, .cpu = stint.cpu};
    }
}

bool isJudged(const FollowedThread& thread) {
    return thread.totals != nullptr && thread.totals->profile().isJudged();
}

bool isLongSilence(const ThreadProfile& profile, std::int64_t ns) {
    return profile.periodNs > 0 && ns > std::max(10 * profile.periodNs, nsPerSecond);
}

/// The trace has a thread's priority, but neither its policy nor its affinity.
void readScheduling(ThreadProfile& profile) {
    const Scheduling now = currentScheduling(profile.tid);
    const bool isRoundRobin = now.policy == SCHED_RR;
    if (now.policy == SCHED_DEADLINE) {
        profile.runtimeNs = now.runtimeNs;
        profile.declaredDeadlineNs = now.deadlineNs;
    }
    profile.policy = profile.priority < 0    ? "deadline"
                     : !profile.isRealTime() ? "other"
                     : isRoundRobin          ? "rr"
                                             : "fifo";
    if (const CpuList cpus = affinity(profile.tid); !cpus.empty()) {
        profile.cpus = formatCpuList(cpus);
    }
}

/// Joins the early stints, and returns the jobs that follow the start-up. A thread's first time
/// through its loop still binds symbols and touches its stack, and may leave it behind for a while.
std::vector<Job> takeEarlyJobs(FollowedThread& thread, bool isStartup) {
    JobJoiner& joiner = thread.joiner.value();
    std::vector<Job> jobs;
    std::int64_t catchingUpNs = isStartup ? INT64_MAX : 0;
    for (std::size_t i = 0; i < thread.early.size(); ++i) {
        thread.startup.faults += isStartup ? faultsIn(thread.early[i].shares) : 0;
        auto job = joiner.take(std::move(thread.early[i]));
        if (!job) {
            continue;
        }
        if (!isStartup) {
            const bool wasInTime = job->ownNs() < joiner.loop().periodNs;
            catchingUpNs = job->behindNs < catchingUpNs && wasInTime ? job->behindNs : 0;
        }
        if (isStartup || catchingUpNs > 0) {
            ++thread.startup.jobs;
            isStartup = isStartup && i < joiner.loop().firstSteady;
        } else {
            jobs.push_back(std::move(*job));
        }
    }
    thread.early = {};
    return jobs;
}

} // namespace

ProgramJobs::ProgramJobs(Rules rules, const FollowedThreads& threads, Surroundings& around)
    : m_rules(std::move(rules)), m_threads(threads), m_around(around),
      m_program{[&threads](int tid) { return threads.contains(tid); },
                [this](std::uint64_t descriptor, std::int64_t sinceNs) {
                    return descriptor >= m_closedNs.size() ||
                           m_closedNs[static_cast<std::size_t>(descriptor)] > sinceNs;
                }},
      m_closedNs(1024) {}

void ProgramJobs::warn(const char* id, const FollowedThread& thread, const std::string& rest) {
    m_warnings.add(m_news, id, "The thread " + inQuotes(thread.name.data()) + ' ' + rest);
}

void ProgramJobs::noteClose(std::uint64_t descriptor, std::int64_t atNs) {
    if (descriptor < m_closedNs.size()) {
        m_closedNs[static_cast<std::size_t>(descriptor)] = atNs;
    }
}

void ProgramJobs::forget(FollowedThread& thread) {
    thread.early.clear();
    if (thread.joiner) {
        thread.joiner->drop();
    }
}

void ProgramJobs::take(FollowedThread& thread, Stint stint) {
    if (!thread.joiner) {
        if (stint.releasedNs < m_rules.startupNs || stint.wait.call == nullptr) {
            thread.startup.faults += faultsIn(stint.shares);
            return noteFirstWait(thread, stint);
        }
        thread.early.push_back(std::move(stint));
        if (thread.early.size() >= maxEarlyStints) {
            settle(thread, 2);
            // A thread that never sleeps must not fill the memory.
            thread.early.erase(thread.early.begin(),
                               thread.early.begin() + std::ssize(thread.early) / 2);
        }
    } else if (const auto job = thread.joiner->take(std::move(stint))) {
        count(thread, *job);
    }
    if (thread.joiner && thread.joiner->hasLeftLoop()) {
        if (isJudged(thread)) {
            warn("loop-changed", thread,
                 "changed its period, or where it waits for work. Give the time until it is in its "
                 "final loop in the setting startup.");
        }
        thread.joiner.reset();
        thread.totals = nullptr;
        thread.isNew = false;
        thread.startup = {};
    }
}

ThreadProfile ProgramJobs::describe(const FollowedThread& thread, const LoopShape& loop) const {
    ThreadProfile profile{.tid = thread.tid,
                          .name = printable(thread.name.data()),
                          .priority = thread.early.back().priority,
                          .releasedBy = loop.releasedBy,
                          .releaser = printable(loop.releaser.name.data()),
                          .waitsIn = loop.wait.call->name,
                          .periodNs = loop.periodNs,
                          .sleepNs = loop.sleepNs};
    const bool hasUrgentThread = std::ranges::any_of(
        m_totals, [](const ThreadTotals& other) { return !other.profile().isBackground; });
    const bool hasRealTime =
        std::ranges::any_of(m_threads,
                            [](const auto& other) {
                                return other.second.cutter.priority() < firstNormalPriority;
                            }) ||
        std::ranges::any_of(m_totals,
                            [](const ThreadTotals& other) { return other.profile().isRealTime(); });
    const bool isSlow = loop.periodNs >= 100 * nsPerMs;
    // Such as a main thread that sleeps for a second at a time, or one that writes a log.
    profile.isBackground =
        profile.isRealTime() ? isSlow && loop.sleepNs > 0 && hasUrgentThread
                             : loop.periodNs == 0 || (isSlow && (hasUrgentThread || hasRealTime)) ||
                                   (hasRealTime && !loop.isOnGrid &&
                                    (loop.sleepNs == 0 || loop.periodNs >= 10 * nsPerMs));
    readScheduling(profile);
    return profile;
}

ThreadTotals* ProgramJobs::addTotals(ThreadProfile profile) {
    if (m_totals.size() == maxThreads) {
        return nullptr;
    }
    const bool isFirst = !m_isFirstTaken && profile.isJudged();
    m_isFirstTaken = m_isFirstTaken || isFirst;
    profile.series = isFirst ? 0 : std::exchange(m_seriesCount, m_seriesCount + 2);
    const bool isTaken = std::ranges::count(m_totals, profile.name, &ThreadTotals::label) > 0;
    ThreadTotals& totals = m_totals.emplace_back(profile, m_rules.startNs, m_rules.keptAboveNs);
    totals.misses.window = m_rules.missWindow;
    totals.label = profile.name + (isTaken ? " (" + std::to_string(profile.tid) + ')' : "");
    return &totals;
}

void ProgramJobs::settle(FollowedThread& thread, std::size_t leastReleases, bool mayWait) {
    const auto loop = thread.early.size() >= leastReleases ? findLoop(thread.early) : std::nullopt;
    // A new thread that sleeps for a time may still be polling for something that it needs to
    // start.
    if (!loop || loop->releases < leastReleases ||
        (mayWait && thread.isNew && loop->releasedBy == ReleasedBy::RelativeTimer)) {
        return;
    }
    ThreadProfile profile = describe(thread, *loop);
    profile.deadlineNs = m_rules.deadlines.assign(profile);
    thread.joiner.emplace(*loop);
    const std::vector<Job> jobs =
        takeEarlyJobs(thread, thread.isNew && m_rules.startupNs <= thread.firstSeenNs);
    if (thread.isNew && !jobs.empty()) {
        profile.startup = thread.startup;
        profile.startup.ns =
            std::max<std::int64_t>(jobs.front().releasedNs - thread.firstSeenNs, 0);
    }
    thread.totals = addTotals(profile);
    if (thread.totals == nullptr && profile.isJudged()) {
        warn("thread-not-recorded", thread,
             "was not recorded, because a run has room for 64 threads. Follow fewer processes.");
    }
    if (!thread.isNew && !jobs.empty() && isJudged(thread)) {
        examineBeginning(thread, jobs.front());
    }
    for (const Job& job : jobs) {
        count(thread, job);
    }
}

/// The job that a thread was in when the run began has no release in the trace.
void ProgramJobs::examineBeginning(FollowedThread& thread, const Job& first) {
    const ThreadProfile& profile = thread.totals->profile();
    auto wait = std::exchange(thread.firstWait, std::nullopt);
    if (m_rules.startupNs > m_rules.startNs || !wait) {
        return;
    }
    if (profile.deadlineNs > 0 && wait->responseNs() > profile.deadlineNs) {
        wait->priority = first.priority;
        wait->shares = {{.state = JobState::Preempted, .ns = wait->responseNs()}};
        count(thread, *wait);
    } else if (const std::int64_t ns = first.releasedNs - m_rules.startNs;
               isLongSilence(profile, ns)) {
        warn("task-not-woken", thread,
             "was not released in the first " + timeOf(ns) +
                 " of the run, although it has a period. If it was still starting, give that time "
                 "in the setting startup.");
    }
}

void ProgramJobs::count(FollowedThread& thread, const Job& job) {
    if (thread.totals == nullptr) {
        return;
    }
    m_hasChanged = true;
    thread.totals->add(job, m_program);
    m_around.releases.push_back({job.releasedNs, thread.tid, thread.totals->profile().deadlineNs});
    if (const std::int64_t deadlineNs = thread.totals->profile().deadlineNs; deadlineNs > 0) {
        m_firstJobNs = std::min(m_firstJobNs, job.releasedNs);
        m_shortestDeadlineNs = std::min(m_shortestDeadlineNs, deadlineNs);
    }
    if (job.oddSleepNs > 0 && isJudged(thread)) {
        warn("loop-changed", thread,
             "slept for " + timeOf(job.oddSleepNs) +
                 " in one cycle, which is far longer than its period. The lab cannot tell whether "
                 "that was part of a job. A loop that sleeps until a time shows that.");
    }
    if (isJudged(thread)) {
        m_worst.offer(job, *thread.totals);
    }
}

void ProgramJobs::attend(FollowedThread& thread, std::int64_t atNs) {
    if (!thread.joiner && !thread.early.empty()) {
        const std::int64_t ageNs = atNs - thread.early.front().enteredNs;
        if (ageNs > learningNs) {
            const bool isYoung = ageNs <= 6 * learningNs;
            settle(thread, isYoung ? 16 : 4, isYoung);
        }
    }
    if (isJudged(thread) && (!thread.cutter.isWaiting() || thread.joiner->open())) {
        const auto& open = thread.joiner->open();
        const std::int64_t ns = atNs - (open ? open->releasedNs : thread.cutter.busySinceNs());
        const std::int64_t deadlineNs = thread.totals->profile().deadlineNs;
        m_overdueNs = deadlineNs > 0 && ns > deadlineNs + nsPerSecond ? std::max(m_overdueNs, ns)
                                                                      : m_overdueNs;
    }
}

void ProgramJobs::noteExit(FollowedThread& thread, std::int64_t atNs) {
    if (!thread.joiner) {
        settle(thread, 4);
    }
    const std::int64_t busyNs = atNs - thread.cutter.busySinceNs();
    if (!thread.joiner && thread.cutter.priority() < firstNormalPriority &&
        thread.firstSeenNs > m_firstJobNs && busyNs > m_shortestDeadlineNs) {
        warn("no-jobs", thread,
             "is real-time, worked for " + timeOf(busyNs) +
                 " and ended without a loop. That is longer than another thread's deadline, and "
                 "the lab cannot judge it.");
    }
    const bool wasFromStart = thread.firstSeenNs - m_rules.startNs < nsPerSecond;
    if (isJudged(thread) && wasFromStart && thread.totals->profile().periodNs > 0) {
        m_ended.emplace_back(thread.totals->label, atNs);
    }
}

/// Leaving out a job that never ended would hide the worst case of all.
void ProgramJobs::finishOpenJob(FollowedThread& thread, std::int64_t atNs) {
    const ThreadProfile& profile = thread.totals->profile();
    const Wait& call = thread.cutter.call();
    const bool isIdle = thread.cutter.isWaiting() && call.isSameAs(thread.joiner->loop().wait);
    const std::int64_t silentNs = atNs - thread.totals->lastEndNs();
    if (isIdle) {
        if (isLongSilence(profile, silentNs)) {
            warn("task-not-woken", thread,
                 "was not released in the last " + timeOf(silentNs) +
                     " of the run, although it has a period.");
        }
        return;
    }
    if (const auto stint = thread.cutter.unfinished(atNs)) {
        thread.joiner->take(*stint);
    }
    const auto& job = thread.joiner->open();
    if (!job || profile.deadlineNs == 0 || job->responseNs() <= profile.deadlineNs) {
        return;
    }
    if (thread.cutter.isWaiting() && !call.isMutex && !call.call->takesDescriptor()) {
        warn("loop-changed", thread,
             "has left its loop, and has been waiting in " + std::string(call.call->name) +
                 " since.");
        return;
    }
    count(thread, *job);
    warn("still-stalled", thread,
         "was in a late job when the run ended. Its time so far counts as a sample, so the true "
         "maximum is higher than shown.");
}

void ProgramJobs::finish(FollowedThread& thread, std::int64_t atNs) {
    if (!thread.joiner) {
        settle(thread, 3);
    }
    if (isJudged(thread)) {
        finishOpenJob(thread, atNs);
    } else if (const std::int64_t ns = atNs - thread.cutter.busySinceNs();
               !thread.joiner && thread.cutter.priority() < firstNormalPriority &&
               (!thread.cutter.isWaiting() || thread.cutter.call().isMutex) &&
               std::max(ns, thread.early.size() > 100 ? atNs - thread.early.front().enteredNs : 0) >
                   learningNs) {
        warn("no-jobs", thread,
             "is real-time, and has not waited for work in a loop. It polls, it cannot keep up, or "
             "it is stuck.");
    }
}

void ProgramJobs::completeTraces(std::int64_t atNs, bool isEnd) {
    m_worst.complete(atNs, isEnd, m_around, [this](int tid) -> const Wait* {
        static constexpr Wait unknown;
        const auto found = m_threads.find(tid);
        return found == m_threads.end() ? nullptr
               : found->second.joiner   ? &found->second.joiner->loop().wait
                                        : &unknown;
    });
    m_around.trim();
}

void ProgramJobs::finish(std::int64_t atNs) {
    const auto allowedNs =
        std::max(static_cast<std::int64_t>(static_cast<double>(atNs - m_rules.startNs) *
                                           unobservedAllowance),
                 nsPerSecond);
    for (const auto& [name, endedNs] : m_ended) {
        if (atNs - endedNs > allowedNs) {
            m_warnings.add(m_news, "task-ended",
                           "The thread " + inQuotes(name) + " ended after " +
                               timeOf(endedNs - m_rules.startNs) + ", before the run did.");
        }
    }
    if (const auto unmatched = m_rules.deadlines.unmatched(); !unmatched.empty() && hasJobs()) {
        m_warnings.add(m_news, "task-not-found",
                       "A deadline was given, but no thread with jobs has " +
                           join(unmatched, " or ") + '.');
    }
}

void ProgramJobs::report(Update& update) {
    update.slices.assign(m_seriesCount, {});
    for (ThreadTotals& totals : m_totals) {
        if (m_threads.contains(totals.profile().tid)) {
            readScheduling(totals.profile());
        }
        totals.report(update);
        if (const MissCounter& misses = totals.misses; totals.profile().deadlineNs > 0) {
            noteBursts(misses.longestRun(),
                       misses.window > 0 ? std::optional(misses.mostInWindow()) : std::nullopt,
                       update.metrics);
        }
        if (m_hasChanged) {
            update.threads.push_back(totals.profile());
        }
    }
    m_hasChanged = false;
    update.spikes = m_worst.take(m_rules.startNs);
    std::ranges::move(std::exchange(m_news.warnings, {}), std::back_inserter(update.warnings));
    if (const std::int64_t ns = std::exchange(m_overdueNs, 0); ns > 0) {
        update.metrics[overdueMetric] = ns;
    }
}

} // namespace latlab::agent
