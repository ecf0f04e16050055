// The CSV that the lab exports, also after a spreadsheet has saved it again.
#include "agent/common/util/text.h"
#include "core/import/format.h"
#include "core/import/table_rows.h"

#include <climits>

namespace latlab {
namespace {

class OwnCsvReader {
public:
    explicit OwnCsvReader(ImportJob& job) : m_job(job) {}

    void read() {
        Lines& lines = m_job.lines;
        while (lines.next()) {
            const std::string_view line = lines.text();
            if (m_titles.empty() ? matches(line, "(?i)run.samples") : line == m_titleLine) {
                takeTitles(line);
            } else if (m_rows && m_rows->take(line, lines.number()) && !m_rows->cells().empty()) {
                takeRow();
            }
        }
        if (m_rows) {
            m_rows->requireClosed();
        }
        finishRun();
    }

private:
    void takeTitles(std::string_view line) {
        m_titleLine = line;
        m_delimiter = std::ranges::max({',', ';', '\t', '|'}, {},
                                       [&](char c) { return std::ranges::count(line, c); });
        m_titles.clear();
        m_rows.emplace(m_job.lines, m_delimiter);
        m_rows->take(line, m_job.lines.number());
        for (const std::string_view title : m_rows->cells()) {
            m_titles.push_back(QString::fromUtf8(title.data(), std::ssize(title))
                                   .toLower()
                                   .replace(' ', '_')
                                   .toStdString());
        }
        finishRun();
    }

    [[nodiscard]] std::string_view cell(const char* title) const {
        const auto column =
            static_cast<std::size_t>(std::ranges::find(m_titles, title) - m_titles.begin());
        if (column == m_titles.size()) {
            m_job.lines.refuse(std::string("the table has no column ") + title);
        }
        return column < m_rows->cells().size() ? m_rows->cells()[column] : "";
    }

    [[nodiscard]] std::string text(const char* title) const {
        return printable(withoutApostrophe(cell(title)), 196);
    }

    [[nodiscard]] std::optional<double> number(const char* title) const {
        const auto number =
            cellNumber(cell(title), m_delimiter == ';' && contains(cell(title), ","));
        if (!number && !cell(title).empty()) {
            m_job.lines.refuse(inQuotes(cell(title)) + " is not a number");
        }
        return number ? std::optional(number->value) : std::nullopt;
    }
    [[nodiscard]] std::optional<std::uint64_t> count(const char* title) const {
        return number(title) ? std::optional(m_job.count(*number(title))) : std::nullopt;
    }
    [[nodiscard]] std::optional<std::int64_t> time(const char* title) const {
        return number(title) ? std::optional(m_job.time(*number(title), 1)) : std::nullopt;
    }
    [[nodiscard]] std::optional<double> preciseTime(const char* title) const {
        return number(title) ? std::optional(m_job.preciseTime(*number(title), 1)) : std::nullopt;
    }

    void beginSeries(bool lowerBound) {
        m_job.requireSeriesCount(m_draft->series.size() + 1, maxSeries);
        const auto cpu = count("cpu");
        m_draft->series.push_back(
            {.info = {{},
                      text("series"),
                      text("quantity"),
                      cpu ? std::optional(static_cast<int>(*cpu % INT_MAX)) : std::nullopt,
                      {}},
             .stepNs = std::max<std::int64_t>(time("resolution_ns").value_or(1), 1),
             .overflow = count("overflows"),
             .samples = count("samples").value_or(0),
             .missedPeriods = count("missed_periods"),
             .minNs = time("min_ns"),
             .maxNs = time("max_ns"),
             .meanNs = preciseTime("mean_ns"),
             .deviationNs = preciseTime("stddev_ns"),
             .maxIsLowerBound = lowerBound,
             .extremesPrevail = true});
        m_leftInRun -= static_cast<double>(*m_draft->series.back().samples);
        m_leftInSeries = static_cast<double>(*m_draft->series.back().samples);
    }

    void takeRow() {
        const auto flag = count("max_is_lower_bound");
        if (!flag) {
            m_job.lines.isOpen() ? m_job.lines.refuseCut("it ends inside a row")
                                 : m_job.lines.refuse("the row is incomplete");
        }
        if (cell("run") != m_run || !m_draft) {
            finishRun();
            m_run = cell("run");
            m_draft.emplace("Latency Lab CSV", text("test"));
            m_draft->run.name = text("name");
            m_draft->inherit(cell("warnings"));
            m_leftInRun = static_cast<double>(count("run_samples").value_or(0));
            m_leftInSeries = 0;
        }
        if (m_leftInSeries <= 0 || m_draft->series.back().info.name != text("series")) {
            beginSeries(flag > 0U);
        }
        SeriesDraft& series = m_draft->series.back();
        const auto lowerNs = time("lower_ns");
        const auto upperNs = time("upper_ns");
        const std::uint64_t samples = count("count").value_or(0);
        series.line = m_job.lines.number();
        m_leftInSeries -= static_cast<double>(samples);
        if (lowerNs && upperNs) {
            m_job.addBin(series, {*lowerNs, *upperNs, samples});
        } else if (lowerNs) {
            series.scaleEndNs = lowerNs;
        } else if (upperNs) {
            series.underflow = samples;
        } else {
            series.hasHistogram = samples == 0;
        }
    }

    void finishRun() {
        if (!m_draft) {
            return;
        }
        if (m_leftInRun != 0 || m_leftInSeries != 0) {
            m_job.lines.refuseCut("the rows of the run " + inQuotes(m_draft->run.name) +
                                  " do not add up to its samples");
        }
        m_job.add(std::move(*m_draft));
        m_draft.reset();
    }

    ImportJob& m_job;
    char m_delimiter = ',';
    std::string m_titleLine;
    std::vector<std::string> m_titles;
    std::optional<RowSplitter> m_rows;
    std::string m_run;
    std::optional<RunDraft> m_draft;
    double m_leftInRun = 0;
    double m_leftInSeries = 0;
};

const Registered<TextFormat> labCsv({"Latency Lab's CSV",
                                     R"((?i)^(?=.*run.samples)(?=.*max.is.lower.bound).{100})",
                                     readWith<OwnCsvReader>, TextFormat::Rank::Own});

} // namespace
} // namespace latlab
