#include "agent/run/measurement.h"

#include "agent/common/catalog/keep_samples.h"
#include "agent/common/util/kernel_text.h"
#include "agent/common/util/text.h"
#include "agent/common/wire/wire.h"
#include "agent/measure/worker.h"
#include "agent/run/line_stream.h"
#include "agent/system/clock.h"

#include <algorithm>
#include <csignal>
#include <sched.h>
#include <sys/wait.h>

namespace latlab::agent {
namespace {

constexpr int stopGraceMs = 200;
/// A tracer's reader has a buffer to empty first.
constexpr int tracerGraceMs = 800;
/// How long past its duration a run waits for a stalled thread.
constexpr std::int64_t overtimeNs = 5 * nsPerSecond;
/// The start is this far ahead, plus some time for each task, so that all are asleep by then.
constexpr std::int64_t startLeadNs = 10 * nsPerMs;
constexpr std::int64_t leadPerTaskNs = 200'000;

Failure workerDied(int status) {
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGXCPU) {
        return brokenFailure(
            "interval-too-short",
            "The test was ended because it left almost no CPU time for the rest of the target.",
            "Use a longer interval.");
    }
    return brokenFailure("worker-died",
                         "The agent's measuring process " + describeExit(status) + ".",
                         "Look in the target's kernel log (dmesg) for a lack of memory.");
}

std::vector<int> including(std::vector<int> descriptors, int more) {
    descriptors.push_back(more);
    return descriptors;
}

/// A wall clock that is set during the run gives times outside the slice.
void placeMaximum(Tally& slice, const Update& update) {
    if (slice.moments.samples > 0) {
        slice.moments.maxAtNs = std::clamp<std::int64_t>(slice.moments.maxAtNs, 0, update.endNs);
    }
}

} // namespace

Measurement::Worker::Worker(std::vector<int> keep, const std::function<void(int socket)>& body)
    : ownSocket(pairWith(socket)),
      process("latlab-worker", including(std::move(keep), ownSocket.get()),
              [&] { body(ownSocket.get()); }) {
    ownSocket.close();
}

Measurement::Measurement(const RunPlan& plan, Nanoseconds timeout,
                         const std::optional<Pairing>& pairing)
    : m_durationNs(plan.settings.nsOf(key::duration)), m_hasCycles(plan.traits().hasCycles()),
      m_allowed(allowedMissesOf(plan.settings)),
      m_plan(planTest(plan.test, plan.settings, pairing)),
      m_counters(m_plan.series.size(), m_plan.isSigned) {
    if (const auto aboveNs = keptAboveNs(plan.settings)) {
        m_keeper.emplace(*aboveNs, m_plan, m_counters);
    }
    if (plan.settings.valueOr(key::explain, false)) {
        m_watch.emplace(plan.settings, m_plan, m_counters);
    }
    std::vector<int> keep = m_watch ? m_watch->descriptors() : std::vector<int>();
    keep.insert(keep.end(), {m_plan.rtc ? m_plan.rtc->descriptor() : -1, m_plan.lineDescriptor});
    const std::int64_t limitNs = nowNs() + timeout.count() / 2; // before the desktop times out
    const std::size_t last = std::ranges::max(m_plan.tasks, {}, &Task::worker).worker;
    for (std::size_t number = 0; number <= last; ++number) {
        const bool isContrast = number == 1 && m_plan.contrast;
        m_workers.emplace_back(keep, [&](int socket) {
            runWorker(isContrast ? *m_plan.contrast : plan.settings, m_plan, number, m_counters,
                      socket);
        });
        RunSetup setup = awaitSetup(m_workers.back(), limitNs);
        if (isContrast) {
            setup.warnings.clear();
        }
        takeSetup(number, setup);
    }
    describeCompanions();
    CpuList used = measuredCpus();
    for (const Task& task : m_plan.tasks) {
        used = together(used, task.plan ? task.plan->cpus : CpuList());
    }
    m_cpuWatch = CpuWatch(used);
}

void Measurement::describeCompanions() {
    for (std::size_t i = 0; i < m_plan.series.size(); ++i) {
        if (const auto position = m_plan.series[i].companionOf) {
            const SeriesInfo& primary = m_setup.series.at(*position);
            SeriesInfo& companion = m_setup.series.at(i);
            companion.name = primary.name + companion.name;
            companion.cpu = companion.cpu ? companion.cpu : primary.cpu;
            companion.effective = primary.effective;
        }
    }
}

