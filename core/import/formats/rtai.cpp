// RTAI's latency test. It prints a row for each averaging time, in nanoseconds:
// "RTD| lat min| ovl min| lat avg| lat max| ovl max| overruns".
#include "agent/common/util/text.h"
#include "core/import/format.h"

namespace latlab {
namespace {

class RtaiReader {
public:
    explicit RtaiReader(ImportJob& job) : m_job(job) {}

    void read() {
        while (m_job.lines.next()) {
            const std::string_view line = m_job.lines.text();
            if (const auto at = line.find("RTD|"); at != std::string_view::npos) {
                takeRow(fieldsOf(line.substr(at + 4), " \t|,;\""));
            } else if (contains(line, "RTH|")) {
                m_isLatency = contains(line, "ovl min"); // the preempt test has other columns
                m_titleSize = trimmed(line).size();
            } else {
                takeSettings(line);
            }
        }
        finish();
    }

private:
    void takeSettings(std::string_view line) {
        const QStringList period = captures(line, R"(period = (\d+) \(ns\))");
        const QStringList row = captures(line, R"((?:avrgtime|average time) = (\d+) \(s\))");
        if (!period.isEmpty()) {
            finish();
            m_periodNs = m_job.time(period[1].toDouble(), 1);
        }
        if (!row.isEmpty()) {
            m_rowNs = m_job.time(row[1].toDouble(), 1'000'000'000);
        }
        m_draft.noteSystem(line);
    }

    void takeRow(const Fields& cells) {
        const Lines& lines = m_job.lines;
        if (!m_isLatency) {
            return;
        }
        if (cells.size() < 5 ||
            (lines.isOpen() && cells.size() < 6 && trimmed(lines.text()).size() < m_titleSize)) {
            lines.refuseCut("a row lacks its overall maximum");
        }
        const std::int64_t maxNs = m_job.time(cells[4], 1);
        if (maxNs < m_job.time(cells[3], 1)) {
            lines.refuse("the row's overall maximum is below its own");
        }
        if (maxNs < m_series.maxNs) {
            finish();
        }
        m_series.line = lines.number();
        m_series.minNs = m_job.time(cells[1], 1);
        m_series.maxNs = maxNs;
        m_sumOfMeansNs += m_job.preciseTime(m_job.number(cells[2]), 1);
        ++m_rows;
        if (cells.size() > 5) {
            m_series.missedPeriods = m_job.count(cells[5]);
        }
    }

    void finish() {
        if (m_rows == 0) {
            return;
        }
        const bool isDerived = m_periodNs > 0 && m_rowNs >= m_periodNs;
        const auto rows = static_cast<double>(std::exchange(m_rows, 0));
        const std::int64_t perRow = isDerived ? m_rowNs / m_periodNs : 1;
        m_series.samples = m_job.count(rows * static_cast<double>(perRow));
        m_series.meanNs = std::exchange(m_sumOfMeansNs, 0) / rows;
        m_series.hasHistogram = false;
        m_series.info.name = "Task";
        m_draft.warnOfCount(isDerived);
        if (isDerived) {
            m_draft.run.plan.settings.set(key::interval, Nanoseconds(m_periodNs));
            m_draft.run.elapsedNs =
                static_cast<std::int64_t>(std::min(rows * static_cast<double>(m_rowNs), 1e18));
        }
        m_draft.run.facts.erase("kernel_version"); // Linux's own preemption does not matter here
        m_draft.series.push_back(std::exchange(m_series, {}));
        m_job.unit(1, m_draft);
        m_job.add(std::exchange(m_draft, {"RTAI latency", "timer"}));
    }

    ImportJob& m_job;
    RunDraft m_draft{"RTAI latency", "timer"};
    SeriesDraft m_series;
    std::int64_t m_periodNs = 0;
    std::int64_t m_rowNs = 0;
    std::uint64_t m_rows = 0;
    double m_sumOfMeansNs = 0;
    std::size_t m_titleSize = 0;
    bool m_isLatency = true;
};

const Registered<TextFormat> rtaiLatency({"RTAI's latency", R"(RTH\|.*ovl min\|)",
                                          readWith<RtaiReader>});

} // namespace
} // namespace latlab
