// HdrHistogram's table of percentiles (.hgrm), as text or as CSV. A row gives a value, and how many
// samples are at most that.
#include "agent/common/util/text.h"
#include "core/import/format.h"
#include "core/import/table_rows.h"

namespace latlab {
namespace {

constexpr const char* percentileTitles =
    R"((?i)^(?=.*\bvalue\b)(?=.*percentile)(?=.*total.?count))";

class PercentilesReader {
public:
    explicit PercentilesReader(ImportJob& job) : m_job(job) {}

    void read() {
        while (m_job.lines.next()) {
            const std::string_view line = m_job.lines.text();
            if (matches(line, percentileTitles)) {
                finish();
                takeTitles(line);
            } else if (contains(line, "#[")) {
                takeFooter(line);
            } else if (m_splitter && m_splitter->take(line, m_job.lines.number()) &&
                       isRow(m_splitter->cells())) {
                takeRow(m_splitter->cells());
            } else if (contains(line, "Detailed Percentile spectrum")) { // wrk2
                finish();
                m_statedNs = 1'000'000;
            }
        }
        finish();
    }

private:
    struct Row {
        double value;
        std::uint64_t count;
    };

    void takeTitles(std::string_view line) {
        const auto delimiter = line.find_first_of(",;\t|");
        m_splitter.emplace(m_job.lines, delimiter < line.size() ? line[delimiter] : ' ');
        m_splitter->take(line, m_job.lines.number());
        const Fields& titles = m_splitter->cells();
        std::ranges::transform(std::array{"(?i)^value$", "(?i)^percentile$", "(?i)^total.?count$"},
                               m_columns.begin(), [&](const char* pattern) {
                                   const auto found = std::ranges::find_if(
                                       titles, [&](auto title) { return matches(title, pattern); });
                                   if (found == titles.end()) {
                                       m_job.lines.refuse(
                                           "these are not the titles of HdrHistogram's table");
                                   }
                                   return static_cast<std::size_t>(found - titles.begin());
                               });
    }

    /// Until the table has ended, any line with several cells must be a row.
    [[nodiscard]] bool isRow(const Fields& cells) const {
        return !m_isWhole && !cells.empty() &&
               (cellNumber(cells[0], true) ? !m_reachesEnd || cells.size() > 2
                                           : !m_reachesEnd && cells.size() > 2);
    }

    /// The values always have decimals, so their last mark is the decimal one.
    [[nodiscard]] double numberOf(std::string_view cell) const {
        const auto mark = cell.find_last_of(".,");
        const auto number = cellNumber(cell, mark < cell.size() && cell[mark] == ',');
        return number ? number->value : m_job.number(cell);
    }

    void takeRow(const Fields& cells) {
        if (cells.size() <= std::ranges::max(m_columns)) {
            m_job.lines.refuseCut("a row lacks its value, its percentile or its count");
        }
        const std::string_view value = cells[m_columns[0]];
        std::string count(cells[m_columns[2]]);
        if (matches(count, R"(^\d{1,3}([., ]\d{3})+$)")) {
            std::erase_if(count, [](char c) { return c < '0'; });
        }
        const Row row{numberOf(value), m_job.count(count)};
        const double fraction = numberOf(cells[m_columns[1]]);
        if (fraction > 1 || (!m_rows.empty() && (row.value < m_rows.back().value ||
                                                 row.count < m_rows.back().count))) {
            m_job.lines.refuse("the values, the percentiles and the counts do not rise together");
        }
        const auto mark = value.find_last_of(".,");
        m_decimals = std::max(m_decimals, mark < value.size() ? value.size() - mark - 1 : 0);
        m_job.countBins(1);
        m_rows.push_back(row);
        m_reachesEnd = fraction == 1;
    }

    void takeFooter(std::string_view line) {
        const QStringList mean =
            captures(line, R"(Mean\W+?(\d[\d.]*)\W+StdDeviation\W+?(\d[\d.]*)\])");
        const QStringList total = captures(line, R"(Max\W+?(\d[\d.]*)\W+Total count\W+(\d+)\])");
        m_isWhole = !m_rows.empty();
        if (!mean.isEmpty()) {
            m_mean = std::pair(mean[1].toDouble(), mean[2].toDouble());
        } else if (!total.isEmpty()) {
            m_total = Row{total[1].toDouble(), m_job.count(total[2].toDouble())};
        }
    }

    void finish() {
        if (m_rows.empty()) {
            return;
        }
        if (!m_reachesEnd) {
            m_job.lines.refuseCut("the table of percentiles does not reach 100%");
        }
        RunDraft draft("HdrHistogram percentiles", unknownTest);
        const std::int64_t unitNs = m_job.requiredUnit(
            m_statedNs, draft,
            "HdrHistogram's table does not state its unit; its largest value is " +
                QString::number(m_rows.back().value, 'g', 12).toStdString());
        SeriesDraft series{.line = m_job.lines.number(), .stepNs = unitNs, .overflow = 0};
        for (std::size_t i = 0; i < m_decimals && series.stepNs > 1; ++i) {
            series.stepNs /= 10;
        }
        series.minNs = m_job.time(m_rows.front().value, unitNs);
        series.maxNs =
            m_job.time(std::max(m_rows.back().value, m_total ? m_total->value : 0), unitNs);
        series.samples = m_total ? m_total->count : m_rows.back().count;
        std::uint64_t counted = 0;
        for (const auto& [value, count] : std::exchange(m_rows, {})) {
            const std::int64_t upperNs = m_job.time(value, unitNs) + series.stepNs;
            if (series.bins.empty() || upperNs > series.bins.back().upperNs) {
                series.bins.push_back(
                    {series.bins.empty() ? *series.minNs : series.bins.back().upperNs, upperNs, 0});
            }
            series.bins.back().count += count - std::exchange(counted, count);
        }
        if (const auto mean = std::exchange(m_mean, {})) {
            series.meanNs = m_job.preciseTime(mean->first, unitNs);
            series.deviationNs = m_job.preciseTime(mean->second, unitNs);
        }
        series.info.name = "Samples";
        series.extremesPrevail = true;
        draft.series.push_back(std::move(series));
        m_job.add(std::move(draft));
        m_total.reset();
        m_decimals = 0;
        m_isWhole = m_reachesEnd = false;
    }

    ImportJob& m_job;
    std::vector<Row> m_rows;
    std::optional<Row> m_total;
    std::optional<std::pair<double, double>> m_mean; ///< With the standard deviation.
    std::optional<std::int64_t> m_statedNs;
    std::size_t m_decimals = 0;
    std::optional<RowSplitter> m_splitter;
    std::array<std::size_t, 3> m_columns{}; ///< Of the value, the percentile and the count.
    bool m_isWhole = false;                 ///< The footer has begun.
    bool m_reachesEnd = false;
};

const Registered<TextFormat> hdrPercentiles({"HdrHistogram's percentiles", percentileTitles,
                                             readWith<PercentilesReader>});

} // namespace
} // namespace latlab
