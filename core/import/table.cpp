// Tables of bare numbers: CSV of samples or of bins, OSADL's columns and the Latency Box's file.
#include "agent/protocol/text.h"
#include "core/import/cyclictest_histogram.h"
#include "core/import/readers.h"
#include "core/import/table_roles.h"

#include <algorithm>
#include <set>

namespace latlab {
namespace {

class TableReader {
public:
    explicit TableReader(ImportJob& job)
        : m_job(job), m_lines(job.lines), m_shape(findTable(job.lines)),
          m_roles(rolesOf(m_shape, job)),
          m_padded(m_roles.layout == Layout::Bins &&
                   isPaddedRow(m_lines.head()[m_shape.firstLine - 1])),
          m_draft(m_roles.layout == Layout::LatencyBox ? "Latency Box"
                  : m_padded                           ? "OSADL columns"
                  : m_roles.layout == Layout::Bins     ? "table of bins"
                                                       : "table of samples",
                  m_roles.layout == Layout::LatencyBox ? "external"
                  : m_padded                           ? "timer"
                                                       : "unknown") {}

    void read() {
        std::size_t textLine = 0; // a prompt may follow the table, but no row may follow that
        while (m_lines.next()) {
            if (m_lines.number() < m_shape.firstLine) {
                continue;
            }
            // A spreadsheet shows a number that is too wide for its column like this.
            const bool hashes = m_shape.numeric.size() == 1 && m_lines.text().starts_with("###") &&
                                m_lines.text().find_first_not_of('#') > m_lines.text().size() &&
                                m_lines.text().size() < 20;
            if (hashes) {
                m_lines.refuse(inQuotes(m_lines.text()) + " is not a number");
            }
            if (isBlankOrComment(m_lines.text())) {
                continue;
            }
            const Fields cells = cellsOf(m_lines.text(), m_shape.delimiter);
            if (cells.empty() || !isRow(cells)) {
                textLine = textLine > 0 ? textLine : m_lines.number();
                m_remark = m_remark.empty() ? inQuotes(m_lines.text()) : m_remark;
                if (m_lines.number() > textLine + 1000) { // no prompt is that long
                    m_lines.refuse(m_remark + " is not a row of the table", {}, "bad-file",
                                   textLine);
                }
                if (captures(m_lines.text(), "[$#>`]").isEmpty()) {
                    m_draft.warn("lines-ignored",
                                 "Line " + std::to_string(m_lines.number()) + ", " +
                                     inQuotes(m_lines.text()) +
                                     ", is no row of the table, and was left out.");
                }
                continue;
            }
            if (textLine > 0) {
                m_lines.refuse(m_remark + " is not a row of the table", {}, "bad-file", textLine);
            }
            takeRow(cells);
        }
        finish();
    }

private:
    using Layout = ImportOptions::Layout;

    struct Column {
        SeriesDraft series;
        SampleCounter samples;
    };

    /// Also one with a slip in it, which must be refused and not passed over.
    [[nodiscard]] bool isRow(const Fields& cells) const {
        const bool startsAsNumber = cells[0].find_first_of("0123456789-+.") == 0;
        if (!startsAsNumber && isTotal(m_lines.text())) {
            return false;
        }
        if (startsAsNumber || isOverflowLabel(cells[0]) || isFailedNumber(cells[0])) {
            return true;
        }
        const bool fits = m_shape.delimiter != ' ' || cells.size() == m_shape.numeric.size();
        return (fits && std::ranges::any_of(cells,
                                            [&](std::string_view cell) {
                                                return cellNumber(cell, m_shape.decimalComma) ||
                                                       isFailedNumber(cell);
                                            })) ||
               (m_lines.isOpen() && !m_shape.numeric[0] && cells.size() > 1);
    }

    /// A spreadsheet's last row.
    static bool isTotal(std::string_view line) {
        return !captures(
                    line,
                    R"((?i)^\W*(grand )?(total|sum|mean|average|avg|min|max)(imum)?[":]*\s*([,;|\t]|\s-?\d|$))")
                    .isEmpty();
    }

    static bool isOverflowLabel(std::string_view cell) {
        return !captures(cell, R"((?i)^(>|≥|over|more|\d+\+$))").isEmpty();
    }

