#include "app/pages/overview/targets_table.h"

#include "app/widgets/parts.h"
#include "app/widgets/theme.h"

#include <QHeaderView>

namespace latlab::app {
namespace {

struct TargetsColumn {
    const char* title;
    const char* widest; ///< Empty for the column that takes the remaining width.
    const char* help;
};

constexpr int firstStatistic = 4;
constexpr std::array<TargetsColumn, 8> targetsColumns{{
    {"Target", "root@192.168.100.100",
     "Tick the targets to start or stop. Double-click one to see its run."},
    {"Kernel", "6.12.10 PREEMPT_DYNAMIC", "Its version and preemption model."},
    {"State", "", "The state of the target's latest run."},
    {"Findings", "8 fail, 88 warn", "What the checklist found when the latest run began."},
    {"Current", "88.8 ms", "The maximum so far in the current five minutes."},
    {"Min", "88.8 ms",
     "The lowest 5-minute maximum in the time shown. It needs five whole minutes."},
    {"Mean", "88.8 ms",
     "The mean of the 5-minute maxima in the time shown. It needs five whole minutes."},
    {"Max", "88.8 ms",
     "The maximum in the time shown, over all runs with the same test as the latest run."},
}};

QColor colourOf(TargetStatus::Tone tone, const Theme& theme) {
    const std::array colours{theme.muted,   theme.text,      theme.good,
                             theme.caution, theme.undecided, theme.bad};
    return colours.at(static_cast<std::size_t>(tone));
}

} // namespace

TargetsTable::TargetsTable(std::function<void()> ticked) : m_ticked(std::move(ticked)) {
    setObjectName("overview");
    setAccessibleName("Targets");
    setColumnCount(targetsColumns.size());
    for (int column = 0; column < columnCount(); ++column) {
        const auto& [title, widest, help] = targetsColumns.at(column);
        auto* item = new QTableWidgetItem(title);
        item->setToolTip(tip(help));
        item->setTextAlignment(Qt::AlignVCenter |
                               (column < firstStatistic ? Qt::AlignLeft : Qt::AlignRight));
        setHorizontalHeaderItem(column, item);
        setColumnWidth(column, fontMetrics().horizontalAdvance(widest) + 20);
        if (*widest == 0) {
            horizontalHeader()->setSectionResizeMode(column, QHeaderView::Stretch);
        }
    }
    styleAsList(this, fontMetrics().height() + 10);
    setMinimumHeight(preferredHeight());
    setWordWrap(false);
    setEditTriggers(NoEditTriggers);
    setSelectionBehavior(SelectRows);
    setSelectionMode(SingleSelection);
    connect(this, &QTableWidget::itemChanged, this, [this](const QTableWidgetItem* cell) {
        m_ticks[m_targets.at(cell->row())] = cell->checkState() == Qt::Checked;
        m_ticked();
    });
}

bool TargetsTable::isTicked(const std::string& target) const {
    return m_ticks.contains(target) ? m_ticks.at(target)
                                    : target != localTargetName || m_targets.size() == 1;
}

void TargetsTable::tickAll(bool ticked) {
    for (const std::string& target : m_targets) {
        m_ticks[target] = ticked;
    }
    m_ticked();
}

int TargetsTable::chosenRow() const {
    return selectionModel()->hasSelection() ? currentRow() : -1;
}

int TargetsTable::preferredHeight() const {
    return horizontalHeader()->sizeHint().height() +
           std::clamp(rowCount(), 1, 12) * verticalHeader()->defaultSectionSize() + 2;
}

void TargetsTable::showRows(const std::vector<Row>& rows) {
    const QSignalBlocker quiet(this);
    m_targets.clear();
    std::ranges::transform(rows, std::back_inserter(m_targets), &Row::target);
    setRowCount(static_cast<int>(rows.size()));
    for (int row = 0; row < rowCount(); ++row) {
        fillRow(row, rows[row]);
    }
}

void TargetsTable::fillRow(int row, const Row& values) {
    const Theme theme = Theme::current();
    int column = 0;
    const auto put = [&](const TargetStatus& content) {
        if (item(row, column) == nullptr) {
            setItem(row, column, new QTableWidgetItem);
        }
        QTableWidgetItem* cell = item(row, column);
        cell->setText(qs(content.text));
        cell->setToolTip(tip(content.detail.empty() ? content.text : content.detail));
        cell->setForeground(colourOf(content.tone, theme));
        cell->setData(Qt::TextAlignmentRole, horizontalHeaderItem(column++)->textAlignment());
        return cell;
    };
    QTableWidgetItem* name = put({displayName(values.target), TargetStatus::Tone::Busy});
    name->setCheckState(isTicked(values.target) ? Qt::Checked : Qt::Unchecked);
    if (name->data(Qt::UserRole) != theme.dark) {
        name->setData(Qt::UserRole, theme.dark);
        name->setIcon(swatchIcon(theme.seriesPen(row)));
    }
    put({values.kernel.empty() ? "–" : values.kernel});
    put(values.state);
    put(values.findings);
    const auto& [current, min, mean, max] = values.statistics;
    for (const auto& ns : {current, min, mean, max}) {
        put(ns ? TargetStatus{roundedTime(*ns), TargetStatus::Tone::Busy} : TargetStatus{"–"});
    }
}

} // namespace latlab::app
