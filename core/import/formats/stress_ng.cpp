// The report of stress-ng's --cyclic stressor, with or without --cyclic-dist.
#include "agent/common/util/text.h"
#include "core/import/format.h"

namespace latlab {
namespace {

constexpr const char* cyclicHeading = R"(sched (\w+): (\d+) ns delay\W+(\d+) samples)";
/// The number of samples that stress-ng keeps by default. Older releases silently drop the rest.
constexpr std::uint64_t cyclicSamplesKept = 10'000;

struct CyclicReport {
    RunDraft draft{"stress-ng", "timer"};
    SeriesDraft series;
    std::int64_t widthNs = 0;
    bool isFull = false;
};

void finishCyclic(ImportJob& job, CyclicReport& report) {
    SeriesDraft& series = report.series;
    if (!series.samples) {
        return;
    }
    if (!series.maxNs) {
        job.lines.refuseCut("the report has no line with its \"min\" and \"max\"");
    }
    // The distribution has at most 250 rows. The other samples must lie beyond them.
    series.overflow = *series.samples - std::min(*series.samples, series.binned());
    series.hasHistogram = !series.bins.empty() &&
                          (series.overflow == 0U || series.maxNs >= series.bins.back().upperNs);
    series.bins.resize(series.hasHistogram ? series.bins.size() : 0);
    series.extremesPrevail = true;
    series.info.name = "Stressor";
    if (report.isFull || series.samples == cyclicSamplesKept) {
        report.draft.warn("samples-lost",
                          "stress-ng stopped recording when its buffer was full, so the results "
                          "cover only the start of the run. Give it more --cyclic-samples.");
    }
    report.draft.series.push_back(std::move(series));
    job.unit(1, report.draft);
    job.add(std::move(report.draft));
    report = {};
}

void takeCyclicLine(ImportJob& job, std::string_view line, CyclicReport& report) {
    SeriesDraft& series = report.series;
    const QStringList mean = captures(line, R"(mean: (-?[\d.]+) ns)");
    const QStringList extremes =
        captures(line, R"(min: (-?\d+) ns\W+max: (-?\d+) ns\W+std.dev. ([\d.]+))");
    const QStringList width = captures(line, R"(distribution \((\d+) ns intervals)");
    const QStringList row = captures(line, R"(cyclic:\W+(\d+)\W+(\d+)\W*$)");
    if (!mean.isEmpty()) {
        series.meanNs = job.preciseTime(mean[1].toDouble(), 1);
    } else if (!extremes.isEmpty()) {
        series.line = job.lines.number();
        series.minNs = job.time(extremes[1].toDouble(), 1);
        series.maxNs = job.time(extremes[2].toDouble(), 1);
        series.deviationNs = job.preciseTime(extremes[3].toDouble(), 1);
    } else if (!width.isEmpty()) {
        report.widthNs = job.time(width[1].toDouble(), 1);
    } else if (!row.isEmpty() && report.widthNs > 0) {
        const std::int64_t ns = job.time(row[1].toDouble(), 1);
        job.addBin(series, {ns, ns + report.widthNs, job.count(row[2].toDouble())});
    } else if (contains(line, "--cyclic-samples needed")) {
        report.isFull = true;
    }
}

void readStressNg(ImportJob& job) {
    CyclicReport report;
    int instances = 1;
    while (job.lines.next()) {
        const std::string_view line = job.lines.text();
        if (const QStringList heading = captures(line, cyclicHeading); !heading.isEmpty()) {
            finishCyclic(job, report);
            report.series.samples = job.count(heading[3].toDouble());
            report.draft.run.plan.settings.set(key::interval,
                                               Nanoseconds(job.time(heading[2].toDouble(), 1)));
            if (instances > 1) {
                report.draft.warn("series-left-out", "stress-ng reports only the first of its " +
                                                         std::to_string(instances) + " instances.");
            }
        } else if (contains(line, "dispatching hogs")) {
            finishCyclic(job, report);
            instances = captures(line, R"((\d{1,6}) cyclic)").value(1).toInt();
        } else if (report.series.samples) {
            takeCyclicLine(job, line, report);
        } else {
            report.draft.noteSystem(line);
        }
    }
    finishCyclic(job, report);
}

const Registered<TextFormat> stressNg({"stress-ng --cyclic", cyclicHeading, readStressNg});

const Registered<UnreadableFormat> otherStressNg({"output of stress-ng that has no latencies",
                                                  R"(^\W*stress-ng: (info|metrc):)",
                                                  "Run it as root, with --cyclic 1."});

} // namespace
} // namespace latlab
