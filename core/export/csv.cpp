#include "agent/common/util/text.h"
#include "agent/common/wire/json.h"
#include "core/analysis/statistics.h"
#include "core/analysis/verdict.h"
#include "core/export/data.h"
#include "core/import/draft.h"

#include <set>

namespace latlab {
namespace {

template <typename T> std::string numberCell(const std::optional<T>& value) {
    return value ? dumped(*value) : "";
}

/// "lower,upper,count". An open end is an empty cell.
std::vector<std::string> binCells(const Tally& tally) {
    const auto& [moments, histogram, unknown] = tally;
    if (moments.samples == 0 || unknown.has(UnknownFields::Shape)) {
        return {",," + std::to_string(moments.samples)};
    }
    std::vector<std::string> rows;
    if (histogram.underflow > 0) {
        const std::int64_t edgeNs =
            histogram.bins.empty() ? moments.maxNs + 1 : histogram.bins.front().lowerNs;
        rows.push_back(',' + std::to_string(edgeNs) + ',' + std::to_string(histogram.underflow));
    }
    for (const auto& [lowerNs, upperNs, count] : histogram.bins) {
        rows.push_back(
            join({std::to_string(lowerNs), std::to_string(upperNs), std::to_string(count)}, ","));
    }
    if (histogram.overflow > 0) {
        rows.push_back(std::to_string(unknown.scaleEndNs) + ",," +
                       std::to_string(histogram.overflow));
    }
    return rows;
}

} // namespace

/// Spreadsheets evaluate a cell that begins like a formula even inside quotes.
std::string textCell(const std::string& text) {
    const bool risky = trimmed(text).find_first_of("=+-@'") == 0;
    return (risky ? "\"'" : "\"") + join(split(trimmed(text), '"'), "\"\"") + '"';
}

std::string warningIdsOf(const Run& run) {
    std::set<std::string> ids;
    for (const Warning& warning : run.warnings) {
        if (warning.id.find_first_not_of("abcdefghijklmnopqrstuvwxyz-") == std::string::npos &&
            ids.size() < 30) {
            ids.insert(warning.id);
        }
    }
    for (const std::string& id : gapIdsOf(run)) {
        ids.insert(id == stillRunningGap ? "broke-off" : id);
    }
    if (lacksResponseTimes(run.evidence())) { // the export lacks the setting that implies them
        ids.insert("series-left-out");
    }
    for (const Warning& warning : unknownFieldWarnings(run)) {
        ids.erase(warning.id);
    }
    return join({ids.begin(), ids.end()}, " ");
}

std::string csvOf(std::span<const Run> runs) {
    std::string csv =
        "run,name,test,series,quantity,cpu,lower_ns,upper_ns,count,samples,run_samples,"
        "missed_periods,overflows,resolution_ns,min_ns,mean_ns,stddev_ns,max_ns,"
        "warnings,max_is_lower_bound\n";
    for (const Run& run : runs) {
        std::uint64_t samples = 0;
        for (const Series& series : run.series) {
            samples += series.tally.moments.samples;
        }
        // The run's own warnings may put all its maxima in doubt.
        const bool allUnknown =
            run.maxIsLowerBound() && !run.total().unknown.has(UnknownFields::Maximum);
        const std::string warnings = textCell(warningIdsOf(run));
        for (const auto& [info, tally, timeline] : run.series) {
            const Statistics statistics = statisticsOf(tally);
            const std::string before =
                join({std::to_string(run.id), textCell(run.name), textCell(run.plan.test),
                      textCell(info.name), textCell(info.quantity), numberCell(info.cpu)},
                     ",");
            const std::string after =
                join({std::to_string(statistics.samples), std::to_string(samples),
                      numberCell(statistics.missedPeriods), numberCell(statistics.overflows),
                      std::to_string(tally.unknown.stepNs), numberCell(statistics.minNs),
                      numberCell(statistics.meanNs), numberCell(statistics.stddevNs),
                      numberCell(statistics.maxNs), warnings,
                      statistics.maxIsLowerBound || allUnknown ? "1" : "0"},
                     ",");
            for (const std::string& bin : binCells(tally)) {
                csv += join({before, bin, after}, ",") + '\n';
            }
        }
    }
    return csv;
}

} // namespace latlab
