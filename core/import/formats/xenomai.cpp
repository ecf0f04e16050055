// Xenomai's "latency": its screen, with or without -h and -s, and its -g file for gnuplot.
// EVL's latmus has the same screen.
#include "agent/common/util/text.h"
#include "core/import/format.h"

#include <cmath>

namespace latlab {
namespace {

struct XenomaiLog {
    RunDraft draft{"Xenomai latency", "timer"};
    SeriesDraft series;
    std::vector<std::pair<double, std::uint64_t>> plotted; ///< The rows of -g.
    std::int64_t periodNs = 0;
    std::int64_t seconds = 0; ///< The "RTD" lines, of which there is one a second.
    double sumOfMeansNs = 0;
    bool summarised = false;
    bool isPlot = false;
};

/// Each count is stored plus one, at its bin's centre, between two rows of padding.
void takePlottedBins(ImportJob& job, XenomaiLog& log) {
    const auto& rows = log.plotted;
    const double half = rows.size() > 2 ? rows[1].first - rows[0].first : 0;
    if (half <= 0 || rows.back().second != 1 ||
        std::abs(rows.back().first - rows[rows.size() - 2].first - half) > half / 4) {
        job.lines.refuseCut("the histogram lacks its last row");
    }
    const std::int64_t startNs = job.time(rows[0].first, microsecondNs);
    const std::int64_t widthNs = job.time(2 * half, microsecondNs);
    log.series.bins.clear();
    for (std::size_t i = 1; i + 1 < rows.size(); ++i) {
        const std::int64_t ns = job.time(rows[i].first - half, microsecondNs);
        if (rows[i].second == 0 || widthNs == 0 ||
            (ns - startNs) / widthNs + 1 != static_cast<std::int64_t>(i)) {
            job.lines.refuse("the histogram is not as \"latency -g\" writes it");
        }
        log.series.bins.push_back({ns, ns + widthNs, rows[i].second - 1});
    }
}

/// -h prints bucket numbers, which are microseconds unless -B says otherwise.
bool bucketsAreMicroseconds(const SeriesDraft& series) {
    double sumNs = 0;
    for (const Bin& bin : series.bins) {
        sumNs += static_cast<double>(bin.lowerNs) * static_cast<double>(bin.count);
    }
    const std::int64_t reachNs = std::max(*series.maxNs, -*series.minNs);
    const double meanNs = sumNs / static_cast<double>(std::max<std::uint64_t>(series.binned(), 1));
    const Bin& last = series.bins.back();
    return last.lowerNs <= reachNs && (last.upperNs > reachNs || last.upperNs % 100'000 == 0 ||
                                       std::abs(meanNs - *series.meanNs) < 1500);
}

void finishXenomai(ImportJob& job, XenomaiLog& log) {
    SeriesDraft& series = log.series;
    if (!series.maxNs && series.bins.empty()) {
        return;
    }
    if (!log.summarised && (!series.bins.empty() || series.samples)) {
        job.lines.refuseCut("the histogram has no \"RTS\" line after it");
    }
    if (log.isPlot) {
        takePlottedBins(job, log);
    } else if (!series.bins.empty() && !bucketsAreMicroseconds(series)) {
        series.samples = series.binned();
        series.bins.clear();
        log.draft.warn("bins-unknown", "The histogram's buckets are not microseconds, and the file "
                                       "does not state their width. Use latency's -g with -B.");
    }
    std::int64_t& elapsedNs = log.draft.run.elapsedNs;
    elapsedNs = log.summarised ? elapsedNs : log.seconds * 1'000'000'000;
    series.hasHistogram = !series.bins.empty();
    series.overflow = 0;
    if (series.hasHistogram && series.maxNs >= series.bins.back().upperNs) {
        series.takeLastBinAsOverflow();
    }
    if (series.hasHistogram && series.minNs < 0) {
        log.draft.warn("negatives-folded",
                       "Some wake-ups came early, and latency's histogram counts them as equally "
                       "late. The percentiles are too high.");
    } else if (!series.hasHistogram && !series.samples) {
        const bool isDerived = log.periodNs > 0 && elapsedNs >= log.periodNs;
        series.samples =
            isDerived ? elapsedNs / log.periodNs : std::max<std::int64_t>(log.seconds, 1);
        log.draft.warnOfCount(isDerived);
    }
    if (log.periodNs > 0) {
        log.draft.run.plan.settings.set(key::interval, Nanoseconds(log.periodNs));
    }
    log.draft.run.facts.erase("kernel_version"); // Linux's own preemption does not matter here
    series.extremesPrevail = true;
    series.info.name = "Task";
    log.draft.series.push_back(std::move(series));
    job.unit(microsecondNs, log.draft);
    job.add(std::move(log.draft));
    log = {};
}

/// "min|avg|max|overruns|...". The oldest releases print whole nanoseconds.
void takeXenomaiStatistics(ImportJob& job, const Fields& cells, XenomaiLog& log, bool isSummary) {
    if (cells.size() < 6 || (job.lines.isOpen() && !isSummary && cells.back().size() < 11)) {
        job.lines.isOpen()
            ? job.lines.refuseCut("it ends inside a row")
            : job.lines.refuse("the row is incomplete; a mail program may have wrapped it");
    }
    // Only later releases count the switches out of the co-kernel.
    const auto switches =
        isSummary || cells.size() > 7 ? plainNumber(trimmed(cells[5])) : std::nullopt;
    if (switches > 0) {
        log.draft.warn("left-co-kernel", "The thread switched out of the co-kernel during the run, "
                                         "so the tool itself does not consider the results valid.");
    }
    const std::int64_t unitNs = switches || contains(cells[1], ".") ? microsecondNs : 1;
    const double meanNs = job.preciseTime(job.number(cells[2]), unitNs);
    SeriesDraft& series = log.series;
    series.line = job.lines.number();
    series.minNs = job.time(cells[isSummary ? 1 : cells.size() - 2], unitNs);
    series.maxNs = job.time(cells[isSummary ? 3 : cells.size() - 1], unitNs);
    if (series.maxNs < job.time(cells[3], unitNs)) { // if a cell is lost, the best case is last
        job.lines.refuse("the row is incomplete; a mail program may have wrapped it");
    }
    series.missedPeriods = job.count(cells[4]);
    log.summarised = isSummary;
    log.seconds += isSummary ? 0 : 1;
    log.sumOfMeansNs += meanNs;
    series.meanNs = isSummary ? meanNs : log.sumOfMeansNs / static_cast<double>(log.seconds);
}

void takeXenomaiRow(ImportJob& job, std::string_view line, XenomaiLog& log) {
    const Fields cells = fieldsOf(line, "|");
    const std::string_view kind = cells.empty() ? "" : trimmed(cells[0]);
    const bool ofAll =
        cells.size() > 3 && trimmed(cells[1]) == "avg"; // the others cover one second each
    if (kind.ends_with("RTD")) {
        takeXenomaiStatistics(job, cells, log, false);
    } else if (kind.ends_with("RTS")) {
        takeXenomaiStatistics(job, cells, log, true);
        log.draft.run.elapsedNs =
            std::max(ImportJob::duration(cells.back()), log.seconds * 1'000'000'000);
        finishXenomai(job, log);
    } else if (kind.ends_with("HSD") && ofAll) {
        const std::int64_t ns = job.time(cells[2].substr(0, cells[2].find('-')), microsecondNs);
        job.addBin(log.series, {ns, ns + microsecondNs, job.count(cells[3])});
    } else if (kind.ends_with("HSS") && ofAll) {
        log.series.samples = job.count(cells[2]);
    } else if (kind.starts_with('#') && plainNumber(trimmed(kind.substr(1)))) {
        Fields statistics = cells;
        statistics.insert(statistics.begin(), "#");
        statistics[1] = kind.substr(1);
        takeXenomaiStatistics(job, statistics, log, true);
        log.isPlot = true;
    }
}

void readXenomai(ImportJob& job) {
    XenomaiLog log;
    while (job.lines.next()) {
        const std::string_view line = job.lines.text();
        const Fields fields = fieldsOf(line);
        const QStringList period = captures(line, R"(Sampling period: (\d+) us|(\d+) us period)");
        if (!period.isEmpty()) {
            if (!period[1].isEmpty() || log.isPlot) {
                finishXenomai(job, log);
            }
            log.periodNs = job.time((period[1] + period[2]).toDouble(), microsecondNs);
            log.draft.run.elapsedNs = ImportJob::duration(line);
            if (matches(line, R"(us period,.* CPU\d)")) {
                log.draft.run.facts["source_format"] = "EVL latmus";
            }
        } else if (contains(line, "latency threshold is exceeded")) {
            log.draft.warn("samples-lost", "The tool stopped at a threshold, and did not print the "
                                           "sample that passed it.");
        } else if (contains(line, "warming up on CPU")) {
            finishXenomai(job, log);
        } else if (contains(line, "|")) {
            takeXenomaiRow(job, line, log);
        } else if (log.isPlot && fields.size() == 2 && plainNumber(fields[0])) {
            job.countBins(1);
            log.plotted.emplace_back(job.number(fields[0]), job.count(fields[1]));
        } else if (const QStringList words = captures(line, "^# Kernel parameters: (.*)");
                   !words.isEmpty()) {
            log.draft.run.facts["cmdline"] = printable(words[1].toStdString());
        } else {
            log.draft.noteSystem(line);
        }
    }
    finishXenomai(job, log);
}

const Registered<TextFormat>
    xenomaiLatency({"Xenomai's latency", R"(RT[DHS]\||-lat min\||^\W*== Sampling period:)",
                    readXenomai, TextFormat::Rank::Tool, "",
                    R"(ovl min\||jit fast|ctx switches|# libevl version|# clock gravity)"});

} // namespace
} // namespace latlab
