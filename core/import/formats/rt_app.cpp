// rt-app's logs, which have a row for each loop of a thread. The sample is wu_lat, the latency of
// the loop's timer.
#include "agent/common/util/text.h"
#include "core/import/format.h"
#include "core/util/wording.h"

namespace latlab {
namespace {

class RtAppReader {
public:
    explicit RtAppReader(ImportJob& job) : m_job(job) {}

    void read() {
        Lines& lines = m_job.lines;
        while (lines.next()) {
            const Fields fields = fieldsOf(lines.text());
            if (!fields.empty() && fields[0] == "#idx") {
                takeTitles(fields);
            } else if (m_columns > 0 && !fields.empty() && plainNumber(fields[0])) {
                takeRow(fields);
            } else {
                m_draft.noteSystem(lines.text());
            }
        }
        finish();
    }

private:
    struct Thread {
        SampleCounter samples;
        std::uint64_t overruns = 0;
    };

    void takeTitles(const Fields& titles) {
        const auto columnOf = [&](std::string_view title) {
            const auto found = std::ranges::find(titles, title);
            if (found == titles.end()) {
                m_job.lines.refuse("this log of rt-app has no column " + std::string(title),
                                   "Use rt-app 1.0 or later.");
            }
            return static_cast<std::size_t>(found - titles.begin());
        };
        m_latency = columnOf("wu_lat");
        m_slack = columnOf("slack");
        m_period = columnOf("c_period");
        m_columns = titles.size();
        m_lineSize = 0;
    }

    void takeRow(const Fields& fields) {
        const Lines& lines = m_job.lines;
        const bool isAligned = contains(lines.text(), "    ");
        if (lines.isOpen() &&
            (fields.size() < m_columns || (isAligned && lines.text().size() < m_lineSize))) {
            lines.refuseCut("it ends inside a row");
        }
        if (fields.size() != m_columns) {
            lines.refuse("the row has " + std::to_string(fields.size()) + " values, and the log " +
                         std::to_string(m_columns) + " columns");
        }
        m_lineSize = m_lineSize > 0 ? m_lineSize : lines.text().size();
        if (m_job.number(fields[m_period]) == 0) {
            ++m_untimed;
            return;
        }
        Thread& thread = m_threads[m_job.index(fields[0])];
        thread.samples.add(m_job.time(fields[m_latency], microsecondNs));
        thread.overruns += m_job.number(fields[m_slack]) < 0 ? 1 : 0;
    }

    void finish() {
        if (m_threads.empty() && m_untimed > 0) {
            m_job.lines.refuse(
                "this thread of rt-app has no timer event, so its log has no latency",
                "Import the log of a periodic thread.");
        }
        std::uint64_t overruns = 0;
        for (const auto& [index, thread] : m_threads) {
            SeriesDraft& series = m_draft.series.emplace_back(thread.samples.draft(microsecondNs));
            series.info.name = "Thread " + std::to_string(index);
            series.missedPeriods = thread.overruns;
            overruns += thread.overruns;
            m_job.countBins(series.bins.size());
        }
        if (overruns > 0) {
            m_draft.warn("periods-missed",
                         "Loops that overran their period: " + grouped(overruns) +
                             ". rt-app does not sleep then, and writes a latency of zero.");
        }
        if (m_untimed > 0) {
            m_draft.warn("rows-untimed", "Loops without a timer event, which have no latency: " +
                                             grouped(m_untimed) + '.');
        }
        m_job.unit(microsecondNs, m_draft);
        m_job.add(std::move(m_draft));
    }

    ImportJob& m_job;
    RunDraft m_draft{"rt-app", "timer"};
    std::map<int, Thread> m_threads;
    std::size_t m_columns = 0;
    std::size_t m_latency = 0;
    std::size_t m_slack = 0;
    std::size_t m_period = 0;
    std::size_t m_lineSize = 0; ///< Of the first row. rt-app pads them all alike.
    std::uint64_t m_untimed = 0;
};

const Registered<TextFormat> rtApp({"rt-app", R"(^\W*#idx\W+(perf|period)\W)",
                                    readWith<RtAppReader>});

} // namespace
} // namespace latlab