void Measurement::takeSetup(std::size_t worker, const RunSetup& setup) {
    if (worker == 0) {
        m_setup = setup;
    }
    for (std::size_t i = 0; i < m_plan.series.size(); ++i) {
        if (const auto task = m_plan.series[i].task; task && m_plan.tasks[*task].worker == worker) {
            m_setup.series.at(i) = setup.series.at(i);
        }
    }
    for (const Warning& warning : setup.warnings) {
        if (std::ranges::count(m_setup.warnings, warning.id, &Warning::id) == 0) {
            m_setup.warnings.push_back(warning);
        }
    }
}

Steering& Measurement::steering() const {
    if (!m_plan.steering) {
        throw usageFailure("not-live", "This test cannot be changed while it runs.",
                           "Stop it, and start another.");
    }
    return *m_plan.steering;
}

RunSetup Measurement::awaitSetup(Worker& worker, std::int64_t limitNs) {
    LineStream stream(worker.socket.get(), worker.socket.get(), maxMessageBytes);
    while (!stream.ended() && nowNs() < limitNs) {
        LineStream::pump({&stream}, limitNs - nowNs());
        if (const auto line = stream.take()) {
            const auto reply = std::get<Reply>(decodeMessage(*line));
            if (reply.failure) {
                throw Failure(*reply.failure);
            }
            return reply.setup.value_or(RunSetup{});
        }
    }
    worker.process.waitFor(stopGraceMs);
    if (const auto status = worker.process.exitStatus()) {
        throw workerDied(*status);
    }
    throw targetFailure("worker-starved",
                        "The measuring threads could not start, because they got no CPU time.",
                        "Look for a real-time task that never sleeps on the chosen CPUs.");
}

CpuList Measurement::measuredCpus() const {
    CpuList cpus;
    for (const SeriesInfo& series : m_setup.series) {
        cpus = together(cpus, parseCpuList(series.effective.get(key::cpus)));
    }
    return cpus;
}

std::vector<pid_t> Measurement::processes() const {
    std::vector<pid_t> pids{m_plan.tracing ? m_plan.tracing->guard() : 0,
                            m_plan.rtc ? m_plan.rtc->guard() : 0, m_watch ? m_watch->guard() : 0,
                            m_plan.observer ? m_plan.observer->helper() : 0};
    for (const Worker& worker : m_workers) {
        pids.push_back(worker.process.leader());
    }
    return pids;
}

/// The workers' normal threads take no part in this, and the supervisor uses the test's priority
/// meanwhile. Otherwise a load could delay the release, and that would look like latency.
void Measurement::releaseTasks() {
    int priority = 0;
    for (const Task& task : m_plan.tasks) {
        if (task.plan && task.plan->scheduling.policy != SCHED_OTHER) {
            priority = std::max({priority, task.plan->scheduling.priority, 1});
        }
    }
    const bool raised = priority > 0 && applyScheduling({SCHED_FIFO, priority}) == 0;
    SharedCounters::Control& control = m_counters.control();
    control.startNs = nowNs() + startLeadNs + std::ssize(m_plan.tasks) * leadPerTaskNs;
    for (std::size_t i = 0; i < m_plan.tasks.size(); ++i) {
        control.started.post();
    }
    if (raised) {
        applyScheduling({});
    }
}

void Measurement::begin(std::optional<Nanoseconds> deadline) {
    m_deadlineNs = deadline.value_or(Nanoseconds(0)).count();
    for (std::size_t i = 0; i < m_plan.series.size(); ++i) {
        const PlannedSeries& series = m_plan.series[i];
        if ((series.task || series.companionOf) && series.timesWaking) {
            m_counters.series()[i].dueAtNs = series.intervalNs;
        }
        m_counters.series()[i].missAbove(deadline.value_or(Nanoseconds::max()).count());
        m_counters.series()[i].misses.window = m_allowed.window;
    }
    if (m_watch) {
        m_watch->arm(m_setup);
    }
    if (m_plan.observer) {
        m_plan.observer->arm();
    }
    releaseTasks();
    if (m_watch) {
        std::vector<pid_t> workers;
        std::ranges::transform(m_workers, std::back_inserter(workers),
                               [](const Worker& worker) { return worker.process.leader(); });
        m_watch->begin(workers);
    }
    sleepUntilNs(m_counters.control().startNs);
    if (m_plan.observer) {
        m_plan.observer->begin(m_counters.control().startNs, deadline);
    }
}

std::int64_t Measurement::attend() {
    if (m_keeper) {
        m_keeper->attend();
    }
    if (!m_watch) {
        return m_plan.observer ? m_plan.observer->attend() : INT64_MAX;
    }
    m_watch->poll();
    return m_watch->timeoutNs();
}

std::int64_t Measurement::elapsedNs() const {
    return nowNs() - m_counters.control().startNs;
}

