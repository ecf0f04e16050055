// The histograms of "rtla timerlat hist" and "rtla osnoise hist".
#include "agent/common/util/text.h"
#include "core/import/format.h"
#include "core/import/formats/rtla.h"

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
        const int cpu = job.index(field.substr(4));
        if (kind == "CPU-") {
            columns.push_back(cpuSeries(cpu));
            columns.back().info.quantity = "gap";
        } else {
            columns.push_back(timerlatSeries(cpu, kind == "IRQ-" ? 0 : kind == "Thr-" ? 1 : 2));
        }
    }
    return columns;
}

void takeRtlaRow(ImportJob& job, const Fields& fields, std::vector<SeriesDraft>& columns) {
    const std::string_view label = fields[0];
    const bool full = fields.size() == columns.size() + 1;
    // The row of maxima is right-aligned in fields of ten.
    const bool torn = label != "max:" || (job.lines.text().starts_with("max:  ") &&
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

/// A value of nine digits touches the colon of its label.
Fields rowFields(std::string_view line) {
    Fields fields = fieldsOf(line);
    if (const auto colon = fields.empty() ? std::string_view::npos : fields[0].find(':');
        colon != std::string_view::npos && colon + 1 < fields[0].size()) {
        fields.insert(fields.begin() + 1, fields[0].substr(colon + 1));
        fields[0] = fields[0].substr(0, colon + 1);
    }
    return fields;
}

/// Reads the rows under the titles.
void readRtlaRows(ImportJob& job, RunDraft& draft) {
    std::vector<SeriesDraft>& columns = draft.series;
    bool ended = false;
    while (!ended && job.lines.next()) {
        const Fields fields = rowFields(job.lines.text());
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
}

/// rtla leaves out empty rows, and does not tell how wide they are. osnoise has the kernel bin the
/// samples, so its extremes are the lower edges of their bins.
void settleRtlaBins(RunDraft& draft, bool isNoise) {
    std::int64_t width = 0;
    std::int64_t highest = 0;
    for (const SeriesDraft& series : draft.series) {
        for (const Bin& bin : series.bins) {
            width = std::gcd(width, bin.lowerNs);
        }
        width = std::gcd(width, isNoise ? series.maxNs.value_or(0) : 0);
        highest = std::max(highest, series.overflow == 0U ? series.maxNs.value_or(0) : 0);
    }
    if (draft.series.front().bins.size() < 4 && (width > 1 || (width == 0 && highest > 0))) {
        draft.warn("bins-assumed",
                   "The file has too few rows to show how wide they are. They were taken to be as "
                   "wide as they can be, so the percentiles may be too high.");
    }
    for (SeriesDraft& series : draft.series) {
        for (Bin& bin : series.bins) {
            bin.upperNs += width > 0 ? width : highest + 1;
        }
        series.stepNs = isNoise ? std::max<std::int64_t>(width, 1) : 1;
        series.maxIsLowerBound = isNoise && width == 0 && series.count() > 0;
        if (isNoise && !series.maxNs && series.overflow == 0U) { // --no-summary
            for (const Bin& bin : series.bins) {
                series.maxNs = bin.count > 0 ? bin.lowerNs : series.maxNs;
            }
        }
    }
}

void readRtlaHist(ImportJob& job) {
    RunDraft draft("rtla", "irq");
    std::optional<std::int64_t> statedNs;
    bool isNoise = false;
    while (job.lines.next()) {
        const std::string_view line = job.lines.text();
        const Fields fields = fieldsOf(line);
        draft.noteSystem(line);
        if (const auto loss = rtlaLossIn(line);
            loss && !job.runs.empty() &&
            std::ranges::count(job.runs.back().run.warnings, loss->id, &Warning::id) == 0) {
            job.runs.back().run.warnings.push_back(*loss);
        }
        isNoise = contains(line, "# RTLA") ? contains(line, "osnoise") : isNoise;
        statedNs = contains(line, "Time unit is") ? unitInTitle(line) : statedNs;
        draft.run.elapsedNs =
            contains(line, "Duration:") ? ImportJob::duration(line) : draft.run.elapsedNs;
        draft.series = rtlaColumns(job, fields);
        // rtla lists only the CPUs that have samples.
        if (fields == Fields{"Index"} && !job.lines.isOpen()) {
            draft.series.push_back({.overflow = 0});
            draft.series[0].info = {{}, "All CPUs", isNoise ? "gap" : "latency", std::nullopt, {}};
        } else if (draft.series.empty()) {
            continue;
        } else {
            job.requireSeriesCount(draft.series.size());
            isNoise = draft.series.front().info.quantity == "gap";
            readRtlaRows(job, draft);
            settleRtlaBins(draft, isNoise);
        }
        draft.run.facts["source_format"] = isNoise ? "rtla osnoise" : "rtla timerlat";
        const std::int64_t unitNs = job.unit(std::exchange(statedNs, std::nullopt), draft);
        for (SeriesDraft& series : draft.series) {
            job.scale(series, unitNs);
        }
        addRtlaRun(job, std::exchange(draft, {"rtla", "irq"}), isNoise);
    }
}

const Registered<TextFormat> rtlaHist(
    {"rtla hist", R"(# RTLA (?:timerlat|osnoise) hist|^\W*(?:Index)?\W+(?:IRQ|Thr|CPU)-\d{3}\b)",
     readRtlaHist});

const Registered<UnreadableFormat> headlessRtlaHist({"a histogram of rtla without its header",
                                                     R"(^over: +\d+( +\d+)* *$)",
                                                     "Run rtla without --no-header."});

} // namespace
} // namespace latlab
