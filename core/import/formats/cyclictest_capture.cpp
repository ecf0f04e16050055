#include "core/import/formats/cyclictest_capture.h"

#include "agent/common/util/text.h"
#include "core/util/wording.h"

#include <set>

namespace latlab {
namespace {

/// Limits for checking the unit: no thread wakes up within the first value in nanoseconds, and
/// hardly any is always later than the second in microseconds.
constexpr std::int64_t tooQuickForNs = 200;
constexpr std::int64_t tooSlowForUs = 1000;

SeriesDraft fullestSeries(ImportJob& job, CyclictestCapture& capture, int thread) {
    std::optional<SeriesDraft> whole;
    if (thread < std::ssize(capture.histogram.threads)) {
        whole = std::move(capture.histogram.threads[thread]);
        if (!capture.histogram.isCounted && capture.summaries.contains(thread)) {
            whole->samples = job.count(capture.summaries[thread]["C"]);
        } else if (!capture.histogram.isCounted) {
            capture.draft.warnOfCount(false);
        }
    } else if (capture.summaries.contains(thread)) {
        auto& summary = capture.summaries[thread];
        whole = SeriesDraft{.line = capture.line,
                            .hasHistogram = false,
                            .samples = job.count(summary["C"]),
                            .minNs = job.time(summary["Min"], 1),
                            .maxNs = job.time(summary["Max"], 1),
                            .meanNs = job.preciseTime(summary["Avg"], 1)};
    }
    const SampleCounter& stream = capture.streams[thread].counter;
    if (whole && (stream.count() == 0 || stream.count() < whole->count())) {
        return *whole;
    }
    SeriesDraft series = stream.draft(1);
    job.countBins(series.bins.size());
    if (capture.gapLine > 0 && !whole) {
        series.maxIsLowerBound = true;
        capture.draft.warn("samples-lost", "Samples are missing from the log, first at line " +
                                               std::to_string(capture.gapLine) +
                                               ". cyclictest's -o also leaves samples out.");
    }
    return series;
}

/// cyclictest prints a thread's interval after it has added the distance to the next thread. With a
/// histogram it adds none. Zero if the distance does not show.
std::int64_t intervalOf(const CyclictestCapture& capture, int thread) {
    const std::map<int, std::int64_t>& printed = capture.printedIntervalsNs;
    if (!printed.contains(thread)) {
        return 0;
    }
    if (printed.contains(0) && printed.contains(1)) {
        return printed.at(thread) - (printed.at(1) - printed.at(0));
    }
    return capture.histogram.threads.empty() ? 0 : printed.at(thread);
}

void describeThread(const ImportJob& job, CyclictestCapture& capture, int thread,
                    SeriesDraft& series) {
    auto& summary = capture.summaries[thread];
    series.info.key = "thread" + std::to_string(thread);
    series.info.name = "Thread " + std::to_string(thread);
    series.info.quantity =
        capture.draft.run.plan.traits().matchesCyclictest ? "latency" : "round_trip";
    Settings& settings = series.info.effective;
    if (summary.contains("P")) {
        settings.set(key::priority, static_cast<std::int64_t>(std::clamp(summary["P"], 0.0, 99.0)));
    }
    const std::int64_t intervalNs =
        summary.contains("I") ? job.time(summary["I"], microsecondNs) : intervalOf(capture, thread);
    if (intervalNs > 0) {
        settings.set(key::interval, Nanoseconds(intervalNs));
        const double lengthNs =
            static_cast<double>(intervalNs) * static_cast<double>(series.count());
        std::int64_t& elapsedNs = capture.draft.run.elapsedNs;
        elapsedNs = std::max(elapsedNs, static_cast<std::int64_t>(std::min(lengthNs, 1e18)));
    }
}

void checkPriorities(RunDraft& draft) {
    std::int64_t highest = -1;
    for (const SeriesDraft& series : draft.series) {
        highest = std::max(highest, series.info.effective.valueOr(key::priority, -1));
        if (series.info.effective.valueOr(key::priority, 1) == 0) {
            draft.warn("not-realtime", "The threads ran without a real-time priority.");
        }
    }
    if (highest == std::ssize(draft.series) + 1 && highest < 50) {
        draft.warn(
            "low-priority",
            "The threads ran at priority " + std::to_string(highest) +
                ", below the kernel's interrupt threads. cyclictest takes that if it is given "
                "none, as by \"-smp -p 80\", where -p takes the next word as its argument.");
    }
}

/// Call this after the series have been converted to nanoseconds.
void settleSparseEnd(const ImportJob& job, CyclictestCapture& capture, std::int64_t unitNs) {
    std::uint64_t overflows = 0;
    for (SeriesDraft& series : capture.draft.series) {
        overflows += series.hasHistogram ? series.overflow.value_or(0) : 0;
        if (const std::int64_t endNs = job.time(static_cast<double>(capture.histogramSize), unitNs);
            endNs > series.scaleEndNs && endNs <= series.maxNs) {
            series.scaleEndNs = endNs;
        }
    }
    if (overflows > 0 && capture.histogramSize == 0) {
        capture.draft.warn("overflows", "The file's histogram has " +
                                            counted(overflows, "overflow") +
                                            ". It leaves out empty rows, so it does not show where "
                                            "it ends. Overflows count as samples.");
    }
}

/// cyclictest prints microseconds unless it is given -N. The numbers never choose the unit: they
/// only decide whether that default is taken silently, with a warning or not at all.
std::int64_t captureUnit(ImportJob& job, CyclictestCapture& capture) {
    if (capture.unitNs || job.options.unitNs) {
        return job.unit(capture.unitNs, capture.draft);
    }
    std::int64_t least = INT64_MAX;
    for (const SeriesDraft& series : capture.draft.series) {
        if (series.count() > 0) {
            // In a -v log, an early wake-up shows as zero.
            const auto typicalNs = static_cast<std::int64_t>(series.meanNs.value_or(0));
            least = std::min(least, series.minNs > 0 ? *series.minNs
                                    : series.minNs   ? typicalNs
                                                     : series.maxNs.value_or(0));
        }
    }
    if (capture.likelyUnitNs != 1 && least >= tooSlowForUs && least < INT64_MAX) {
        return job.requiredUnit(std::nullopt, capture.draft,
                                "the smallest latency is " + std::to_string(least) +
                                    ", and the file does not state whether that is in microseconds "
                                    "or, under -N, in nanoseconds");
    }
    return job.unit(least < tooQuickForNs ? microsecondNs : capture.likelyUnitNs, capture.draft);
}

void applyComments(const ImportJob& job, CyclictestCapture& capture) {
    auto& comments = capture.comments;
    RunDraft& draft = capture.draft;
    draft.run.plan.test = printable(comments["test"], 40);
    draft.inherit(comments["warnings"]);
    for (std::size_t i = 0; i < draft.series.size(); ++i) {
        SeriesDraft& series = draft.series[i];
        const auto exact = [&](const char* name) {
            const Fields values = fieldsOf(comments[name]);
            const auto value = i < values.size() ? plainNumber(values[i]) : std::nullopt;
            return value ? std::optional(job.preciseTime(*value, 1)) : std::nullopt;
        };
        series.samples = series.count();
        series.minNs = exact("min_ns") ? job.time(*exact("min_ns"), 1) : series.minNs;
        series.maxNs = exact("max_ns") ? job.time(*exact("max_ns"), 1) : series.maxNs;
        series.meanNs = exact("mean_ns");
        series.deviationNs = exact("stddev_ns");
        series.maxIsLowerBound = comments["maxima are lower bounds"] == "yes";
        if (comments["overflows are counted"] == "no" && series.overflow == 0U) {
            series.overflow.reset();
        }
    }
}

} // namespace

void addCapture(ImportJob& job, CyclictestCapture capture) {
    std::set<int> threads;
    for (int i = 0; i < std::ssize(capture.histogram.threads); ++i) {
        threads.insert(i);
    }
    for (const auto& entry : capture.summaries) {
        threads.insert(entry.first);
    }
    for (const auto& entry : capture.streams) {
        threads.insert(entry.first);
    }
    std::vector<SeriesDraft>& all = capture.draft.series;
    std::size_t broken = 0;
    for (const int thread : threads) {
        all.push_back(fullestSeries(job, capture, thread));
        describeThread(job, capture, thread, all.back());
        broken = capture.breakThread > 0 && capture.summaries[thread]["pid"] == capture.breakThread
                     ? all.size() - 1
                     : broken;
    }
    if (all.empty()) {
        job.lines.refuse("the histogram has no columns");
    }
    if (const std::int64_t value = job.time(capture.breakValue, 1);
        value > 0 && std::ranges::none_of(
                         all, [&](const SeriesDraft& series) { return series.maxNs >= value; })) {
        all[broken].maxNs = value;
        all[broken].extremesPrevail = true;
    }
    const std::int64_t unitNs = captureUnit(job, capture);
    for (SeriesDraft& series : all) {
        job.scale(series, unitNs);
    }
    if (capture.comments.contains("test")) {
        applyComments(job, capture);
    } else {
        const CyclictestHistogram& histogram = capture.histogram;
        if (histogram.isSparse) {
            settleSparseEnd(job, capture, unitNs);
        }
        checkPriorities(capture.draft);
        capture.draft.checkForStarvation(!histogram.threads.empty() && histogram.isCounted);
    }
    if (capture.breakValue > 0) {
        capture.draft.warn("stopped-early", "cyclictest stopped at a sample above its -b limit.");
    }
    capture.draft.run.plan.settings = all.front().info.effective;
    job.add(std::move(capture.draft));
}

} // namespace latlab
