#include "core/import/table_series.h"

#include "agent/common/util/text.h"
#include "core/import/table_decimals.h"
#include "core/import/table_titles.h"

#include <algorithm>
#include <set>

namespace latlab {

bool isOverflowLabel(std::string_view cell) {
    return !plainNumber(cell) && matches(cell, R"((?i)^(>|≥|over|more|\d+\+$))");
}

TableSeries::TableSeries(ImportJob& job, const TableShape& shape, const TableRoles& roles,
                         RunDraft& draft, std::optional<std::int64_t> defaultUnitNs)
    : m_job(job), m_shape(shape), m_roles(roles), m_draft(draft), m_defaultUnitNs(defaultUnitNs),
      m_unitsNs(shape.titles.size()) {}

CellNumber TableSeries::numberIn(const Fields& cells, std::size_t column) const {
    const std::string_view cell = column < cells.size() ? cells[column] : "";
    const auto number = cellNumber(cell, m_shape.decimalComma);
    if (!number) {
        m_job.lines.refuse(inQuotes(cell) + " is not a number");
    }
    return *number;
}

/// Among whole numbers, a rare "1.250" is likely to be a spike of 1,250. It may be anywhere in the
/// file, and so may the number that resolves the ambiguity.
void TableSeries::noteDecimalMark(std::string_view cell) {
    const std::size_t point = cell.find('.');
    if (point == std::string_view::npos) {
        m_hasWholeTimes = true;
    } else if (point == 0 || point > 3 || cell.size() != point + 4 || cell[0] < '1' ||
               cell[0] > '9') {
        m_knowsDecimalMark = true;
    } else if (!m_doubt) {
        m_doubt = doubtAboutMark(cell, m_job.lines.number());
    }
}

std::int64_t TableSeries::unitOf(std::size_t column) {
    if (m_unitsNs[column] == 0) {
        const std::string heading = join(m_shape.heading, " ");
        const std::string& title = m_shape.titles[column];
        const auto statedNs = unitInTitle(title.empty() && heading.size() < 40 ? heading : title);
        const ImportOptions& options = m_job.options;
        m_unitsNs[column] =
            m_job.unit(options.unitNs && (options.overrulesTitles || !statedNs) ? std::nullopt
                       : statedNs                                               ? statedNs
                                                                                : m_defaultUnitNs,
                       m_draft);
        m_job.questions.table->unitNs = statedNs ? statedNs : m_defaultUnitNs;
    }
    return m_unitsNs[column];
}

std::int64_t TableSeries::timeIn(const Fields& cells, std::size_t column) {
    auto [value, ownUnitNs] = numberIn(cells, column);
    if (!m_knowsDecimalMark) {
        noteDecimalMark(cells[column]);
    }
    if (!ownUnitNs && m_roles.unit) {
        const std::string_view name = *m_roles.unit < cells.size() ? cells[*m_roles.unit] : "";
        ownUnitNs = unitNamed(name);
        if (!ownUnitNs) {
            m_job.lines.refuse(inQuotes(name) + " is not a unit of time");
        }
    }
    const std::int64_t unitNs = ownUnitNs ? m_job.unit(ownUnitNs, m_draft) : unitOf(column);
    const std::int64_t ns = m_job.time(value, unitNs);
    m_stepNs = std::min({m_stepNs, unitNs, microsecondNs * 1000});
    while (ns % m_stepNs != 0) {
        m_stepNs /= 10;
    }
    return ns;
}

std::size_t TableSeries::seriesFor(const Fields& cells) {
    const std::string_view group =
        m_roles.group && *m_roles.group < cells.size() ? cells[*m_roles.group] : "";
    if (const auto found = m_groups.find(group); found != m_groups.end()) {
        return found->second;
    }
    const bool isOnlyColumn = m_roles.data.size() == 1;
    const std::size_t first = m_groups[std::string(group)] = m_columns.size();
    m_job.requireSeriesCount(first + m_roles.data.size());
    for (const std::size_t column : m_roles.data) {
        std::string name = isOnlyColumn ? "" : m_shape.titles[column];
        if (m_roles.group) {
            name = (plainNumber(group) ? m_shape.titles[*m_roles.group] + ' ' : "") +
                   std::string(group) + (isOnlyColumn ? "" : ' ' + name);
        }
        if (name.empty() &&
            !m_draft.run.plan.traits().matchesCyclictest) { // where series are threads
            name = isOnlyColumn ? "Samples" : "Series " + std::to_string(m_columns.size() + 1);
        }
        m_columns.emplace_back().series.info.name = name;
    }
    return first;
}

void TableSeries::takeRow(const Fields& cells) {
    std::size_t place = seriesFor(cells);
    if (m_roles.layout == ImportOptions::Layout::Bins) {
        takeBins(cells, place);
        return;
    }
    for (const std::size_t index : m_roles.data) {
        Column& column = m_columns[place++];
        if (index >= cells.size() || cells[index].empty()) {
            continue;
        }
        if (m_roles.layout == ImportOptions::Layout::Samples) {
            column.samples.add(timeIn(cells, index));
        } else {
            const std::int64_t ns = std::ssize(column.series.bins) * microsecondNs;
            m_job.addBin(column.series,
                         {ns, ns + microsecondNs, m_job.count(numberIn(cells, index).value)});
        }
    }
}

void TableSeries::takeBins(const Fields& cells, std::size_t first) {
    const std::string_view label = m_roles.lower < cells.size() ? cells[m_roles.lower] : "";
    const bool beyond = isOverflowLabel(label);
    m_labelsAreTops = m_labelsAreTops || label == "More";
    const std::int64_t lowerNs = beyond ? 0 : timeIn(cells, m_roles.lower);
    const std::int64_t upperNs = beyond || !m_roles.upper ? lowerNs : timeIn(cells, *m_roles.upper);
    std::uint64_t sum = 0;
    for (const std::size_t index : m_roles.data) {
        SeriesDraft& series = m_columns[first++].series;
        const bool isEmpty = index >= cells.size() || cells[index].empty();
        const std::uint64_t count = isEmpty ? 0 : m_job.count(numberIn(cells, index).value);
        m_lastIsSum = m_lastIsSum && (index != m_roles.data.back() || count == sum);
        sum += count;
        if (beyond) {
            series.overflow = m_job.count(static_cast<double>(series.overflow.value_or(0) + count));
        } else {
            m_job.addBin(series, {lowerNs, upperNs, count});
        }
    }
}

/// A row that summarizes many samples has their maximum in a separate column.
void TableSeries::settleSamples(Column& column) const {
    const std::string& title = m_shape.titles[m_roles.data.front()];
    const SeriesInfo info = column.series.info;
    column.series = column.samples.draft(m_stepNs == INT64_MAX ? 1 : m_stepNs);
    column.series.info = info;
    column.series.maxIsLowerBound =
        !titlesMaxima(title) &&
        (titlesAverages(title) || std::ranges::any_of(m_roles.ignored, titlesMaxima));
    m_job.countBins(column.series.bins.size());
}

/// Evenly spaced labels are lower edges. Others are the values themselves.
void TableSeries::settleBins(SeriesDraft& series) const {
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

void TableSeries::settleBox(SeriesDraft& series) const {
    if (series.bins.size() != 1000) {
        m_job.lines.refuse("the file has " + std::to_string(series.bins.size()) +
                           " counts, and a Latency Box writes 1,000");
    }
    series.stepNs = microsecondNs;
    series.takeLastBinAsOverflow();
    for (const Bin& bin : series.bins) {
        series.maxNs = bin.count > 0 && series.overflow == 0U ? bin.lowerNs : series.maxNs;
    }
}

void TableSeries::finish() {
    using enum ImportOptions::Layout;
    if (m_doubt && m_hasWholeTimes && !m_knowsDecimalMark) {
        refuseDoubt(m_job.lines, *m_doubt);
    }
    if (m_roles.layout == Bins && m_lastIsSum && m_columns.size() > 2 && !m_roles.group) {
        m_columns.pop_back();
    }
    for (Column& column : m_columns) {
        if (m_roles.layout == Samples) {
            settleSamples(column);
        } else if (m_roles.layout == Bins) {
            settleBins(column.series);
        } else {
            settleBox(column.series);
        }
        m_draft.series.push_back(std::move(column.series));
    }
}

} // namespace latlab
