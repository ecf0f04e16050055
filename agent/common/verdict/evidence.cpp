#include "agent/common/verdict/evidence.h"

#include "agent/common/catalog/catalog.h"
#include "agent/common/catalog/pair_settings.h"
#include "agent/common/util/kernel_text.h"
#include "agent/common/util/text.h"

#include <algorithm>

namespace latlab {
namespace {

struct GapKind {
    const char* id;
    const char* cause;
    bool hidesSamples = false;
};

/// A warning with one of these ids is a gap in the evidence, so the gap survives an export to a
/// format that drops the facts behind it. docs/verdicts.md says why other warnings are not here.
constexpr auto gapKinds = std::to_array<GapKind>({
    {stillRunningGap, "the run is still in progress"},
    {"broke-off", "the run ended abnormally"},
    {"stopped-early", "the run ended early"},
    {"load-died", "a load died"},
    {"load-not-started", "a load never started"},
    {"load-short", "a load did not reach its rate"},
    {"disk-in-memory", "the disk load used no disk"},
    {"cpu-offline", "a measured CPU went offline"},
    {"cpus-unsampled", "a CPU was never sampled", true},
    {"cpus-not-measured", "a CPU was not measured"},
    {"not-pinned", "the threads were not pinned to their CPUs"},
    {"thread-moved", "a thread was moved off its CPU"},
    {"tuning-changed", "the tuning changed during the run"},
    {"task-not-found", "a task was not found"},
    {"task-not-woken", "a task was never woken"},
    {"task-ended", "a task ended early"},
    {"task-stopped", "a task was stopped"},
    {"thread-not-recorded", "a thread of the program was not recorded"},
    {"no-deadline", "a thread has no deadline"},
    {"no-jobs", "there are no jobs to judge"},
    {"loop-changed", "a thread changed its loop"},
    {"probe-silent", "a probe reported no cycle", true},
    {"probe-late", "a probe appeared late"},
    {"probe-closed", "a probe was closed early"},
    {"program-ended", "the program ended early", true},
    {"probe-garbled", "some cycles had impossible times", true},
    {"device-gone", "a device was unplugged"},
    {unansweredWarning, "an answer or a packet never arrived", true},
    {"still-stalled", "a thread was still stalled at the end", true},
    {"samples-lost", "samples were lost", true},
    {"periods-missed", "the test was delayed for an unknown time"},
    {"periods-skipped", "the peer had too many overruns"},
    {"time-unaccounted", "part of the run was not measured"},
    {"no-samples", "a series has no samples"},
    {"threshold-too-high", "the threshold is above the deadline"},
    {"max-unknown", "the maximum is not known"},
    {"max-rounded", "the maximum is rounded"},
    {"series-left-out", "the file lacks a series that the deadline covers"},
    {"thread-starved", "a thread was starved"},
    {"left-co-kernel", "the thread left the co-kernel"},
    {"lines-ignored", "a line of the file was left out"},
    {"unit-assumed", "the file's unit is not known"},
});

const GapKind* kindOf(std::string_view id) {
    const auto* kind =
        std::ranges::find_if(gapKinds, [id](const GapKind& one) { return id == one.id; });
    return kind == gapKinds.end() ? nullptr : kind;
}

std::string timeText(std::int64_t ns) {
    return roundedTime(static_cast<double>(ns));
}

/// In a complete run, the last cycle can come this long before the end.
std::int64_t longestCycleNs(const RunEvidence& run) {
    std::int64_t ns =
        std::max(run.plan.settings.nsOf(key::interval), run.plan.settings.nsOf(key::window));
    for (const RunEvidence::Series& series : run.series) {
        ns = std::max(ns, series.info.effective.nsOf(key::interval));
    }
    return ns;
}

class GapFinder {
public:
    explicit GapFinder(const RunEvidence& run)
        : m_run(run), m_settings(run.plan.settings), m_sampling(run.plan.traits().sampling),
          m_deadlineNs(run.deadline.value_or(Nanoseconds(0)).count()),
          // The lab sets a duration for a detached run that the user gave no length.
          m_durationNs(run.hasWarning("given-an-end") ? 0 : m_settings.nsOf(key::duration)),
          m_cycleNs(longestCycleNs(run)) {}

    std::vector<EvidenceGap> find() && {
        if (m_run.state == RunState::Running) {
            addLack(stillRunningGap, "The run is still in progress.");
        } else if (brokeOff(m_run.state)) {
            add("broke-off", "The run ended abnormally, perhaps because of a longer delay.");
        } else {
            checkLength();
            checkLoadsStarted();
        }
        checkWarnings();
        checkProbesStayed();
        checkSamples();
        for (const RunEvidence::Series& series : m_run.series) {
            if (m_run.isJudged(series)) {
                checkMaximum(series);
            }
            if (m_run.isPrimary(series) && m_gaps.empty()) { // else it would repeat an earlier gap
                checkPeriods(series);
            }
        }
        return std::move(m_gaps);
    }

private:
    void add(const char* id, std::string message, bool mayClose = false) {
        if (std::ranges::count(m_gaps, id, &EvidenceGap::id) == 0) {
            m_gaps.push_back({id, kindOf(id)->cause, std::move(message), mayClose});
        }
    }

