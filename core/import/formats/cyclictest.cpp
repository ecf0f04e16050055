// What cyclictest prints, sorted line by line into the runs that it came from. signaltest and
// jitterdebugger print the same summary lines.
#include "agent/common/util/text.h"
#include "core/import/format.h"
#include "core/import/formats/cyclictest_capture.h"

#include <array>

namespace latlab {
namespace {

using SummaryLine = CyclictestCapture::Summary;

/// The "thread: cycle: value" of -v. It is parsed without a regex, since there may be billions.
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

/// Where the next "T: 0 (" begins, or the line's end.
std::size_t summaryStart(std::string_view line, std::size_t from) {
    for (auto at = line.find("T:", from); at != std::string_view::npos;
         at = line.find("T:", at + 1)) {
        const std::string_view after = line.substr(at + 2, 12);
        const auto bracket = after.find_first_not_of(" \t0123456789");
        if (bracket != std::string_view::npos && after[bracket] == '(' &&
            after.find_first_of("0123456789") < bracket) {
            return at;
        }
    }
    return line.size();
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
            std::string_view line = m_lines.text();
            line.remove_prefix(line.starts_with("^C") ? 2 : 0);
            if (const auto sample = sampleLine(line)) {
                takeSample((*sample)[0], (*sample)[1], (*sample)[2]);
            } else if (std::size_t at = summaryStart(line, 0); at < line.size()) {
                while (at < line.size()) { // a terminal may move its cursor in place of a new line
                    const std::size_t next = summaryStart(line, at + 1);
                    takeSummary(line.substr(at, next - at));
                    at = next;
                }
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
        const auto known = m_now.streams.find(key);
        // A sample of zero gets the number of the last one that was above zero.
        const bool isRepeated =
            value == 0 && known != m_now.streams.end() && cycle == known->second.lastPrinted;
        if (!m_now.histogram.threads.empty() ||
            (cycle == 0 && known != m_now.streams.end() && !isRepeated)) {
            finish();
        }
        CyclictestCapture::Stream& stream = m_now.streams[key];
        stream.lastPrinted = cycle;
        cycle = isRepeated ? stream.lastCycle + 1 : cycle;
        if (cycle <= stream.lastCycle) {
            m_lines.refuse("the cycles of thread " + std::to_string(thread) + " go backwards");
        }
        if (cycle != stream.lastCycle + 1 && m_now.gapLine == 0) {
            m_now.gapLine = m_lines.number();
        }
        stream.lastCycle = cycle;
        stream.counter.add(m_job.time(static_cast<double>(value), 1));
        m_now.line = m_lines.number();
    }

    void takeSummary(std::string_view line) {
        const Fields fields = fieldsOf(line, " \t:();,\"");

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
        if (!m_now.histogram.threads.empty() ||
            (before != m_now.summaries.end() && isAnotherRun(before->second, summary))) {
            finish();
        }
        if (summary.contains("A")) {
            m_now.draft.run.facts["source_format"] = "jitterdebugger";
        } else if (summary.contains("P") && !summary.contains("I")) {
            m_now.draft.run.facts["source_format"] = "signaltest";
            m_now.draft.run.plan.test = unknownTest;
            m_now.unitNs = microsecondNs;
        }
        m_now.summaries[thread] = std::move(summary);
        m_now.line = m_lines.number();
    }

    static bool isAnotherRun(SummaryLine& before, SummaryLine& now) {
        return before["C"] > 0 && (before["pid"] != now["pid"] || now["C"] < before["C"] ||
                                   now["Max"] < before["Max"] || now["Min"] > before["Min"]);
    }

    void takeHistogram() {
        CyclictestHistogram histogram = readCyclictestHistogram(m_job);
        const std::vector<SeriesDraft>& threads = histogram.threads;
        const bool continues = std::ranges::all_of(m_now.summaries, [&](const auto& entry) {
            const auto i = static_cast<std::size_t>(entry.first);
            return i < threads.size() &&
                   static_cast<double>(*threads[i].maxNs) >= entry.second.at("Max") &&
                   (!histogram.isCounted ||
                    static_cast<double>(threads[i].count()) >= entry.second.at("C"));
        });
        if (!m_now.histogram.threads.empty() || !continues) {
            finish();
        }
        m_now.histogram = std::move(histogram);
        m_now.line = m_lines.number();
    }

    void takeOther(std::string_view line) {
        const QStringList command = captures(line, R"((?:^|[\s/$#])(cyclictest\s+-[^|>;&]*))");
        if (!command.isEmpty() || contains(line, "cpu_dma_latency") || contains(line, "Max CPUs") ||
            contains(line, "# Written by")) {
            finish();
        }
        m_now.draft.noteSystem(line);
        const QStringList interval = captures(line, R"(^Thread (\d+) Interval: (\d+))");
        const QStringList broken = captures(line, R"(# Break (thread|value): (\d+))");
        if (!command.isEmpty()) {
            takeCommand(printable(command[1].trimmed().toStdString(), 300));
        } else if (matches(line, R"(# Histogram\W*$)")) {
            takeHistogram();
        } else if (isPaddedRow(line) ||
                   matches(line, R"(^\W*# (Total: \d{9}|(Min|Avg|Max) Latencies:))")) {
            m_lines.again();
            takeHistogram();
        } else if (contains(line, "# Max Latencies:")) {
            m_lines.refuse("other text stands before this line of the footer");
        } else if (!interval.isEmpty()) {
            m_now.printedIntervalsNs[m_job.index(interval[1].toStdString())] =
                m_job.time(interval[2].toDouble(), microsecondNs);
        } else if (!broken.isEmpty()) {
            takeBreak(broken[1] == "thread", broken[2].toDouble());
        } else if (contains(line, "# Written by Latency Lab")) {
            m_now.unitNs = microsecondNs;
        } else if (const auto equals = line.find(" =");
                   line.starts_with("# latlab ") && equals > 9 && equals < 50) {
            m_now.comments[std::string(line.substr(9, equals - 9))] =
                trimmed(line.substr(equals + 2, 40'000));
            m_job.requireSeriesCount(m_now.comments.size());
        } else if (m_lines.isOpen() && m_now.line > 0 && matches(line, R"(^T:|^[\d: ]+$)")) {
            m_lines.refuseCut("it ends inside a thread's line");
        } else if (m_now.gapLine == 0 && matches(line, R"(\d: +\d+: +\d)")) {
            m_now.gapLine = m_lines.number(); // a sample that another message ran into
        }
    }

    void takeCommand(const std::string& words) {
        m_now.draft.run.facts["source_command"] = words;
        m_now.likelyUnitNs =
            matches(words, R"(\s(-[EfmMnqrRsSuUvx]*N|--nsec))") ? 1 : microsecondNs;
        m_now.histogramSize =
            captures(words, R"(\s(?:-[a-zA-Z]*[hH]|--histo[a-z]+)[ =]*(\d{1,7})\b)")
                .value(1)
                .toInt();
    }

    void takeBreak(bool isThread, double value) {
        (isThread ? m_now.breakThread : m_now.breakValue) = value;
        if (!isThread && m_lines.isOpen() &&
            std::ranges::any_of(m_now.summaries, [&](const auto& entry) {
                return entry.second.at("Max") > value;
            })) {
            m_lines.refuseCut("it ends inside the break value");
        }
    }

    void finish() {
        if (m_now.line > 0) {
            addCapture(m_job, std::exchange(m_now, {}));
        }
    }

    ImportJob& m_job;
    Lines& m_lines;
    CyclictestCapture m_now;
    std::size_t m_sampleLineSize = 0;
};

const Registered<TextFormat> cyclictestLines(
    {"cyclictest",
     R"(# Max Latencies:|T: ?\d+ \( *\d+\).* C: *\d|^ *\d+: +\d+: +-?\d+ *$|^Thread \d+ Interval: )",
     readWith<CyclictestReader>});
const Registered<TextFormat>
    cyclictestHistogram({"cyclictest", R"(# Histogram\W*$)", readWith<CyclictestReader>,
                         TextFormat::Rank::Tool, R"(\d{6}(\W+\d|\W*$)|cpu_dma_latency)"});

} // namespace
} // namespace latlab
