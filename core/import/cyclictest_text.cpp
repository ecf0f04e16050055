// What cyclictest prints. One capture may hold several runs, and of each its screens, its -v stream
// and its histogram: the fullest of these counts, and none is added to another.
#include "agent/protocol/text.h"
#include "core/import/cyclictest_histogram.h"
#include "core/import/readers.h"

#include <algorithm>
#include <array>
#include <set>

namespace latlab {
namespace {

/// In the file's unit, which is microseconds or, under -N, nanoseconds. No thread wakes within the
/// first of these in nanoseconds; hardly any is always later than the second in microseconds.
constexpr std::int64_t tooQuickForNs = 200;
constexpr std::int64_t tooSlowForUs = 1000;

/// A thread's line "T: 0 (1234) P:80 I:1000 C: 10 Min: 4 Act: 5 Avg: 6 Max: 9", by its labels.
using SummaryLine = std::map<std::string, double>;

struct SampleStream {
    SampleCounter counter;
    std::int64_t lastCycle = -1;
    std::size_t gapLine = 0;
};

struct Capture {
    RunDraft draft{"cyclictest", "timer"};
    std::map<int, SummaryLine> summaries;
    std::map<int, SampleStream> streams;
    std::map<int, std::int64_t> intervalsNs;
    std::vector<SeriesDraft> histogram;
    std::optional<std::int64_t> unitNs;
    double breakThread = 0;
    std::size_t line = 0; ///< The last that had figures.
    bool maxIsLowerBound = false;
    bool hidesOverflows = false;
};

/// The "thread: cycle: value" of -v. It is read by hand, since there may be billions.
std::optional<std::array<std::int64_t, 3>> sampleLine(std::string_view line) {
    std::array<std::int64_t, 3> values{};
    std::size_t at = 0;
    for (std::size_t field = 0; field < values.size(); ++field) {
        for (; at < line.size() && line[at] == ' '; ++at) {
        }
        const bool negative = field == 2 && at < line.size() && line[at] == '-';
        const std::size_t start = at += negative ? 1 : 0;
        for (; at < line.size() && at - start < 18 && line[at] >= '0' && line[at] <= '9'; ++at) {
            values[field] = values[field] * 10 + (line[at] - '0');
        }
        if (at == start || (field < 2 && (at == line.size() || line[at++] != ':'))) {
            return std::nullopt;
        }
        values[field] *= negative ? -1 : 1;
    }
    // --smi adds a count. A time of day has no blank before its last number.
    const bool isWhole = at == line.size() || line[at] == ' ';
    return isWhole && (line.size() > 25 || contains(line, ": ")) ? std::optional(values)
                                                                 : std::nullopt;
}

/// The width of the field after a label, with the blanks before the number.
std::size_t fieldWidth(std::string_view line, std::string_view label) {
    const auto at = line.find(label);
    const std::string_view rest =
        at == std::string_view::npos ? "" : line.substr(at + label.size());
    return std::min(rest.find(' ', rest.find_first_not_of(' ')), rest.size());
}

class CyclictestReader {
public:
    explicit CyclictestReader(ImportJob& job) : m_job(job), m_lines(job.lines) {}

    void read() {
        while (m_lines.next()) {
            const std::string_view line = m_lines.text();
            if (const auto sample = sampleLine(line)) {
                takeSample((*sample)[0], (*sample)[1], (*sample)[2]);
            } else if (contains(line, "T:") && (contains(line, " C:") || m_lines.isOpen())) {
                takeSummary(line.substr(line.find("T:")));
            } else if (!contains(line, "policy:") && !trimmed(line).empty()) {
                takeOther(line);
            }
        }
        finish();
    }

private:
    void takeSample(std::int64_t thread, std::int64_t cycle, std::int64_t value) {
        m_job.requireSeriesCount(static_cast<std::size_t>(thread) + 1);
        if (m_lines.isOpen() && m_lines.text().size() < m_sampleLineSize) {
            m_lines.refuseCut("it ends inside a sample");
        }
        m_sampleLineSize =
            std::min<std::size_t>(m_lines.text().size(), 26); // three fields of eight
        const auto key = static_cast<int>(thread);
        if (!m_now.histogram.empty() || (cycle == 0 && m_now.streams.contains(key))) {
            finish();
        }
        SampleStream& stream = m_now.streams[key];
        if (cycle <= stream.lastCycle) {
            m_lines.refuse("the cycles of thread " + std::to_string(thread) + " go backwards");
        }
        if (cycle != stream.lastCycle + 1 && stream.gapLine == 0) {
            stream.gapLine = m_lines.number();
        }
        stream.lastCycle = cycle;
        stream.counter.add(m_job.time(static_cast<double>(value), 1));
        m_now.line = m_lines.number();
    }