    [[nodiscard]] CellNumber numberIn(const Fields& cells, std::size_t column) const {
        const auto number = cellNumber(cells.at(column), m_shape.decimalComma);
        if (!number) {
            m_lines.refuse(inQuotes(cells[column]) + " is not a number");
        }
        return *number;
    }

    std::int64_t timeIn(const Fields& cells, std::size_t column) {
        const auto [value, ownUnitNs] = numberIn(cells, column);
        std::int64_t& unitNs = m_unitsNs[column];
        if (ownUnitNs) {
            m_job.unit(ownUnitNs, m_draft);
        } else if (unitNs == 0) {
            const std::string& title = m_shape.titles[column];
            unitNs = m_job.unit(
                unitInTitle(title.empty() && m_shape.heading.size() < 40 ? m_shape.heading : title),
                m_draft);
        }
        const std::int64_t ns = m_job.time(value, ownUnitNs.value_or(unitNs));
        m_stepNs = std::min({m_stepNs, ownUnitNs.value_or(unitNs), microsecondNs * 1000});
        while (ns % m_stepNs != 0) {
            m_stepNs /= 10;
        }
        return ns;
    }

    Column& columnFor(const Fields& cells, std::size_t column) {
        const std::string_view group =
            m_roles.group && *m_roles.group < cells.size() ? cells[*m_roles.group] : "";
        const auto [place, isNew] =
            m_places.try_emplace({std::string(group), column}, m_columns.size());
        if (isNew) {
            m_job.requireSeriesCount(m_columns.size() + 1);
            std::string name = m_shape.titles[column];
            if (m_roles.group) {
                name = (plainNumber(group) ? m_shape.titles[*m_roles.group] + ' ' : "") +
                       std::string(group) + (m_roles.data.size() > 1 ? ' ' + name : "");
            }
            const bool telling = !name.empty() && (m_roles.group || m_roles.data.size() > 1);
            m_columns.emplace_back().series.info.name =
                telling ? name
                : m_roles.data.size() == 1 && !m_padded
                    ? "Samples"
                    : (m_padded ? "Thread " : "Series ") +
                          std::to_string(place->second + (m_padded ? 0 : 1));
        }
        return m_columns[place->second];
    }

    void takeRow(const Fields& cells) {
        const bool isShort =
            cells.size() < m_shape.numeric.size() || (m_padded && cells.back().size() < 6);
        if (isShort && !std::exchange(m_ragged, true) && m_lines.isOpen()) {
            m_lines.refuseCut("it ends inside a row");
        }
        if (cells.size() > m_shape.numeric.size() ||
            (isShort && (m_roles.layout == Layout::Bins || m_shape.delimiter == ' '))) {
            m_lines.refuse("the row has " + std::to_string(cells.size()) +
                           " values, and the table " + std::to_string(m_shape.numeric.size()) +
                           " columns");
        }
        if (m_roles.layout == Layout::Bins) {
            takeBins(cells);
            return;
        }
        for (const std::size_t index : m_roles.data) {
            if (index >= cells.size() || cells[index].empty()) {
                continue;
            }
            Column& column = columnFor(cells, index);
            if (m_roles.layout == Layout::Samples) {
                column.samples.add(timeIn(cells, index));
            } else {
                const std::int64_t ns = std::ssize(column.series.bins) * microsecondNs;
                m_job.addBin(column.series,
                             {ns, ns + microsecondNs, m_job.count(numberIn(cells, index).value)});
            }
        }
    }

    void takeBins(const Fields& cells) {
        const bool beyond = isOverflowLabel(cells[m_roles.lower]);
        m_labelsAreTops = m_labelsAreTops || cells[m_roles.lower] == "More";
        const std::int64_t lowerNs = beyond ? 0 : timeIn(cells, m_roles.lower);
        const std::int64_t upperNs =
            beyond || !m_roles.upper ? lowerNs : timeIn(cells, *m_roles.upper);
        std::uint64_t sum = 0;
        for (const std::size_t index : m_roles.data) {
            SeriesDraft& series = columnFor(cells, index).series;
            const std::uint64_t count =
                cells[index].empty() ? 0 : m_job.count(numberIn(cells, index).value);
            m_lastIsSum = m_lastIsSum && (index != m_roles.data.back() || count == sum);
            sum += count;
            if (beyond) {
                series.overflow =
                    m_job.count(static_cast<double>(series.overflow.value_or(0) + count));
            } else {
                m_job.addBin(series, {lowerNs, upperNs, count});
            }
        }
    }

