#include "core/import/formats/cyclictest_histogram.h"

#include "agent/common/util/text.h"

#include <algorithm>

namespace latlab {
namespace {

/// The footer's lines by their labels.
using Footer = std::map<std::string, std::vector<double>>;

struct HistogramRows {
    std::vector<SeriesDraft> columns;
    std::int64_t end = 0;
    bool lastIsSum = true;
};

/// Serial consoles and CI logs put a timestamp before each line.
std::string_view withoutTimestamp(std::string_view line) {
    const bool mayHaveOne = line.starts_with('[') || line.find('-') == 4;
    const QStringList stamp =
        mayHaveOne ? captures(line, R"(^(\[[ -~]*?\]|\d{4}-[-\d]+[T ][\d:.+Z]+))") : QStringList();
    return line.substr(stamp.isEmpty() ? 0 : stamp[0].size());
}

void takeRow(ImportJob& job, const Fields& fields, HistogramRows& rows) {
    const bool another = !rows.columns.empty() && fields.size() != rows.columns.size() + 1;
    if (job.lines.isOpen()) {
        job.lines.refuseCut("it ends inside the histogram");
    }
    if (!plainNumber(fields[0]) || fields.size() < 2 || another) {
        job.lines.refuse(inQuotes(job.lines.text()) + " is not a complete row of the histogram");
    }
    job.requireSeriesCount(fields.size() - 2);
    rows.columns.resize(fields.size() - 1);
    const std::int64_t value = job.time(fields[0], 1);
    if (value < rows.end) {
        job.lines.refuse("the histogram starts again before its footer");
    }
    rows.end = value + 1;
    std::uint64_t sum = 0;
    for (std::size_t i = 1; i < fields.size(); ++i) {
        const std::uint64_t count = job.count(fields[i]);
        rows.lastIsSum = rows.lastIsSum && (i + 1 < fields.size() || count == sum);
        sum += count;
        if (count > 0) {
            job.addBin(rows.columns[i - 1], {value, value + 1, count});
        }
    }
}

/// Returns false, and takes nothing, for a line that is no part of the footer.
bool takeFooterLine(ImportJob& job, Footer& footer) {
    const std::string_view line = withoutTimestamp(job.lines.text());
    const QStringList parts =
        captures(line, R"(#\W*(Total|Min|Avg|Max|Histogram)\W*(?:Latencies|Overflows)?:)");
    if (parts.isEmpty() || footer.contains(parts[1].toStdString())) {
        return false;
    }
    const Fields fields = fieldsOf(line.substr(line.find(':') + 1));
    if (job.lines.isOpen() && (fields.empty() || fields.back().size() < 5)) { // five digits each
        job.lines.refuseCut("it ends inside the histogram's footer");
    }
    std::vector<double>& values = footer[parts[1].toStdString()];
    for (const std::string_view field : fields) {
        values.push_back(job.number(field));
    }
    return true;
}

SeriesDraft threadSeries(ImportJob& job, SeriesDraft series, const Footer& footer, std::size_t i,
                         std::int64_t end) {
    const auto statistic = [&](const char* label) -> std::optional<double> {
        if (!footer.contains(label)) {
            return std::nullopt;
        }
        if (footer.at(label).size() <= i) {
            job.lines.refuseCut("the footer has too few columns");
        }
        return footer.at(label)[i];
    };
    series.line = job.lines.number();
    series.scaleEndNs = end;
    series.maxNs = job.time(*statistic("Max"), 1);
    if (statistic("Min") && statistic("Avg")) {
        series.minNs = job.time(*statistic("Min"), 1);
        series.meanNs = job.preciseTime(*statistic("Avg"), 1);
    }
    if (end == 0) {                                               // the footer alone
        const double least = series.minNs > series.maxNs ? 0 : 1; // a thread that never ran
        const double overflows = statistic("Histogram").value_or(0);
        series.hasHistogram = false;
        series.samples = statistic("Total") ? job.count(*statistic("Total") + overflows)
                                            : job.count(std::max(least, overflows));
        return series;
    }
    // The oldest releases did not count overflows, which does no harm where there were none.
    if (!statistic("Histogram") && *series.maxNs >= end) {
        job.lines.refuseCut("the line \"# Histogram Overflows\" is missing");
    }
    series.overflow = job.count(statistic("Histogram").value_or(0));
    if (statistic("Total")) {
        series.samples = job.count(*statistic("Total")) + *series.overflow;
    } else if (!series.bins.empty() && series.minNs >= 0 &&
               series.minNs < series.bins.front().lowerNs) {
        job.lines.refuse("the minimum is in no row of the histogram, so rows are missing");
    }
    return series;
}

} // namespace

CyclictestHistogram readCyclictestHistogram(ImportJob& job) {
    HistogramRows rows;
    Footer footer;
    while (!footer.contains("Histogram") && job.lines.next()) {
        const Fields fields = fieldsOf(withoutTimestamp(job.lines.text()));
        if (fields.empty() || (fields[0].starts_with('#') && takeFooterLine(job, footer))) {
            continue;
        }
        if (!footer.empty()) {
            job.lines.again();
            break;
        }
        if (rows.end > 0 || plainNumber(fields[0])) { // text may stand above the first row
            takeRow(job, fields, rows);
        }
    }
    if (!footer.contains("Max")) {
        job.lines.refuseCut("the histogram has no \"# Max Latencies\", so its overflows and its "
                            "maximum are lost");
    }
    if (rows.end == 0 && !footer.contains("Histogram") && job.lines.isOpen()) {
        job.lines.refuseCut("it ends inside the histogram's footer");
    }
    // -H adds a column of sums to every line but those of the minima and the averages.
    const std::size_t threads = footer.at(footer.contains("Min") ? "Min" : "Max").size();
    const bool summed = rows.columns.size() == threads + 1 && rows.lastIsSum;
    if (!rows.columns.empty() && rows.columns.size() != threads && !summed) {
        job.lines.refuse("the histogram has " + std::to_string(rows.columns.size()) +
                         " columns, and its footer " + std::to_string(threads));
    }
    rows.columns.resize(threads);
    for (std::size_t i = 0; i < threads; ++i) {
        rows.columns[i] = threadSeries(job, std::move(rows.columns[i]), footer, i, rows.end);
    }
    const bool hasTotals = footer.contains("Total");
    return {std::move(rows.columns), !hasTotals, hasTotals || rows.end > 0};
}

} // namespace latlab