Metrics Measurement::metrics() const {
    const SharedCounters::Control& control = m_counters.control();
    Metrics metrics;
    for (std::size_t i = 0; i < m_plan.metrics.size(); ++i) {
        metrics[m_plan.metrics[i]] = control.metrics.at(i);
    }
    metrics.erase("");
    const auto measuring =
        std::ranges::count_if(m_plan.tasks, [](const Task& task) { return task.plan.has_value(); });
    if (measuring > 0 && std::cmp_equal(control.tasksEnded.load(), measuring)) {
        metrics["page_faults"] = control.pageFaults;
    }
    return metrics;
}

void Measurement::warnOfOffline(const CpuList& cpus, Update& update) {
    if (!cpus.empty()) {
        m_warnings.add(update, "cpu-offline",
                       "CPU " + formatCpuList(cpus) +
                           " went offline during the run, so it was not measured all the time.");
    }
}

/// A thread that has not woken has no sample yet, so report how overdue it is.
void Measurement::noteOverdue(Update& update) const {
    for (const SeriesCounter& counter : m_counters.series()) {
        if (const std::int64_t dueNs = counter.dueAtNs; dueNs < update.endNs - nsPerSecond) {
            std::int64_t& overdueNs = update.metrics[overdueMetric];
            overdueNs = std::max(overdueNs, update.endNs - dueNs);
        }
    }
}

void Measurement::noteMisses(Update& update) const {
    for (std::size_t i = 0; m_hasCycles && i < m_plan.series.size(); ++i) {
        if (deadlineCovers(m_plan.series[i].info.quantity, m_plan.series.front().info.quantity)) {
            update.metrics[missDeadlineMetric] = m_deadlineNs;
            const SeriesCounter& counter = m_counters.series()[i];
            noteBursts(counter.longestMissRun,
                       m_allowed.window > 0 ? std::optional(counter.mostMissesInWindow.load())
                                            : std::nullopt,
                       update.metrics);
        }
    }
}

void Measurement::collect(Update& update) {
    for (SeriesCounter& counter : m_counters.series()) {
        update.slices.push_back(counter.collect());
    }
    update.metrics = metrics();
    update.endNs = elapsedNs();
    noteOverdue(update);
    noteMisses(update);
    warnOfOffline(m_cpuWatch.offline(), update);
    for (Tally& slice : update.slices) {
        placeMaximum(slice, update);
    }
    if (m_plan.steering) {
        m_plan.steering->report(update);
    }
    if (m_plan.noteEvents) {
        m_plan.noteEvents(update);
    }
    if (m_watch) {
        m_watch->report(update);
    }
    observe(update);
}

void Measurement::observe(Update& update) {
    if (m_plan.observer) {
        m_plan.observer->report(update);
        update.updateSeries(m_setup.series);
        for (Tally& slice : update.slices) {
            placeMaximum(slice, update);
        }
    }
    if (m_keeper) {
        m_keeper->report(update);
    }
}

void Measurement::concludeSpikes(Ending& ending, Update& update) {
    m_watch->report(update);
    if (const auto spikeNs = m_watch->stoppedByNs();
        spikeNs && ending.state == RunState::Finished) {
        ending.state = RunState::Stopped;
        update.warn("stopped-at-spike", "The run stopped at its first spike, as requested. A "
                                        "longer run may find a worse spike.");
    }
    m_watch.reset();
}

std::optional<Ending> Measurement::ownEnding() {
    if (auto ending = m_plan.observer ? m_plan.observer->ownEnding() : std::nullopt) {
        return ending;
    }
    bool allExited = true;
    for (Worker& worker : m_workers) {
        const auto status = worker.process.exitStatus();
        if (status.value_or(0) != 0) {
            return Ending{RunState::Failed, workerDied(*status)};
        }
        allExited = allExited && status;
    }
    const std::int64_t cycleNs =
        std::ranges::max(m_plan.series, {}, &PlannedSeries::intervalNs).intervalNs;
    if (allExited ||
        (m_durationNs > 0 && elapsedNs() > m_durationNs + m_plan.extraNs + cycleNs + overtimeNs)) {
        return Ending{};
    }
    return std::nullopt;
}

