#include "core/import/cyclictest_capture.h"

#include "agent/protocol/text.h"

#include <algorithm>
#include <set>

namespace latlab {
namespace {

/// No thread wakes within the first of these in nanoseconds; hardly any is always later than the
/// second in microseconds.
constexpr std::int64_t tooQuickForNs = 200;
constexpr std::int64_t tooSlowForUs = 1000;

std::uint64_t samplesIn(const SeriesDraft& series) {
    return series.samples.value_or(series.binned() + series.overflow.value_or(0));
}

SeriesDraft fullestSeries(ImportJob& job, CyclictestCapture& capture, int thread) {
    std::optional<SeriesDraft> whole;
    if (thread < std::ssize(capture.histogram)) {
        whole = std::move(capture.histogram[thread]);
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
    if (whole && (stream.count() == 0 || stream.count() < samplesIn(*whole))) {
        return *whole;
    }
    SeriesDraft series = stream.draft(1);
    job.countBins(series.bins.size());
    if (capture.gapLine > 0 && !whole) {
        series.maxIsLowerBound = true;
        capture.draft.warn("samples-lost", "Samples are missing from the log, first at line " +
                                               std::to_string(capture.gapLine) + ".");
    }
    return series;
}

void describeThread(const ImportJob& job, CyclictestCapture& capture, int thread,
                    SeriesDraft& series) {
    auto& summary = capture.summaries[thread];
    series.info.key = "thread" + std::to_string(thread);
    series.info.name = "Thread " + std::to_string(thread);
    Settings& settings = series.info.inForce;
    if (summary.contains("P")) {
        settings.values["priority"] =
            static_cast<std::int64_t>(std::clamp(summary["P"], 0.0, 99.0));
    }
    const std::int64_t intervalNs =
        summary.contains("I") ? job.time(summary["I"], microsecondNs) : capture.intervalsNs[thread];
    if (intervalNs > 0) {
        settings.values["interval"] = Nanoseconds(intervalNs);
        const double lengthNs =
            static_cast<double>(intervalNs) * static_cast<double>(samplesIn(series));
        std::int64_t& elapsedNs = capture.draft.run.elapsedNs;
        elapsedNs = std::max(elapsedNs, static_cast<std::int64_t>(std::min(lengthNs, 1e18)));
    }
    if (settings.numberOr("priority", 1) == 0) {
        capture.draft.warn("not-realtime", "The threads ran without a real-time priority.");
    }
}

std::int64_t captureUnit(const ImportJob& job, CyclictestCapture& capture, bool isStream) {
    if (capture.unitNs || job.options.unitNs) {
        return job.unit(capture.unitNs, capture.draft);
    }
    std::int64_t least = INT64_MAX;
    for (const SeriesDraft& series : capture.draft.series) {
        if (samplesIn(series) > 0) {
            least = std::min(least, series.minNs.value_or(series.maxNs.value_or(0)));
        }
    }
    if (capture.likelyUnitNs != 1 && least >= tooSlowForUs && least < INT64_MAX) {
        job.lines.refuse("the smallest latency is " + std::to_string(least) +
                             ", and the file does not tell whether that is in microseconds or, "
                             "under -N, in nanoseconds",
                         "Name the unit (on the command line, --unit ns or --unit us).",
                         "unit-unknown", capture.line);
    }
    return job.unit(least < tooQuickForNs && (!isStream || capture.likelyUnitNs)
                        ? microsecondNs
                        : capture.likelyUnitNs,
                    capture.draft);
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
        series.samples = samplesIn(series);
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
    for (int i = 0; i < std::ssize(capture.histogram); ++i) {
        threads.insert(i);
    }
    for (const auto& entry : capture.summaries) {
        threads.insert(entry.first);
    }
    for (const auto& entry : capture.streams) {
        threads.insert(entry.first);
    }
    const bool isStream = !capture.streams.empty();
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
    const std::int64_t unitNs = captureUnit(job, capture, isStream);
    for (SeriesDraft& series : all) {
        job.scale(series, unitNs);
    }
    if (capture.comments.contains("test")) {
        applyComments(job, capture);
    }
    capture.draft.run.plan.settings = all.front().info.inForce;
    job.add(std::move(capture.draft));
}

} // namespace latlab