    void takeSummary(std::string_view line) {
        const Fields fields = fieldsOf(line, " \t:();,\"");
        if (fields.size() < 2 || !plainNumber(fields[1])) {
            return;
        }
        SummaryLine summary;
        for (std::size_t i = 3; i + 1 < fields.size(); i += 2) {
            if (const auto value = plainNumber(fields[i + 1])) {
                summary[std::string(fields[i])] = *value;
            }
        }
        const bool padded = fieldWidth(line, "Min:") >= 7;
        if (m_lines.isOpen() &&
            (!summary.contains("Max") || (padded && fieldWidth(line, "Max:") < 8))) {
            m_lines.refuseCut("it ends inside a thread's summary");
        }
        for (const char* label : {"C", "Min", "Avg", "Max"}) {
            if (!summary.contains(label)) {
                m_lines.refuse(std::string("the thread's summary has no \"") + label + ":\"");
            }
        }
        summary["pid"] = m_job.number(fields[2]);
        const int thread = m_job.index(fields[1]);
        const auto before = m_now.summaries.find(thread);
        if (!m_now.histogram.empty() ||
            (before != m_now.summaries.end() && isAnotherRun(before->second, summary))) {
            finish();
        }
        // -N widens two fields.
        const std::size_t width = fieldWidth(line, "Act:");
        if (summary.contains("A")) {
            m_now.draft.run.facts["source_format"] = "jitterdebugger";
        } else if (padded && width == fieldWidth(line, "Avg:") && contains(line, "Act: ") &&
                   (width == 5 || width == 8)) {
            m_now.unitNs = width == 8 ? 1 : microsecondNs;
        }
        m_now.summaries[thread] = std::move(summary);
        m_now.line = m_lines.number();
    }

    static bool isAnotherRun(SummaryLine& before, SummaryLine& now) {
        return before["C"] > 0 && (before["pid"] != now["pid"] || now["C"] < before["C"] ||
                                   now["Max"] < before["Max"] || now["Min"] > before["Min"]);
    }

    void takeHistogram() {
        std::vector<SeriesDraft> threads = readCyclictestHistogram(m_job);
        const bool continues = std::ranges::all_of(m_now.summaries, [&](const auto& entry) {
            const auto i = static_cast<std::size_t>(entry.first);
            return i < threads.size() &&
                   static_cast<double>(*threads[i].maxNs) >= entry.second.at("Max") &&
                   static_cast<double>(threads[i].binned() + *threads[i].overflow) >=
                       entry.second.at("C");
        });
        if (!m_now.histogram.empty() || !continues) {
            finish();
        }
        m_now.histogram = std::move(threads);
        m_now.line = m_lines.number();
    }

    void takeOther(std::string_view line) {
        const QStringList command = captures(line, R"((?:^|[\s/$#])(cyclictest\s+-[^|>;&]*))");
        if (!command.isEmpty() || contains(line, "cpu_dma_latency") || contains(line, "Max CPUs") ||
            contains(line, "# Written by")) {
            finish();
        }
        m_now.draft.noteSystem(line);
        QStringList parts;
        if (!command.isEmpty()) {
            const std::string words = printable(command[1].trimmed().toStdString(), 300);
            m_now.draft.run.facts["source_command"] = words;
            m_now.unitNs =
                captures(words, R"(\s(-[EfmMnqrRsSuUvx]*N|--nsecs))").isEmpty() ? microsecondNs : 1;
        } else if (!captures(line, R"(# Histogram\W*$)").isEmpty()) {
            takeHistogram();
        } else if (isPaddedRow(line)) {
            m_lines.again();
            takeHistogram();
        } else if (contains(line, "# Max Latencies:")) {
            m_lines.refuse(
                "this footer has no histogram above it, so the samples cannot be counted");
        } else if (!(parts = captures(line, R"(^Thread (\d+) Interval: (\d+))")).isEmpty()) {
            m_now.intervalsNs[m_job.index(parts[1].toStdString())] =
                m_job.time(parts[2].toDouble(), microsecondNs);
        } else if (!(parts = captures(line, R"(# Break (thread|value): (\d+))")).isEmpty()) {
            takeBreak(parts[1] == "thread", parts[2].toDouble());
        } else if (contains(line, "# Written by Latency Lab")) {
            m_now.unitNs = microsecondNs;
            m_now.maxIsLowerBound = contains(line, "lower bound");
            m_now.hidesOverflows = contains(line, "not counted");
        } else if (m_lines.isOpen() && !m_now.streams.empty() &&
                   !captures(line, R"(^[\d: ]+$)").isEmpty()) {
            m_lines.refuseCut("it ends inside a sample");
        }
    }

    /// The sample that stopped the run came after the last screen.
    void takeBreak(bool isThread, double value) {
        if (isThread) {
            m_now.breakThread = value;
            return;
        }
        if (m_lines.isOpen() && std::ranges::any_of(m_now.summaries, [&](const auto& entry) {
                return entry.second.at("Max") > value;
            })) {
            m_lines.refuseCut("it ends inside the break value");
        }
        auto broken = std::ranges::find_if(m_now.summaries, [&](const auto& entry) {
            return entry.second.at("pid") == m_now.breakThread;
        });
        broken = broken == m_now.summaries.end() ? m_now.summaries.begin() : broken;
        if (broken != m_now.summaries.end()) {
            broken->second["Max"] = std::max(broken->second["Max"], value);
        }
    }

