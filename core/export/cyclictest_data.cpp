#include "agent/common/catalog/catalog.h"
#include "agent/common/util/text.h"
#include "agent/common/wire/json.h"
#include "core/analysis/statistics.h"
#include "core/analysis/verdict.h"
#include "core/export/data.h"

#include <algorithm>

namespace latlab {
namespace {

constexpr std::int64_t usNs = 1000;

std::string zeroPadded(std::uint64_t value, std::size_t digits) {
    const std::string text = std::to_string(value);
    return std::string(digits - std::min(digits, text.size()), '0') + text;
}

/// 400 rows, which OSADL's script expects, or as many as keep more samples in bins of 1 µs.
std::int64_t rowCountFor(const Tally& total) {
    const auto refuse = [](const std::string& reason) {
        return usageFailure("cannot-export",
                            "cyclictest's histogram cannot hold this run: " + reason + '.',
                            "Export it as CSV or JSON.");
    };
    if (total.unknown.has(UnknownFields::Shape)) {
        throw refuse("it has no histogram");
    }
    if (total.moments.samples > 0 && total.moments.minNs < 0) {
        throw refuse("it has negative samples");
    }
    std::int64_t limit = std::min<std::int64_t>(total.unknown.scaleEndNs / usNs, 100'000);
    std::int64_t needed = 400;
    for (const Bin& bin : total.histogram.bins) {
        const std::int64_t row = bin.lowerNs / usNs;
        if (bin.lowerNs < 0 || (bin.upperNs - 1) / usNs != row) {
            if (row < 1000) {
                throw refuse("its bins are wider than a microsecond");
            }
            limit = std::min<std::int64_t>(limit, row);
        }
        needed = std::max(needed, row < limit ? row + 1 : std::min<std::int64_t>(limit, 1000));
    }
    return std::max<std::int64_t>(std::min(needed, limit), 0);
}

/// Adds what cyclictest's format lacks. Scripts grep these files, so no user text is included.
std::string exactComments(const Run& run, const std::vector<const Tally*>& tallies) {
    const Judgement judgement = judgementOf(run);
    const bool lacksWorst =
        judgement.worstSeries && !run.isPrimary(run.series[*judgement.worstSeries]);
    std::map<std::string, std::string> lines{
        {"test", testNamed(run.plan.test) != nullptr ? run.plan.test : unknownTest},
        {"warnings", warningIdsOf(run) + (lacksWorst ? " series-left-out" : "")},
        {"maxima are lower bounds", run.maxIsLowerBound() ? "yes" : "no"},
        {"overflows are counted",
         run.total().unknown.has(UnknownFields::Overflows) ? "no" : "yes"}};
    for (const Tally* tally : tallies) {
        const Statistics statistics = statisticsOf(*tally);
        lines["min_ns"] += dumped(orNull(statistics.minNs)) + ' ';
        lines["mean_ns"] += dumped(orNull(statistics.meanNs)) + ' ';
        lines["stddev_ns"] += dumped(orNull(statistics.stddevNs)) + ' ';
        lines["max_ns"] += dumped(orNull(statistics.maxNs)) + ' ';
    }
    std::string text = "# Written by Latency Lab, in microseconds\n";
    for (const auto& [name, values] : lines) {
        text += "# latlab " + name + " = " + std::string(trimmed(values)) + '\n';
    }
    return text;
}

} // namespace

std::string cyclictestHistogramOf(std::span<const Run> runs) {
    if (runs.size() > 1) {
        throw usageFailure("cannot-export", "cyclictest's histogram holds one run.",
                           "Export each to a file of its own.");
    }
    const Run& run = runs.front();
    const Tally total = run.total();
    const std::int64_t rows = rowCountFor(total);
    std::vector<const Tally*> tallies;
    for (const Series& series : run.series) {
        if (run.isPrimary(series)) {
            tallies.push_back(&series.tally);
        }
    }
    std::vector<std::map<std::int64_t, std::uint64_t>> columns(tallies.size());
    std::vector<std::string> footer{"# Total:", "# Min Latencies:", "# Avg Latencies:",
                                    "# Max Latencies:", "# Histogram Overflows:"};
    for (std::size_t i = 0; i < tallies.size(); ++i) {
        std::uint64_t inRows = 0;
        double sumUs = 0;
        for (const Bin& bin : tallies[i]->histogram.bins) {
            columns[i][bin.lowerNs / usNs] += bin.count;
            inRows += bin.lowerNs / usNs < rows ? bin.count : 0;
            sumUs += static_cast<double>(bin.lowerNs) / usNs * static_cast<double>(bin.count);
        }
        const Statistics statistics = statisticsOf(*tallies[i]);
        const double meanUs =
            statistics.meanNs
                ? *statistics.meanNs / usNs
                : sumUs / static_cast<double>(std::max<std::uint64_t>(statistics.samples, 1));
        // A thread with no samples keeps the minimum that cyclictest starts with.
        const std::int64_t minUs =
            statistics.samples > 0 ? tallies[i]->moments.minNs / usNs : 1'000'000;
        footer[0] += ' ' + zeroPadded(inRows, 9);
        footer[1] += ' ' + zeroPadded(minUs, 5);
        footer[2] += ' ' + zeroPadded(static_cast<std::uint64_t>(std::clamp(meanUs, 0.0, 1e15)), 5);
        footer[3] += ' ' + zeroPadded(statistics.maxNs.value_or(0) / usNs, 5);
        footer[4] += ' ' + zeroPadded(statistics.samples - inRows, 5);
    }
    std::string text = exactComments(run, tallies) + "# Histogram\n";
    for (std::int64_t row = 0; row < rows; ++row) {
        text += zeroPadded(row, 6);
        for (std::size_t i = 0; i < columns.size(); ++i) {
            const auto found = columns[i].find(row);
            text += (i == 0 ? ' ' : '\t') +
                    zeroPadded(found == columns[i].end() ? 0 : found->second, 6);
        }
        text += '\n';
    }
    for (const std::string& line : footer) {
        text += line + '\n';
    }
    return text;
}

} // namespace latlab
