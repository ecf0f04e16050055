#include "app/views/statistics_table.h"

#include "app/plots/run_plot.h"
#include "app/widgets/parts.h"
#include "app/widgets/theme.h"
#include "core/analysis/statistics.h"
#include "core/text/run_text.h"

#include <QHeaderView>

namespace latlab::app {

StatisticsTable::StatisticsTable() {
    setObjectName("figures");
    setAccessibleName("Statistics");
    setColumnCount(static_cast<int>(statisticColumns().size()) + 1);
    int column = 0;
    const auto addTitle = [&](const char* title, const char* help) {
        auto* item = new QTableWidgetItem(title);
        item->setToolTip(tip(help));
        item->setTextAlignment(Qt::AlignVCenter | (column == 0 ? Qt::AlignLeft : Qt::AlignRight));
        setHorizontalHeaderItem(column++, item);
    };
    addTitle(
        "Series",
        "One for each thing measured. Tick those to plot, or double-click one to see it alone.");
    for (const StatisticColumn& statistic : statisticColumns()) {
        addTitle(statistic.title, statistic.help);
    }
    horizontalHeader()->setSectionResizeMode(QHeaderView::Stretch);
    horizontalHeader()->setSectionResizeMode(0, QHeaderView::Fixed);
    horizontalHeader()->setSectionResizeMode(1, QHeaderView::Fixed);
    horizontalHeader()->setSectionResizeMode(2, QHeaderView::Fixed);
    verticalHeader()->setMinimumSectionSize(1);
    styleAsList(this, fontMetrics().height() + 7);
    setMinimumHeight(preferredHeight(1));
    setWordWrap(false);
    setEditTriggers(NoEditTriggers);
    setSelectionMode(NoSelection);
    connect(this, &QTableWidget::itemChanged, this, &StatisticsTable::toggle);
    connect(this, &QTableWidget::cellDoubleClicked, this, [this](int row) {
        isolate(row);
        emit hiddenChanged();
    });
}

void StatisticsTable::startOver(const Run& run) {
    m_hidden = hiddenAtFirst(run);
    setRowCount(0);
}

std::size_t StatisticsTable::curveOf(int row) const {
    return static_cast<std::size_t>(row < m_firstSeriesRow ? rowCount() - 1
                                                           : row - m_firstSeriesRow);
}

int StatisticsTable::preferredHeight(int mostRows) const {
    return horizontalHeader()->sizeHint().height() +
           std::clamp(rowCount(), 1, mostRows) * verticalHeader()->defaultSectionSize() + 2;
}

void StatisticsTable::buildRows(const Run& run, int rows) {
    const Theme theme = Theme::current();
    m_dark = theme.dark;
    m_firstSeriesRow = rows - static_cast<int>(run.series.size());
    setRowCount(rows);
    const QFont bold = boldFont(font());
    for (int row = 0; row < rows; ++row) {
        for (int column = 0; column < columnCount(); ++column) {
            auto* cell = new QTableWidgetItem;
            cell->setTextAlignment(Qt::AlignVCenter |
                                   (column == 0 ? Qt::AlignLeft : Qt::AlignRight));
            cell->setToolTip(horizontalHeaderItem(column)->toolTip());
            if (column == columnCount() - 1 || (column == 0 && row < m_firstSeriesRow)) {
                cell->setFont(bold);
            }
            setItem(row, column, cell);
        }
    }
    int nameWidth = 0;
    for (const Series& series : run.series) {
        nameWidth = std::max(nameWidth, fontMetrics().horizontalAdvance(qs(series.info.name)));
    }
    for (int row = 0; row < rows; ++row) {
        item(row, 0)->setCheckState(m_hidden.contains(curveOf(row)) ? Qt::Unchecked : Qt::Checked);
        item(row, 0)->setIcon(swatchIcon(
            row < m_firstSeriesRow ? theme.totalPen() : penOfSeries(theme, run, curveOf(row))));
    }
    setColumnWidth(0, nameWidth + 58);
}

void StatisticsTable::showRun(const Run& run) {
    const TextTable table = statisticsTable(run);
    const int rows = static_cast<int>(table.size()) - 1;
    m_filling = true;
    if (rowCount() != rows || m_dark != Theme::current().dark) {
        buildRows(run, rows);
    }
    for (int row = 0; row < rows; ++row) {
        for (int column = 0; column < columnCount(); ++column) {
            item(row, column)->setText(qs(table.at(row + 1).at(column)));
        }
    }
    for (const int column :
         {1, 2}) { // the counts take only what they need; the first row has the largest
        const auto widthOf = [&](const QTableWidgetItem* cell) {
            return cell != nullptr ? fontMetrics().horizontalAdvance(cell->text()) : 0;
        };
        setColumnWidth(
            column, std::max(widthOf(horizontalHeaderItem(column)), widthOf(item(0, column))) + 18);
    }
    m_filling = false;
    fitColumns();
}

void StatisticsTable::resizeEvent(QResizeEvent* event) {
    QTableWidget::resizeEvent(event);
    fitColumns();
}

void StatisticsTable::fitColumns() {
    constexpr int deviation = 5;
    constexpr std::array dispensable{deviation, 6, 3}; // and then the median and the minimum
    const int room = viewport()->width() - columnWidth(0) - columnWidth(1) - columnWidth(2);
    int shown = columnCount() - 3;
    for (const int column : dispensable) {
        const QString widest =
            column == deviation ? horizontalHeaderItem(column)->text() : "888.8 ms";
        const bool hides = room < shown * (fontMetrics().horizontalAdvance(widest) + 8);
        setColumnHidden(column, hides);
        shown -= hides ? 1 : 0;
    }
}

void StatisticsTable::isolate(int row) {
    const QSignalBlocker once(this);
    for (int other = 0; other < rowCount(); ++other) {
        item(other, 0)->setCheckState(other == row ? Qt::Checked : Qt::Unchecked);
        m_hidden.insert(curveOf(other));
    }
    m_hidden.erase(curveOf(row));
}

void StatisticsTable::toggle(QTableWidgetItem* item) {
    if (m_filling || item->column() != 0) {
        return;
    }
    const auto series = curveOf(item->row());
    if (item->checkState() == Qt::Checked) {
        m_hidden.erase(series);
    } else {
        m_hidden.insert(series);
    }
    emit hiddenChanged();
}

} // namespace latlab::app