    /// Evenly spaced labels are lower edges. Others are the values themselves.
    void settleBins(SeriesDraft& series) const {
        std::vector<Bin>& bins = series.bins;
        if (m_roles.upper || bins.empty()) {
            return;
        }
        std::ranges::sort(bins, {}, &Bin::lowerNs);
        std::set<std::int64_t> gaps;
        for (std::size_t i = 1; i < bins.size() && gaps.size() < 2; ++i) {
            gaps.insert(bins[i].lowerNs - bins[i - 1].lowerNs);
        }
        const std::int64_t widthNs = gaps.size() == 1 && bins.size() > 2 ? *gaps.begin() : m_stepNs;
        series.stepNs = widthNs == m_stepNs ? m_stepNs : 1;
        std::int64_t edgeNs = std::min<std::int64_t>(bins.front().lowerNs, 0);
        for (Bin& bin : bins) {
            bin = m_labelsAreTops ? Bin{edgeNs, bin.lowerNs + m_stepNs, bin.count}
                                  : Bin{bin.lowerNs, bin.lowerNs + widthNs, bin.count};
            edgeNs = bin.upperNs;
        }
        series.stepNs = m_labelsAreTops ? m_stepNs : series.stepNs;
    }

    void settleBox(SeriesDraft& series) const {
        if (series.bins.size() != 1000) {
            m_lines.refuse("the file has " + std::to_string(series.bins.size()) +
                           " counts, and a Latency Box writes 1,000");
        }
        series.stepNs = microsecondNs;
        series.takeLastBinAsOverflow();
        for (const Bin& bin : series.bins) {
            series.maxNs = bin.count > 0 && series.overflow == 0U ? bin.lowerNs : series.maxNs;
        }
    }

    void finish() {
        if (m_roles.layout == Layout::Bins && m_lastIsSum && m_columns.size() > 2 &&
            !m_roles.group) {
            m_columns.pop_back();
        }
        for (auto& [series, samples] : m_columns) {
            if (m_roles.layout == Layout::Samples) {
                const SeriesInfo info = series.info;
                series = samples.draft(m_stepNs);
                series.info = info;
                series.maxIsLowerBound =
                    !captures(join(m_roles.ignored, " "), "(?i)max|worst").isEmpty();
            } else {
                m_roles.layout == Layout::Bins ? settleBins(series) : settleBox(series);
            }
            m_draft.series.push_back(std::move(series));
        }
        if (!m_roles.ignored.empty()) {
            m_draft.warn("columns-ignored",
                         "Only the columns titled as latencies were read. Left out: " +
                             printable(join(m_roles.ignored, ", "), 200) + '.');
        }
        if (m_roles.guessed) {
            const std::size_t first = m_roles.data.front() + 1;
            const std::size_t last = m_roles.data.back() + 1;
            m_draft.warn("layout-assumed",
                         "No title says what the table holds. It was read as " +
                             (m_roles.layout == Layout::LatencyBox ? "a Latency Box's counts"
                              : m_roles.layout == Layout::Bins     ? "bins and their counts"
                              : first == last ? "samples in column " + std::to_string(first)
                                              : "samples in columns " + std::to_string(first) +
                                                    " to " + std::to_string(last)) +
                             "; if that is wrong, import it again and name the layout (--format).");
        }
        m_job.add(std::move(m_draft));
    }

    ImportJob& m_job;
    Lines& m_lines;
    TableShape m_shape;
    TableRoles m_roles;
    bool m_padded;
    RunDraft m_draft;
    std::vector<Column> m_columns;
    std::map<std::pair<std::string, std::size_t>, std::size_t> m_places;
    std::map<std::size_t, std::int64_t> m_unitsNs;
    std::int64_t m_stepNs = INT64_MAX; ///< The largest power of ten that divides every time.
    bool m_lastIsSum = true;
    bool m_ragged = false;
    bool m_labelsAreTops = false; ///< As in a spreadsheet's histogram, which ends with "More".
    std::string m_remark;
};

} // namespace

void readTable(ImportJob& job) {
    TableReader(job).read();
}

} // namespace latlab
