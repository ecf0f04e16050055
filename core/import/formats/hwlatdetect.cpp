// hwlatdetect's output, and its --report file. A sample is the larger of its two gaps.
#include "agent/common/util/text.h"
#include "core/import/format.h"

namespace latlab {
namespace {

struct GapLog {
    RunDraft draft{"hwlatdetect", "hardware"};
    std::map<int, SampleCounter> gaps; ///< By CPU, or under -1 where the lines name none.
    std::uint64_t listed = 0;
    std::optional<std::uint64_t> recorded;
    std::optional<std::int64_t> maxNs;
    bool begun = false;
};

void finishGapLog(ImportJob& job, GapLog& log) {
    if (!log.begun && log.listed == 0 && !log.recorded) {
        return;
    }
    if (log.begun && !log.recorded) {
        job.lines.refuseCut("the test has no \"Samples recorded\"");
    }
    if (log.listed > 0 && log.recorded.value_or(log.listed) != log.listed) {
        job.lines.refuseCut("it lists " + std::to_string(log.listed) + " of the " +
                            std::to_string(*log.recorded) + " samples recorded");
    }
    std::vector<SeriesDraft>& all = log.draft.series;
    for (const auto& [cpu, counter] : log.gaps) {
        all.push_back(counter.draft(microsecondNs));
        all.back().info = cpu < 0 ? all.back().info : cpuSeries(cpu).info;
        job.countBins(all.back().bins.size());
    }
    if (all.empty()) { // the samples went to a report, or there were none
        all.push_back({.hasHistogram = log.recorded == 0U,
                       .stepNs = microsecondNs,
                       .overflow = 0,
                       .samples = log.recorded,
                       .maxNs = log.maxNs});
    }
    SeriesDraft& worst = *std::ranges::max_element(all, {}, &SeriesDraft::maxNs);
    if (log.listed > 0 && log.maxNs > worst.maxNs) {
        job.lines.refuseCut("the sample with the \"Max Latency\" is not among those listed");
    }
    for (SeriesDraft& series : all) {
        series.info.quantity = "gap";
        series.info.name = series.info.name.empty() ? "All CPUs" : series.info.name;
    }
    job.unit(microsecondNs, log.draft);
    job.add(std::move(log.draft));
    log = {};
}

void takeGap(ImportJob& job, GapLog& log) {
    const QStringList parts =
        captures(job.lines.text(),
                 R"(ts: ([\d.]+)\W.*?\binner: ?(\d+)\W+outer: ?(\d+)(?:.*?\bcpu: ?(\d+))?)");
    if (parts.isEmpty()) {
        job.lines.isOpen() ? job.lines.refuseCut("it ends inside a sample")
                           : job.lines.refuse("the sample lacks its inner or its outer gap");
    }
    if (log.listed++ == 0) {
        log.draft.noteStart(parts[1].toStdString());
    }
    const int cpu = parts[4].isEmpty() ? -1 : job.index(parts[4].toStdString());
    log.gaps[cpu].add(job.time(std::max(parts[2].toDouble(), parts[3].toDouble()), microsecondNs));
}

void readHwlatdetect(ImportJob& job) {
    GapLog log;
    while (job.lines.next()) {
        const std::string_view line = job.lines.text();
        if (trimmed(line).starts_with("ts:") || contains(line, " inner:")) {
            takeGap(job, log);
            continue;
        }
        log.draft.noteSystem(line);
        if (matches(line, R"(^\W*C?interrupted\W*$)")) {
            log.draft.warn("stopped-early", "hwlatdetect was interrupted before its time was up.");
        }
        const QStringList parts = captures(
            line,
            R"((test duration|Latency threshold|Sample window|Sample width|Max Latency|Samples recorded):? +(\d+))");
        if (parts.isEmpty()) {
            continue;
        }
        const double value = parts[2].toDouble();
        if (parts[1] == "test duration") {
            finishGapLog(job, log);
            log.begun = true;
            log.draft.run.elapsedNs = static_cast<std::int64_t>(std::min(value, 1e9) * 1e9);
        } else if (parts[1] == "Samples recorded") {
            if (job.lines.isOpen()) {
                job.lines.refuseCut("it ends before the samples");
            }
            log.recorded = job.count(value);
        } else if (parts[1] == "Max Latency") {
            log.maxNs = job.time(value, microsecondNs);
        } else {
            log.draft.run.plan.settings.values[parts[1].section(' ', 1).toStdString()] =
                Nanoseconds(job.time(value, microsecondNs));
        }
    }
    finishGapLog(job, log);
}

const Registered<TextFormat>
    hwlatdetect({"hwlatdetect", R"(^\W*hwlatdetect: +test duration|^\W*ts: [\d.]+,.* inner:)",
                 readHwlatdetect});

} // namespace
} // namespace latlab
