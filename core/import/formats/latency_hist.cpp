// The files under tracing/latency_hist of older PREEMPT_RT kernels: one for each CPU. Several in a
// row, as "cat CPU*" gives them, are the series of one run.
#include "agent/common/util/text.h"
#include "core/import/format.h"

namespace latlab {
namespace {

void takeHistComment(ImportJob& job, std::string_view line, SeriesDraft& series) {
    const QStringList statistic =
        captures(line, R"(#(Minimum|Average|Maximum|Total) \w+: (-?\d+))");
    const QStringList outside =
        captures(line, R"(#There are (\d+) samples (lower|greater)\D+?(-?\d+))");
    if (!outside.isEmpty() && outside[2] == "lower") {
        series.underflow = job.count(outside[1].toDouble());
    } else if (!outside.isEmpty()) {
        series.overflow = job.count(outside[1].toDouble());
        series.scaleEndNs = job.time(outside[3].toDouble(), microsecondNs);
    } else if (statistic.isEmpty()) {
        return;
    } else if (statistic[1] == "Total") {
        series.samples = job.count(statistic[2].toDouble());
    } else if (statistic[1] == "Average") {
        series.meanNs = job.preciseTime(statistic[2].toDouble(), microsecondNs);
    } else if (statistic[2].size() < 10) { // without samples, the minimum is the largest integer
        (statistic[1] == "Minimum" ? series.minNs : series.maxNs) =
            job.time(statistic[2].toDouble(), microsecondNs);
    }
}

void readLatencyHist(ImportJob& job) {
    RunDraft draft("the kernel's latency_hist", "recorded");
    std::vector<SeriesDraft>& all = draft.series;
    while (job.lines.next()) {
        const std::string_view line = job.lines.text();
        const Fields fields = fieldsOf(line);
        if (contains(line, "#Minimum latency")) {
            job.requireSeriesCount(all.size() + 1);
            all.push_back({.stepNs = microsecondNs});
            all.back().info.name = "Histogram " + std::to_string(all.size());
        }
        if (all.empty()) {
            draft.noteSystem(line);
        } else if (contains(line, "#")) {
            takeHistComment(job, line, all.back());
        } else if (fields.size() == 2 && plainNumber(fields[0])) {
            const std::int64_t ns = job.time(fields[0], microsecondNs);
            job.addBin(all.back(), {ns, ns + microsecondNs, job.count(fields[1])});
            all.back().line = job.lines.number();
        }
    }
    for (SeriesDraft& series : all) {
        if (!series.samples || !series.overflow) {
            job.lines.refuseCut("a histogram's header lacks its counts");
        }
        draft.tolerateLiveCount(series);
    }
    job.unit(microsecondNs, draft);
    job.add(std::move(draft));
}

const Registered<TextFormat> latencyHist({"the kernel's latency_hist",
                                          "#Minimum latency: |#Total samples: ", readLatencyHist});

} // namespace
} // namespace latlab
