// The file that EVL's latmus writes with -g: comments with the results, and a row for each
// microsecond. Its screen is that of Xenomai's latency.
#include "core/import/format.h"

namespace latlab {
namespace {

struct LatmusPlot {
    RunDraft draft{"EVL latmus", "timer"};
    SeriesDraft series{.overflow = 0, .missedPeriods = 0};
};

void finishLatmus(ImportJob& job, LatmusPlot& plot) {
    SeriesDraft& series = plot.series;
    if (!series.maxNs && series.bins.empty()) {
        return;
    }
    if (!series.maxNs || !series.samples || (job.lines.isOpen() && series.bins.empty())) {
        job.lines.refuseCut("the comments lack the maximum or the sample count");
    }
    series.hasHistogram = !series.bins.empty();
    if (series.hasHistogram) {
        plot.draft.tolerateLiveCount(series);
        if (series.maxNs >= series.bins.back().upperNs) {
            series.takeLastBinAsOverflow();
        }
        if (series.minNs < 0) {
            plot.draft.warn("negatives-folded", "Some wake-ups came early, and the histogram "
                                                "counts them as equally late.");
        }
    }
    series.extremesPrevail = true;
    series.info.name = "Task";
    plot.draft.series.push_back(std::move(series));
    job.unit(microsecondNs, plot.draft);
    job.add(std::move(plot.draft));
    plot = {};
}

void takeLatmusComment(ImportJob& job, const QString& name, const std::string& text,
                       LatmusPlot& plot) {
    SeriesDraft& series = plot.series;
    const Fields fields = fieldsOf(text, " \t\"");
    const auto number = [&] { return job.number(fields.empty() ? "" : fields[0]); };
    if (name == "min latency" || name == "max latency") {
        (name == "min latency" ? series.minNs : series.maxNs) = job.time(number(), microsecondNs);
    } else if (name == "avg latency") {
        series.meanNs = job.preciseTime(number(), microsecondNs);
    } else if (name == "sample count") {
        series.samples = job.count(number());
    } else if (name == "OVERRUNS") {
        series.missedPeriods = job.count(number());
    } else if (name == "IN-BAND SWITCHES") {
        plot.draft.warn("left-co-kernel",
                        "The thread switched out of the co-kernel during the run, so latmus itself "
                        "does not consider the results valid.");
    } else if (name == "sampling period") {
        plot.draft.run.plan.settings.set(key::interval,
                                         Nanoseconds(job.time(number(), microsecondNs)));
    } else if (name.startsWith("duration")) {
        plot.draft.run.elapsedNs = ImportJob::duration(text);
    }
}

void readLatmus(ImportJob& job) {
    LatmusPlot plot;
    while (job.lines.next()) {
        const std::string_view line = job.lines.text();
        const QStringList comment = captures(line, R"(^\W*?# ([\w ()-]+): (.*?)[,;\t"]*$)");
        const Fields fields = fieldsOf(line, " \t,;\"+"); // "199+" has the overflows too
        if (!comment.isEmpty()) {
            if (plot.series.samples) {
                finishLatmus(job, plot);
            }
            takeLatmusComment(job, comment[1], comment[2].toStdString(), plot);
        } else if (plot.series.samples && !fields.empty() && plainNumber(fields[0])) {
            if (fields.size() != 2) {
                job.lines.refuse("the row does not have a latency and a count");
            }
            const std::int64_t ns = job.time(fields[0], microsecondNs);
            job.addBin(plot.series, {ns, ns + microsecondNs, job.count(fields[1])});
            plot.series.line = job.lines.number();
        }
    }
    finishLatmus(job, plot);
}

const Registered<TextFormat> latmusPlot({"EVL's latmus", "# libevl version|# clock gravity",
                                         readLatmus});

} // namespace
} // namespace latlab