void Measurement::end(Ending ending, bool hasDeadline, Update& update) {
    const std::int64_t stopAtNs = elapsedNs();
    m_counters.control().stop = 1;
    if (m_plan.observer) {
        m_plan.observer->finish(stopAtNs);
    }
    const std::int64_t graceNs =
        (m_plan.tracing || m_plan.drainsBuffer ? tracerGraceMs : stopGraceMs) * nsPerMs;
    bool died = false;
    bool readerCutOff = false;
    for (Worker& worker : m_workers) {
        const bool exited =
            worker.process.waitFor(static_cast<int>((stopAtNs + graceNs - elapsedNs()) / nsPerMs));
        died = died || worker.process.exitStatus().value_or(0) != 0;
        readerCutOff =
            m_plan.tracing && !m_plan.observer && !exited; // the reader is in the last worker
    }
    const std::int64_t killedAtNs = elapsedNs();
    for (Worker& worker : m_workers) {
        worker.process.kill();
    }
    update.endNs = elapsedNs();
    m_plan.rtc.reset();
    m_plan.line.reset();
    update.metrics = metrics();
    if (m_plan.steering) {
        m_plan.steering->report(update);
    }
    collectRest(died ? 0 : stopAtNs, killedAtNs, update); // a dead thread is not a stalled one
    noteMisses(update);
    if (m_plan.noteEvents) {
        m_plan.noteEvents(update);
    }
    if (const auto lack = m_plan.whyIncomplete ? m_plan.whyIncomplete() : std::nullopt) {
        // Without a deadline there is no verdict to withhold, so the run itself must fail.
        if (ending.state == RunState::Finished && !hasDeadline) {
            ending = {RunState::Failed, lack};
        } else {
            update.warn(lack->id, lack->message + ' ' + lack->fix);
        }
    }
    if (m_watch) {
        concludeSpikes(ending, update);
    }
    observe(update);
    m_plan.observer.reset();
    m_plan.tracing.reset();
    warnOfGaps(readerCutOff, update);
    update.ending = std::move(ending);
}

void Measurement::warnOfGaps(bool readerCutOff, Update& update) {
    const CpuList offline = m_cpuWatch.everOffline();
    warnOfOffline(offline, update);
    // In a test that the user can adjust, the affinity changes on purpose.
    if (m_counters.control().tasksMoved > 0 && offline.empty() && !m_plan.steering) {
        update.warn("thread-moved",
                    "Something changed the CPUs of a measuring thread during the run. "
                    "Look for taskset, a cpuset or a tuning daemon.");
    }
    const auto counted = [&](const char* name) {
        return update.metrics.contains(name) ? update.metrics.at(name) : 0;
    };
    if (const std::int64_t count = counted(unsampledCpusMetric); count > 0) {
        update.warn("cpus-unsampled",
                    "The tracer never ran on " + std::to_string(count) +
                        " of the chosen CPUs. It needs a window for each, and may not "
                        "reach isolated or shielded ones.");
    }
    if (readerCutOff || counted(lostEventsMetric) > 0) {
        update.warn("samples-lost",
                    "The agent could not read the kernel's trace in time, so samples are "
                    "missing and the true maximum may be higher. Use a longer interval or "
                    "fewer tasks, or leave a CPU free of the test and of real-time work.");
    }
}

void Measurement::collectRest(std::int64_t stopAtNs, std::int64_t killedAtNs, Update& update) {
    std::vector<std::string> stalled;
    for (std::size_t i = 0; i < m_plan.series.size(); ++i) {
        SeriesCounter& counter = m_counters.series()[i];
        Tally slice = counter.collectRest();
        // Leaving out a wake-up that never came would hide the worst case of all.
        if (const std::int64_t dueNs = counter.dueAtNs; dueNs < stopAtNs) {
            slice.add(killedAtNs - dueNs, killedAtNs);
            if (m_keeper) {
                m_keeper->add(i, {killedAtNs, killedAtNs - dueNs}, update);
            }
            const std::int64_t lastNs =
                m_durationNs > 0 ? std::clamp(killedAtNs, dueNs, std::max(dueNs, m_durationNs))
                                 : killedAtNs;
            const std::int64_t intervalNs = m_plan.series[i].intervalNs;
            const auto skipped =
                static_cast<std::uint64_t>(intervalNs > 0 ? (lastNs - dueNs) / intervalNs : 0);
            slice.moments.missedPeriods += skipped;
            counter.countMisses(skipped + (killedAtNs - dueNs > counter.missAboveNs() ? 1 : 0));
            stalled.push_back(m_setup.series.at(i).name);
            if (m_plan.steering) {
                m_plan.steering->finish(i, killedAtNs, update);
            }
        }
        placeMaximum(slice, update);
        update.slices.push_back(std::move(slice));
    }
    if (!stalled.empty()) {
        update.warn("still-stalled", "When the run ended, " + join(stalled, ", ") +
                                         " had still not " + m_plan.stalledWords +
                                         ". The wait so far counts as a sample, so "
                                         "the true maximum is higher than shown.");
    }
}

} // namespace latlab::agent