    SeriesDraft seriesOf(int thread) {
        std::optional<SeriesDraft> whole;
        if (thread < std::ssize(m_now.histogram)) {
            whole = std::move(m_now.histogram[thread]);

            whole->maxIsLowerBound = m_now.maxIsLowerBound;
            whole->overflow =
                m_now.hidesOverflows && whole->overflow == 0U ? std::nullopt : whole->overflow;
        } else if (m_now.summaries.contains(thread)) {
            SummaryLine& summary = m_now.summaries[thread];
            whole = SeriesDraft{.line = m_now.line,
                                .hasHistogram = false,
                                .samples = m_job.count(summary["C"]),
                                .minNs = m_job.time(summary["Min"], 1),
                                .maxNs = m_job.time(summary["Max"], 1),
                                .meanNs = m_job.preciseTime(summary["Avg"], 1)};
        }
        const SampleStream& stream = m_now.streams[thread];
        if (whole && (stream.counter.count() == 0 ||
                      stream.counter.count() <
                          whole->samples.value_or(whole->binned() + whole->overflow.value_or(0)))) {
            return *whole;
        }
        SeriesDraft series = stream.counter.draft(1);
        m_job.countBins(series.bins.size());
        if (stream.gapLine > 0) {
            series.maxIsLowerBound = true;
            m_now.draft.warn("samples-lost", "Cycles are missing from the log, first before line " +
                                                 std::to_string(stream.gapLine) + ".");
        }
        return series;
    }

    std::int64_t settleUnit(bool isStream) {
        std::int64_t least = INT64_MAX;
        for (const SeriesDraft& series : m_now.draft.series) {
            if (series.samples != 0U && series.maxNs > 0) {
                least = std::min(least, series.minNs.value_or(*series.maxNs));
            }
        }
        if (!m_now.unitNs && !m_job.options.unitNs && least >= tooSlowForUs && least < INT64_MAX) {
            m_lines.refuse("the smallest latency is " + std::to_string(least) +
                               ", and the file does not tell whether that is in microseconds or, "
                               "under -N, in nanoseconds",
                           "Name the unit: --unit ns or --unit us.", "unit-unknown", m_now.line);
        }
        const bool evident = !m_job.options.unitNs && least < tooQuickForNs && !isStream;
        return m_job.unit(evident ? m_now.unitNs.value_or(microsecondNs) : m_now.unitNs,
                          m_now.draft);
    }

    void describe(int thread, SeriesDraft& series) {
        SummaryLine& summary = m_now.summaries[thread];
        series.info.key = "thread" + std::to_string(thread);
        series.info.name = "Thread " + std::to_string(thread);
        Settings& settings = series.info.inForce;
        if (summary.contains("P")) {
            settings.values["priority"] =
                static_cast<std::int64_t>(std::clamp(summary["P"], 0.0, 99.0));
        }
        const std::int64_t intervalNs = summary.contains("I")
                                            ? m_job.time(summary["I"], microsecondNs)
                                            : m_now.intervalsNs[thread];
        if (intervalNs > 0) {
            settings.values["interval"] = Nanoseconds(intervalNs);
            const double lengthNs = static_cast<double>(intervalNs) *
                                    static_cast<double>(series.samples.value_or(
                                        series.binned() + series.overflow.value_or(0)));
            std::int64_t& elapsedNs = m_now.draft.run.elapsedNs;
            elapsedNs = std::max(elapsedNs, static_cast<std::int64_t>(std::min(lengthNs, 1e18)));
        }
        if (settings.numberOr("priority", 1) == 0) {
            m_now.draft.warn("not-realtime", "The threads ran without a real-time priority.");
        }
    }

    void finish() {
        if (m_now.line == 0) {
            return;
        }
        std::set<int> threads;
        for (int i = 0; i < std::ssize(m_now.histogram); ++i) {
            threads.insert(i);
        }
        for (const auto& entry : m_now.summaries) {
            threads.insert(entry.first);
        }
        for (const auto& entry : m_now.streams) {
            threads.insert(entry.first);
        }
        const bool isStream = !m_now.streams.empty();
        RunDraft& draft = m_now.draft;
        for (const int thread : threads) {
            draft.series.push_back(seriesOf(thread));
            describe(thread, draft.series.back());
        }
        const std::int64_t unitNs = settleUnit(isStream);
        for (SeriesDraft& series : draft.series) {
            m_job.scale(series, unitNs);
        }
        draft.run.plan.settings = draft.series.front().info.inForce;
        m_job.add(std::move(draft));
        m_now = {};
    }

    ImportJob& m_job;
    Lines& m_lines;
    Capture m_now;
    std::size_t m_sampleLineSize = 0;
};

} // namespace

void readCyclictest(ImportJob& job) {
    CyclictestReader(job).read();
}

} // namespace latlab
