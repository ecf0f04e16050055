// Counts a table's rows into its series.
#pragma once

#include "core/import/table_roles.h"

namespace latlab {

/// "> 400", "400+", "Overflow" or a spreadsheet's "More".
bool isOverflowLabel(std::string_view cell);

class TableSeries {
public:
    /// The default unit is for formats that define one.
    TableSeries(ImportJob& job, const TableShape& shape, const TableRoles& roles, RunDraft& draft,
                std::optional<std::int64_t> defaultUnitNs);

    void takeRow(const Fields& cells);
    /// Puts the series into the draft.
    void finish();

private:
    struct Column {
        SeriesDraft series;
        SampleCounter samples;
    };

    [[nodiscard]] CellNumber numberIn(const Fields& cells, std::size_t column) const;
    void noteDecimalMark(std::string_view cell);
    std::int64_t unitOf(std::size_t column);
    std::int64_t timeIn(const Fields& cells, std::size_t column);
    /// The position among m_columns of the row's first series.
    std::size_t seriesFor(const Fields& cells);
    void takeBins(const Fields& cells, std::size_t first);
    void settleSamples(Column& column) const;
    void settleBins(SeriesDraft& series) const;
    void settleBox(SeriesDraft& series) const;

    ImportJob& m_job;
    const TableShape& m_shape;
    const TableRoles& m_roles;
    RunDraft& m_draft;
    std::optional<std::int64_t> m_defaultUnitNs;
    std::vector<Column> m_columns;
    std::map<std::string, std::size_t, std::less<>> m_groups;
    std::vector<std::int64_t> m_unitsNs; ///< By column; zero until it is needed.
    std::int64_t m_stepNs = INT64_MAX;   ///< The largest power of ten that divides every time.
    bool m_knowsDecimalMark = m_shape.knowsDecimalMark;
    bool m_hasWholeTimes = false;
    std::optional<AmbiguousNumber> m_doubt;
    bool m_lastIsSum = true;
    bool m_labelsAreTops = false; ///< As in a spreadsheet's histogram, which ends with "More".
};

} // namespace latlab
