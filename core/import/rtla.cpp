// The histograms of "rtla timerlat hist" and "rtla osnoise hist".
#include "agent/protocol/text.h"
#include "core/import/readers.h"

#include <algorithm>
#include <numeric>

namespace latlab {
namespace {

/// The columns that the line names, or none.
std::vector<SeriesDraft> rtlaColumns(ImportJob& job, const Fields& fields) {
    std::vector<SeriesDraft> columns;
    for (const std::string_view field : fields) {
        const std::string_view kind = field.substr(0, 4);
        if (field == "Index") {
            continue;
        }
        if (kind != "IRQ-" && kind != "Thr-" && kind != "Usr-" && kind != "CPU-") {
            return {};
        }
        const auto [suffix, quantity] = kind == "IRQ-"   ? std::pair(" IRQ", "irq_latency")
                                        : kind == "Thr-" ? std::pair(" thread", "latency")
                                        : kind == "Usr-" ? std::pair(" user", "user_latency")
                                                         : std::pair("", "gap");
        columns.push_back(cpuSeries(job.index(field.substr(4)), suffix));
        columns.back().info.quantity = quantity;
    }
    return columns;
}

void takeRtlaRow(ImportJob& job, const Fields& fields, std::vector<SeriesDraft>& columns) {
    const std::string_view label = fields[0];
    const bool full = fields.size() == columns.size() + 1;
    // The row of maxima is right-aligned in fields of ten.
    const bool torn =
        label != "max:" || (job.lines.text().size() > 12 && job.lines.text()[5] == ' ' &&
                            job.lines.text().size() < 5 + 10 * columns.size());
    if (job.lines.isOpen() && (!full || torn)) {
        job.lines.refuseCut("it ends inside the histogram");
    }
    if (!full) {
        job.lines.refuse("the row does not have a label and a value for each column",
                         "Import the histogram as rtla prints it without --no-index.");
    }
    for (std::size_t i = 0; i < columns.size(); ++i) {
        SeriesDraft& series = columns[i];
        const std::string_view value = fields[i + 1];
        series.line = job.lines.number();
        if (label == "over:" || label == "count:") {
            (label == "over:" ? series.overflow : series.samples) = job.count(value);
        } else if (value == "-" || (label.ends_with(':') && series.samples == 0U)) {
            continue;
        } else if (label == "min:" || label == "max:") {
            (label == "min:" ? series.minNs : series.maxNs) = job.time(value, 1);
        } else if (label == "avg:") {
            series.meanNs = job.preciseTime(job.number(value), 1);
        } else {
            const std::int64_t lower = job.time(label, 1);
            job.addBin(series, {lower, lower, job.count(value)});
        }
    }
}

/// Reads the rows under the titles. rtla leaves out empty ones, and does not tell their width.
void readRtlaRows(ImportJob& job, RunDraft& draft) {
    std::vector<SeriesDraft>& columns = draft.series;
    bool ended = false;
    while (!ended && job.lines.next()) {
        const Fields fields = fieldsOf(job.lines.text());
        const bool summary = columns.front().overflow.has_value();
        if (!fields.empty() && summary && !columns.front().samples && fields[0] != "count:") {
            job.lines.again(); // --no-summary
            break;
        }
        if (!fields.empty()) {
            takeRtlaRow(job, fields, columns);
            ended = fields[0] == "max:";
        }
    }
    if (!columns.front().overflow || (columns.front().samples && !ended)) {
        job.lines.refuseCut("the histogram lacks its overflows or its maxima");
    }
    std::int64_t width = 0;
    std::int64_t highest = 0;
    for (const SeriesDraft& series : columns) {
        for (const Bin& bin : series.bins) {
            width = std::gcd(width, bin.lowerNs);
        }
        highest = std::max(highest, series.overflow == 0U ? series.maxNs.value_or(0) : 0);
    }
    if (columns.front().bins.size() < 4 && (width > 1 || (width == 0 && highest > 0))) {
        draft.warn("bins-assumed",
                   "The file has too few rows to show how wide they are. They were "
                   "taken to be as wide as they can be, so the percentiles may err high.");
    }
    for (SeriesDraft& series : columns) {
        for (Bin& bin : series.bins) {
            bin.upperNs += width > 0 ? width : highest + 1;
        }
    }
}

/// The total covers the last stage of a wake-up that the file has.
void settleTimerlat(std::vector<SeriesDraft>& columns) {
    const bool hasUser = std::ranges::any_of(columns, [](const SeriesDraft& series) {
        return series.info.quantity == "user_latency" && series.samples != 0U;
    });
    const auto lastStages = std::ranges::stable_partition(columns, [&](const SeriesDraft& series) {
        return series.info.quantity == (hasUser ? "user_latency" : "latency");
    });
    // When a threshold stops the tracer, the later stages of the worst wake-up go unrecorded.
    for (SeriesDraft& last : std::ranges::subrange(columns.begin(), lastStages.begin())) {
        for (const SeriesDraft& earlier : lastStages) {
            if (earlier.info.cpu == last.info.cpu && earlier.maxNs > last.maxNs && last.maxNs) {
                last.maxNs = earlier.maxNs;
                last.maxIsLowerBound = last.extremesPrevail = true;
            }
        }
    }
}

} // namespace

void readRtla(ImportJob& job) {
    RunDraft draft("rtla", "irq");
    std::optional<std::int64_t> statedNs;
    while (job.lines.next()) {
        const std::string_view line = job.lines.text();
        draft.noteSystem(line);
        if (contains(line, "hit stop tracing") && !job.runs.empty() &&
            job.runs.back().run.warnings.size() < 9) {
            job.runs.back().run.warnings.push_back(
                {"samples-lost", "rtla stopped at a threshold, and may not have counted the sample "
                                 "that passed it."});
        }
        statedNs = contains(line, "Time unit is") ? unitInTitle(line) : statedNs;
        draft.run.elapsedNs =
            contains(line, "Duration:") ? ImportJob::duration(line) : draft.run.elapsedNs;
        draft.series = rtlaColumns(job, fieldsOf(line));
        if (draft.series.empty()) {
            continue;
        }
        job.requireSeriesCount(draft.series.size());
        readRtlaRows(job, draft);
        const bool isNoise = draft.series.front().info.quantity == "gap";
        draft.run.plan.test = isNoise ? "noise" : "irq";
        draft.run.facts["source_format"] = isNoise ? "rtla osnoise" : "rtla timerlat";
        draft.run.inForce.values["source"] = isNoise ? "osnoise" : "timerlat";
        const std::int64_t unitNs = job.unit(std::exchange(statedNs, std::nullopt), draft);
        for (SeriesDraft& series : draft.series) {
            job.scale(series, unitNs);
        }
        settleTimerlat(draft.series);
        job.add(std::exchange(draft, {"rtla", "irq"}));
    }
}

} // namespace latlab