    /// Adds a gap for missing samples, which a longer run may still supply.
    void addLack(const char* id, std::string message) {
        add(id, std::move(message), m_run.state == RunState::Running);
    }

    void checkLength() {
        const bool stopped = m_run.state == RunState::Stopped;
        // A stream sends packets for a while before those that are measured.
        const std::int64_t measuredNs = m_run.elapsedNs - m_settings.nsOf(key::trim);
        if (m_durationNs > 0 && measuredNs < m_durationNs - (stopped ? 0 : m_cycleNs)) {
            add("stopped-early",
                "The run ended after " + timeText(std::max<std::int64_t>(measuredNs, 0)) +
                    " of the " + exactTime(Nanoseconds(m_durationNs)) + " that were requested.");
        }
        const std::int64_t loops = m_settings.valueOr(key::loops, 0);
        for (const RunEvidence::Series& series : m_run.series) {
            const Moments& moments = series.tally.moments;
            // A request without an answer is a loop too.
            const std::uint64_t samples =
                moments.samples + (m_run.hasWarning(unansweredWarning) ? moments.missedPeriods : 0);
            if (m_run.isPrimary(series) && std::cmp_less(samples, loops)) {
                add("stopped-early", "The run ended after " + std::to_string(samples) + " of the " +
                                         std::to_string(loops) + " loops that were requested.");
            }
        }
    }

    void checkLoadsStarted() {
        std::map<std::string, int> starts;
        for (const Event& event : m_run.events) {
            if (event.kind == Event::Kind::LoadOn) {
                ++starts[event.subject];
            }
        }
        for (const LoadPlan& load : m_run.plan.loads) {
            if (--starts[load.name] < 0) {
                add("load-not-started", "The " + load.name + " load never started.");
            }
        }
    }

    /// Deadline threads cannot be pinned. That is not a gap while they stay on the chosen CPUs.
    [[nodiscard]] bool areDeadlineThreadsInPlace() const {
        const auto chosen = cpusInList(m_settings.valueOr(key::cpus, ""));
        return chosen && std::ranges::all_of(m_run.series, [&](const RunEvidence::Series& series) {
                   const Settings& granted = series.info.effective;
                   const auto cpus = cpusInList(granted.valueOr(key::cpus, ""));
                   return granted.valueOr(key::policy, "") == "deadline" &&
                          (chosen->empty() || (cpus && within(*cpus, *chosen)));
               });
    }

    /// A run without a hold-up series gives only the total of periods that its hold-ups skipped.
    [[nodiscard]] bool wereHoldUpsShort() const {
        const auto intervalNs = static_cast<double>(m_settings.nsOf(key::interval));
        double periods = 0;
        for (const RunEvidence::Series& series : m_run.series) {
            periods = std::max(periods, static_cast<double>(series.tally.moments.missedPeriods));
        }
        return intervalNs > 0 && periods > 0 &&
               (periods + 1) * intervalNs <= static_cast<double>(m_deadlineNs);
    }

    /// Whether the run's other facts show that this warning does not affect the verdict.
    [[nodiscard]] bool isResolved(const std::string& id) const {
        // These tools print microseconds or nanoseconds, so the unit assumed is the larger one.
        const std::string format = m_run.importedFormat.value_or("");
        return (id == "unit-assumed" && (format == "cyclictest" || format.starts_with("rtla"))) ||
               (id == "task-not-found" && m_run.metric(uncoveredTasksMetric) == 0) ||
               (id == "not-pinned" && areDeadlineThreadsInPlace()) ||
               (id == unansweredWarning && m_run.bearsItsMisses()) ||
               (id == "periods-missed" && wereHoldUpsShort());
    }

    void checkWarnings() {
        for (const Warning& warning : m_run.warnings) {
            if (const GapKind* kind = kindOf(warning.id);
                kind != nullptr && !isResolved(warning.id)) {
                add(kind->id, warning.message);
            }
        }
        if (m_run.metric(uncoveredTasksMetric) > 0 && !m_run.hasWarning("task-not-found")) {
            addLack("task-not-woken",
                    m_settings.valueOr(key::tasks, "").empty()
                        ? "No task of a program has been woken on the chosen CPUs. Start your "
                          "program, or name the kernel threads that matter in the setting tasks."
                        : "One of the named tasks has not been woken on the chosen CPUs.");
        }
    }

