// oslat's table. It labels a bucket with its upper edge.
#include "core/import/formats/oslat.h"

#include "core/import/format.h"

#include <cmath>
#include <numeric>

namespace latlab {
namespace {

void takeOslatRow(ImportJob& job, RunDraft& draft, std::string_view label, Fields values) {
    const bool isBucket = label.ends_with("(us)");
    const bool isMaximum = label == "Maximum" || label == "maxlat";
    const bool isLength = label == "Duration" || label == "runtime";
    if (!isBucket && !isMaximum && !isLength && label != "Minimum" && label != "Average") {
        return;
    }
    const bool hasUnit = !values.empty() && values.back().ends_with(')');
    values.erase(std::ranges::find_if(values, [](auto value) { return value.starts_with('('); }),
                 values.end());
    if (job.lines.isOpen() && !hasUnit) {
        job.lines.refuseCut("it ends inside the table");
    }
    if (values.size() != draft.series.size()) {
        job.lines.refuse("the row does not have a value for each core");
    }
    for (std::size_t i = 0; i < values.size(); ++i) {
        SeriesDraft& series = draft.series[i];
        if (isBucket) {
            const std::int64_t ns = job.time(label.substr(0, label.size() - 4), microsecondNs);
            job.addBin(series, {ns, ns, job.count(values[i])});
        } else if (isLength) {
            draft.run.elapsedNs = std::llround(std::clamp(job.number(values[i]), 0.0, 1e9) * 1e9);
        } else if (label == "Average") {
            series.meanNs = job.preciseTime(job.number(values[i]), microsecondNs);
        } else {
            (isMaximum ? series.maxNs : series.minNs) = job.time(values[i], microsecondNs);
        }
    }
}

void finishOslat(ImportJob& job, RunDraft& draft) {
    if (draft.series.empty()) {
        return;
    }
    if (!draft.series.front().maxNs) {
        job.lines.refuseCut("the table has no maxima");
    }
    job.unit(microsecondNs, draft);
    std::ranges::for_each(draft.series, settleOslatSeries);
    job.add(std::exchange(draft, {"oslat", "noise"}));
}

void readOslat(ImportJob& job) {
    RunDraft draft("oslat", "noise");
    while (job.lines.next()) {
        const std::string_view line = job.lines.text();
        const auto colon = line.find(':');
        std::string_view label = line.substr(0, colon);
        label.remove_prefix(std::min(label.find_first_not_of(anySeparator), label.size()));
        const Fields values =
            colon == std::string_view::npos ? Fields() : fieldsOf(line.substr(colon + 1));
        if (label == "Core" || label == "core_i") {
            finishOslat(job, draft);
            job.requireSeriesCount(values.size());
            for (const std::string_view cpu : values) {
                draft.series.push_back(cpuSeries(job.index(cpu)));
                draft.series.back().info.quantity = "gap";
            }
        } else if (!draft.series.empty() && colon != std::string_view::npos) {
            takeOslatRow(job, draft, label, values);
        } else if (draft.series.empty()) {
            draft.noteSystem(line);
        }
    }
    finishOslat(job, draft);
}

const Registered<TextFormat> oslatTable({"oslat", R"(^\W*oslat V |^\W*(?:Core|core_i):\W+\d)",
                                         readOslat, TextFormat::Rank::Tool,
                                         R"(oslat V |\(us\)|Freq:)"});

} // namespace

void settleOslatSeries(SeriesDraft& series) {
    std::int64_t widthNs = microsecondNs;
    for (const Bin& bin : series.bins) {
        widthNs = std::gcd(widthNs, bin.lowerNs);
    }
    for (Bin& bin : series.bins) {
        bin.upperNs = bin.lowerNs + widthNs;
    }
    series.stepNs = widthNs;
    series.extremesPrevail = true;
    series.overflow = 0;
    if (!series.bins.empty() && series.maxNs >= series.bins.back().upperNs) {
        series.takeLastBinAsOverflow();
        // With such buckets, oslat adds the overflows to its average in the wrong unit.
        series.meanNs = widthNs < microsecondNs ? std::nullopt : series.meanNs;
    }
}

} // namespace latlab
