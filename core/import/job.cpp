#include "core/import/job.h"

#include "agent/common/util/text.h"
#include "core/util/wording.h"

#include <QDateTime>
#include <QUuid>
#include <cmath>

namespace latlab {
namespace {

constexpr double maxLatencyNs = 1e13;
constexpr std::size_t maxRunsInFile = 1000;
constexpr std::size_t maxBinsInFile = 8'000'000;

} // namespace

RunDraft::RunDraft(const std::string& format, const std::string& test) {
    run.uuid = QUuid::createUuid().toString(QUuid::WithoutBraces).toStdString();
    run.startedAt = QDateTime::currentDateTimeUtc().toString(Qt::ISODateWithMs).toStdString();
    run.origin = Origin::Imported;
    run.state = RunState::Finished;
    run.plan.test = test;
    run.facts["source_format"] = format;
}

void RunDraft::noteSystem(std::string_view line) {
    if (!contains(line, "Linux ")) {
        return;
    }
    const QStringList parts =
        captures(line, R"(^[#\s]*Linux (\S+) (\d\S+) (#.*\d{4}(?:-\d\d-\d\d\))?) (\w+)( .*)?$)");
    int group = 1;
    for (const char* name : {"hostname", "kernel_release", "kernel_version", "machine"}) {
        if (!parts.isEmpty()) {
            run.facts[name] = printable(parts[group++].toStdString(), 200);
        }
    }
}

void RunDraft::noteStart(const std::string& time) {
    const QString text = QString::fromStdString(time);
    const double seconds = plainNumber(time).value_or(0);
    for (const QDateTime& start :
         {QDateTime::fromString(text, Qt::ISODateWithMs),
          QDateTime::fromString(text, Qt::RFC2822Date),
          seconds > 0 && seconds < 1e11 ? QDateTime::fromSecsSinceEpoch(std::llround(seconds))
                                        : QDateTime()}) {
        // A board without a real-time clock starts in 1970.
        if (start.isValid() && start.date().year() >= 2000 && start.date().year() < 3000) {
            run.startedAt = start.toUTC().toString(Qt::ISODateWithMs).toStdString();
            run.facts["source_time"] = printable(time, 60);
        }
    }
}

void RunDraft::warn(std::string id, std::string message) {
    if (std::ranges::count(run.warnings, id, &Warning::id) == 0) {
        run.warnings.push_back({std::move(id), std::move(message)});
    }
}

void RunDraft::warnOfCount(bool isDerived) {
    warn(isDerived ? "count-derived" : "count-unknown",
         std::string("The file does not count its samples. ") +
             (isDerived ? "Their number is its length divided by its period."
                        : "The count that is shown is a lower bound."));
}

void RunDraft::checkForStarvation(bool shareOneInterval) {
    const auto lengthNs = [](const SeriesDraft& one, double delayNs) {
        const auto intervalNs = static_cast<double>(one.info.effective.nsOf(key::interval));
        return intervalNs > 0 ? static_cast<double>(one.count()) * (intervalNs + delayNs) : 0;
    };
    double longestNs = 0;
    std::uint64_t most = 0;
    for (const SeriesDraft& one : series) {
        longestNs = std::max(longestNs, lengthNs(one, 0));
        most = std::max(most, one.count());
    }
    for (const SeriesDraft& one : series) {
        // A cycle lasts at most its interval and its latency. Threads start a little apart.
        const double coveredNs = lengthNs(one, one.meanNs.value_or(0) + microsecondNs);
        const bool isStarved =
            coveredNs > 0 ? coveredNs + 1e9 < longestNs * (1 - unobservedAllowance)
                          : shareOneInterval && one.count() > 0 && 2 * one.count() + 1000 < most;
        if (isStarved) {
            warn("thread-starved", printable(one.info.name, 60) + " has only " +
                                       grouped(one.count()) +
                                       " samples, so it did not run for a long part of the test.");
        }
    }
}

void RunDraft::tolerateLiveCount(SeriesDraft& one) {
    const std::uint64_t stated = one.count();
    const std::uint64_t found = one.binned() + one.underflow + one.overflow.value_or(0);
    if (found != stated && std::max(found, stated) - std::min(found, stated) <= stated / 100) {
        warn("counts-differ", "The file states " + grouped(stated) +
                                  " samples, and its rows add up to " + grouped(found) +
                                  ". That happens if it is written during the run.");
        one.samples = found;
        one.extremesPrevail = found < stated;
    }
}

void RunDraft::inherit(std::string_view ids) {
    for (const std::string_view id : fieldsOf(ids.substr(0, 1000))) {
        if (id == "broke-off") {
            run.state = RunState::Interrupted;
        }
        warn(printable(id, 40),
             id == "series-left-out"
                 ? "The file lacks a series that the deadline covers. Import the run from a "
                   ".latlab file."
                 : "The run that was exported had the warning " + inQuotes(id) + '.');
    }
}

double ImportJob::number(std::string_view text) const {
    const auto value = plainNumber(trimmed(text));
    if (!value) {
        lines.refuse(inQuotes(text) + " is not a number");
    }
    return *value;
}

std::uint64_t ImportJob::count(double value) const {
    if (value < 0 || value > 1e15 || value != std::floor(value)) {
        lines.refuse(QString::number(value).toStdString() +
                     " is not a count, which is a whole number from 0 to 10^15");
    }
    return static_cast<std::uint64_t>(value);
}

std::int64_t ImportJob::time(double value, std::int64_t unitNs) const {
    return std::llround(preciseTime(value, unitNs));
}

double ImportJob::preciseTime(double value, std::int64_t unitNs) const {
    const double ns = value * static_cast<double>(unitNs);
    if (!(std::abs(ns) <= maxLatencyNs)) {
        lines.refuse(QString::number(value).toStdString() + " is a latency of more than 10,000 s",
                     "Check that the column holds latencies, and its unit.");
    }
    return ns;
}

int ImportJob::index(std::string_view text) const {
    const std::uint64_t value = count(text);
    requireSeriesCount(value + 1);
    return static_cast<int>(value);
}

std::int64_t ImportJob::duration(std::string_view text) {
    const QStringList parts = captures(text, R"((?:(\d{1,4}) +)?(\d{1,5}):(\d\d):(\d\d))");
    return parts.isEmpty()
               ? 0
               : (((parts[1].toLongLong() * 24 + parts[2].toInt()) * 60 + parts[3].toInt()) * 60 +
                  parts[4].toInt()) *
                     1'000'000'000;
}

void ImportJob::scale(SeriesDraft& series, std::int64_t unitNs) const {
    const auto scaled = [&](std::int64_t value) {
        return time(static_cast<double>(value), unitNs);
    };
    for (Bin& bin : series.bins) {
        bin = {scaled(bin.lowerNs), scaled(bin.upperNs), bin.count};
    }
    series.stepNs *= unitNs;
    for (std::optional<std::int64_t>* value : {&series.scaleEndNs, &series.minNs, &series.maxNs}) {
        *value = *value ? std::optional(scaled(**value)) : std::nullopt;
    }
    for (std::optional<double>* value : {&series.meanNs, &series.deviationNs}) {
        *value = *value ? std::optional(preciseTime(**value, unitNs)) : std::nullopt;
    }
}

void ImportJob::countBins(std::size_t more) {
    m_bins += more;
    if (m_bins > maxBinsInFile) {
        lines.refuse("the file has more than 8 million bins", "Split it.", "file-too-large");
    }
}

void ImportJob::addBin(SeriesDraft& series, const Bin& bin) {
    countBins(1);
    series.bins.push_back(bin);
}

void ImportJob::requireSeriesCount(std::size_t count, std::size_t limit) const {
    if (count > limit) {
        lines.refuse("a run can have at most " + grouped(limit) + " series, numbered from 0", {},
                     "file-too-large");
    }
}

std::int64_t ImportJob::unit(std::optional<std::int64_t> statedNs, RunDraft& draft) {
    if (statedNs && options.unitNs.value_or(*statedNs) != *statedNs) {
        draft.warn("unit-ignored", "The file states its own unit, " +
                                       exactTime(Nanoseconds(*statedNs)) +
                                       ", which was used in place of the one given.");
    }
    if (!statedNs && !options.unitNs) {
        questions.needsUnit = true;
        draft.warn("unit-assumed", "The file does not state its unit. It was read as microseconds; "
                                   "if that is wrong, import it again and name the unit (--unit).");
    }
    return statedNs.value_or(options.unitNs.value_or(microsecondNs));
}

std::int64_t ImportJob::requiredUnit(std::optional<std::int64_t> statedNs, RunDraft& draft,
                                     const std::string& cause) {
    if (!statedNs && !options.unitNs) {
        questions.needsUnit = true;
        lines.refuse(cause, "Name the unit (on the command line, --unit ns, us, ms or s).",
                     "unit-unknown");
    }
    return unit(statedNs, draft);
}

void ImportJob::add(RunDraft draft) {
    requireSeriesCount(draft.series.size(), maxSeries);
    if (draft.series.empty()) {
        lines.refuse("the file has no series of samples");
    }
    Run& run = draft.run;
    for (SeriesDraft& series : draft.series) {
        SeriesInfo info = series.info;
        const std::size_t line = series.line;
        const std::string number = std::to_string(run.series.size());
        info.key = info.key.empty() ? "series" + number : info.key;
        info.name = info.name.empty() ? "Thread " + number : printable(info.name, 60);
        try {
            run.series.push_back({info, tallyOf(std::move(series))});
        } catch (const std::invalid_argument& error) {
            lines.refuse("the series " + inQuotes(info.name) + " is invalid: " + error.what(), {},
                         "bad-file", line);
        }
    }
    for (Warning& warning : unknownFieldWarnings(run)) {
        draft.warn(std::move(warning.id), std::move(warning.message));
    }
    std::ranges::stable_partition(run.warnings,
                                  [](const Warning& w) { return w.id == "max-unknown"; });
    run.facts["source_file"] = printable(lines.name(), 200);
    if (run.target.empty() && run.facts.contains("hostname")) {
        run.target = run.facts["hostname"];
    }
    add(WholeRun{std::move(run)});
}

void ImportJob::add(WholeRun whole) {
    if (runs.size() == maxRunsInFile) {
        lines.refuse("the file has more than 1,000 runs", "Split it.", "file-too-large");
    }
    whole.run.received = true;
    runs.push_back(std::move(whole));
}

SeriesDraft cpuSeries(int cpu, const std::string& suffix) {
    SeriesDraft series;
    series.info.cpu = cpu;
    series.info.name = "CPU " + std::to_string(cpu) + suffix;
    return series;
}

} // namespace latlab