    void checkProbesStayed() {
        for (const Event& event : m_run.events) {
            if (event.kind == Event::Kind::Program && event.atNs < m_durationNs &&
                event.subject.ends_with(probeClosedSuffix)) {
                add("probe-closed", "The probe " + event.subject + " after " +
                                        timeText(event.atNs) +
                                        ". Keep the program running for the whole run.");
            }
        }
    }

    /// The hwlat tracer's thread is not real-time, so a real-time task can keep it from running.
    void checkSpins() {
        const auto spins = m_run.metric(spinsMetric);
        if (!spins) {
            return;
        }
        // The kernel may end the pause late by an eighth of its length plus two ticks.
        const std::int64_t windowNs = m_settings.nsOf(key::window);
        const std::int64_t turnNs = windowNs + (windowNs - m_settings.nsOf(key::width)) / 8 +
                                    Nanoseconds(std::chrono::milliseconds(20)).count();
        const auto elapsedNs = static_cast<double>(m_run.elapsedNs);
        const double starvedNs =
            elapsedNs - (static_cast<double>(*spins) + 2) * static_cast<double>(turnNs);
        if (starvedNs >
            std::max(elapsedNs * unobservedAllowance, static_cast<double>(m_deadlineNs))) {
            addLack("time-unaccounted", "Other tasks kept the tracer from sampling for at least " +
                                            roundedTime(starvedNs) + " of the run.");
        }
    }

    /// The hwlat tracer reports nothing for a spin without a gap, so check that it really ran.
    void checkQuietSampler(bool hasSamples) {
        const std::int64_t thresholdNs = m_settings.nsOf(key::threshold);
        if (!m_run.importedFormat && (m_run.metric(unsampledCpusMetric) != 0 ||
                                      m_run.elapsedNs < m_settings.nsOf(key::window))) {
            addLack("cpus-unsampled", "The tracer has not sampled all of the chosen CPUs.");
        } else if (!hasSamples && (thresholdNs <= 0 || m_run.elapsedNs <= 0)) {
            addLack("no-samples",
                    "The file has no samples, and lacks its threshold or its length.");
        } else if (!hasSamples && m_run.deadline && thresholdNs > m_deadlineNs) {
            add("threshold-too-high", "The test could not see a gap between the deadline and its " +
                                          exactTime(Nanoseconds(thresholdNs)) + " threshold.");
        }
    }

    void checkThreads(bool hasSamples) {
        if (!hasSamples && !brokeOff(m_run.state)) {
            addLack("no-jobs",
                    "No thread with a period or a deadline has finished a job. A thread needs a "
                    "loop in which it waits for work. If it has no period, give a deadline.");
            return;
        }
        for (const RunEvidence::Series& series : m_run.series) {
            if (hasSamples && m_run.isJudged(series) && series.tally.moments.samples == 0) {
                addLack("no-jobs", "The thread " + inQuotes(series.info.name) +
                                       " has finished no job since its start-up. Run for longer.");
            } else if (hasSamples && m_run.isJudged(series) && !m_run.deadlineOf(series)) {
                add("no-deadline", "The real-time thread " + inQuotes(series.info.name) +
                                       " has no period. Give it a deadline: for all threads, or "
                                       "as NAME=TIME in the setting deadlines.");
            }
        }
    }

    void checkSamples() {
        bool hasSamples = false;
        std::vector<std::string> empty;
        for (const RunEvidence::Series& series : m_run.series) {
            const bool isEmpty = series.tally.moments.samples == 0;
            hasSamples = hasSamples || (m_run.isPrimary(series) && !isEmpty);
            if (isEmpty && m_run.isJudged(series)) {
                empty.push_back(series.info.name);
            }
        }
        if (m_sampling == Sampling::GapsOnly) {
            checkQuietSampler(hasSamples);
            checkSpins();
        } else if (m_sampling == Sampling::Jobs) {
            checkThreads(hasSamples);
        } else if (m_sampling == Sampling::Recorded) { // its tasks need not visit every CPU
            if (!hasSamples && !m_run.hasWarning("task-not-found")) {
                addLack("task-not-woken", "None of the chosen tasks was woken on the chosen CPUs.");
            } else if (!hasSamples) {
                addLack("no-samples", "The run has no samples.");
            }
        } else if (!hasSamples) {
            addLack("no-samples", "The run has no samples.");
        } else if (!empty.empty()) {
            addLack("no-samples",
                    "There are no samples in " + printable(join(empty, ", "), 200) + '.');
        }
    }

    void checkMaximum(const RunEvidence::Series& series) {
        const auto& [moments, histogram, unknown] = series.tally;
        if (unknown.has(UnknownFields::Maximum)) {
            add("max-unknown", "The maximum of " + series.info.name + " is only a lower bound.");
        }
        // Tools cut the decimals off, so cyclictest's 28 µs stands for anything below 29.
        if (m_run.deadline && moments.samples > 0 && unknown.stepNs > 1 && moments.maxNs >= 0 &&
            moments.maxNs % unknown.stepNs == 0 && m_deadlineNs - moments.maxNs < unknown.stepNs) {
            add("max-rounded", "The file gives its maximum in steps of " +
                                   exactTime(Nanoseconds(unknown.stepNs)) +
                                   ", so the true one may be beyond the deadline.");
        }
    }

    /// Samples and skipped periods must add up to the time that has passed.
    void checkPeriods(const RunEvidence::Series& series) {
        const Moments& moments = series.tally.moments;
        const auto intervalNs = static_cast<double>(series.info.effective.nsOf(key::interval));
        const bool isPeriodic =
            m_sampling == Sampling::Periodic || m_sampling == Sampling::Stimulated;
        if (!isPeriodic || intervalNs <= 0 ||
            series.tally.unknown.has(UnknownFields::MissedPeriods)) {
            return;
        }
        const double skippedNs = static_cast<double>(moments.missedPeriods) * intervalNs;
        const double countedNs = static_cast<double>(moments.samples) * intervalNs + skippedNs;
        const bool drifts = m_settings.valueOr(key::sleep, "") == "relative";
        if (!drifts && countedNs + 2 * static_cast<double>(m_cycleNs) <
                           static_cast<double>(m_durationNs) * (1 - unobservedAllowance)) {
            add("time-unaccounted", "The samples of " + series.info.name + " cover only " +
                                        roundedTime(countedNs) + " of the run.");
        }
        // Periods that the peer skipped while it awaited no answer tested nothing. If both ends are
        // on one machine, whatever delayed the peer may have delayed the responder as well.
        const double unobservedNs = skippedNs - moments.sum.toDouble();
        const double allowance = m_run.hasWarning("one-machine") ? 0 : unobservedAllowance;
        if (m_sampling == Sampling::Stimulated &&
            unobservedNs > std::max(countedNs * allowance, static_cast<double>(m_deadlineNs))) {
            add("periods-skipped", "The peer was delayed, and sent no stimulus for " +
                                       roundedTime(unobservedNs) +
                                       " in all. Use a quieter peer or a longer interval.");
        }
    }

    const RunEvidence& m_run;
    const Settings& m_settings;
    Sampling m_sampling;
    std::int64_t m_deadlineNs; ///< Zero without a deadline.
    std::int64_t m_durationNs; ///< Zero unless the user asked for one.
    std::int64_t m_cycleNs;
    std::vector<EvidenceGap> m_gaps;
};

} // namespace

bool RunEvidence::isJudged(const Series& one) const {
    return deadlineCovers(one.info.quantity, series.front().info.quantity);
}

std::optional<std::int64_t> RunEvidence::longestMissRun() const {
    return metric(missDeadlineMetric) == deadline.value_or(Nanoseconds(0)).count()
               ? metric(missRunMetric)
               : std::nullopt;
}

bool RunEvidence::bearsItsMisses() const {
    const AllowedMisses allowed = allowedMissesOf(plan.settings);
    const std::int64_t longestRun = longestMissRun().value_or(0);
    return longestRun > 0 &&
           allowed.covers(longestRun, metric(missWindowMetric).value_or(INT64_MAX));
}

void noteBursts(std::int64_t longestRun, std::optional<std::int64_t> mostInWindow,
                Metrics& metrics) {
    metrics[missRunMetric] = std::max(metrics[missRunMetric], longestRun);
    if (mostInWindow) {
        metrics[missWindowMetric] = std::max(metrics[missWindowMetric], *mostInWindow);
    }
}

std::optional<Nanoseconds> RunEvidence::deadlineOf(const Series& one) const {
    const Nanoseconds own(one.info.effective.nsOf(key::deadline));
    return own.count() > 0 ? std::optional(own) : deadline;
}

bool RunEvidence::isRequiredLoop(const Series& one) const {
    return deadline && plan.settings.nsOf(key::onlyPeriod) > 0 && isJudged(one) &&
           deadlineOf(one) == deadline;
}

bool RunEvidence::hasWarning(std::string_view id) const {
    return std::ranges::count(warnings, id, &Warning::id) > 0;
}

std::optional<std::int64_t> RunEvidence::metric(const char* name) const {
    const auto found = metrics.find(name);
    return found == metrics.end() ? std::nullopt : std::optional(found->second);
}

std::vector<EvidenceGap> gapsIn(const RunEvidence& run) {
    return GapFinder(run).find();
}

bool hidesSamples(std::string_view warningId) {
    const GapKind* kind = kindOf(warningId);
    return kind != nullptr && kind->hidesSamples;
}

} // namespace latlab
