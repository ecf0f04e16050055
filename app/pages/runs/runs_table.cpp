#include "app/pages/runs/runs_table.h"

#include "app/widgets/parts.h"
#include "app/widgets/theme.h"
#include "core/util/lists.h"

#include <QHeaderView>
#include <QKeyEvent>
#include <QPainter>
#include <QStyledItemDelegate>

namespace latlab::app {
namespace {

class TwoLineDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
        option.widget->style()->drawPrimitive(QStyle::PE_PanelItemViewItem, &option, painter,
                                              option.widget);
        const Theme theme = Theme::current();
        const QString second = index.data(RunsModel::secondLineRole).toString().left(300);
        const QVariant colour = index.data(Qt::ForegroundRole);
        const int height = option.fontMetrics.height();
        QRect line = option.rect.adjusted(4, 0, index.column() >= RunsModel::Length ? -14 : -4, 0);
        line.setTop(option.rect.center().y() - (second.isEmpty() ? height / 2 : height - 1));
        line.setHeight(height);
        painter->save();
        painter->setPen(theme.grid);
        painter->drawLine(option.rect.bottomLeft(), option.rect.bottomRight());
        const auto write = [&](const QString& text, const QFont& font, const QColor& pen) {
            painter->setFont(font);
            painter->setPen(pen);
            painter->drawText(line, index.data(Qt::TextAlignmentRole).toInt(),
                              QFontMetrics(font).elidedText(text, Qt::ElideRight, line.width()));
        };
        write(index.data().toString(), option.font,
              colour.isValid() ? colour.value<QColor>() : theme.text);
        line.translate(0, height);
        write(second, scaledFont(option.font, 0.9),
              index.column() == RunsModel::State ? theme.caution : theme.muted);
        painter->restore();
    }
};

} // namespace

RunsTable::RunsTable(RunsModel* model, std::function<void()> selectionChanged)
    : m_model(model), m_changed(std::move(selectionChanged)) {
    setObjectName("runs");
    setAccessibleName("Runs");
    QTableView::setModel(model);
    setItemDelegate(new TwoLineDelegate(this));
    setSelectionBehavior(SelectRows);
    setSelectionMode(ExtendedSelection);
    styleAsList(this, fontMetrics().height() * 2 + 8);
    horizontalHeader()->setSectionResizeMode(RunsModel::Name, QHeaderView::Stretch);
    horizontalHeader()->setSortIndicator(RunsModel::Id, Qt::DescendingOrder);
    setSortingEnabled(true);
    int column = 0;
    for (const char* widest :
         {"00000", "", "6.1.0-00-rt-amd64", "0000-00-00", "virtual-machine", "process-switch",
          "00:00:00", "≥ 0.00 ms", "allowing 0 in a row, …"}) {
        setColumnWidth(column, fontMetrics().horizontalAdvance(widest) +
                                   (column >= RunsModel::Length ? 22 : 14));
        ++column;
    }
    connect(this, &QTableView::clicked, this, [this](const QModelIndex& index) {
        if (index.column() == RunsModel::Id) { // the arrow
            toggleSelected();
        }
    });
    connect(model, &QAbstractItemModel::modelReset, this, &RunsTable::restoreSelection);
    connect(selectionModel(), &QItemSelectionModel::selectionChanged, this, [this] {
        if (m_restoring) {
            return;
        }
        m_wanted.clear();
        for (const QItemSelectionRange& range : selectionModel()->selection()) {
            for (int row = range.top(); row <= range.bottom(); ++row) {
                m_wanted.insert(m_model->runAt(row).id);
            }
        }
        m_lastRow = std::max(currentIndex().row(), 0);
        m_changed();
    });
}

std::vector<const RunSummary*> RunsTable::selectedRuns() const {
    std::map<std::int64_t, const RunSummary*> byId;
    for (const QItemSelectionRange& range : selectionModel()->selection()) {
        for (int row = range.top(); row <= range.bottom(); ++row) {
            for (const RunSummary* run : m_model->runsAt(row)) {
                byId[run->id] = run;
            }
        }
    }
    return transformed(byId, [](const auto& entry) { return entry.second; });
}

bool RunsTable::isGroupSelected() const {
    const QItemSelection rows = selectionModel()->selection();
    return rows.size() == 1 && rows.front().height() == 1 && m_model->isGroup(rows.front().top());
}

bool RunsTable::toggleSelected() {
    const bool isGroup = isGroupSelected();
    if (isGroup) {
        m_model->toggle(selectionModel()->selection().front().top());
    }
    return isGroup;
}

void RunsTable::resizeEvent(QResizeEvent* event) {
    QTableView::resizeEvent(event);
    for (const int column :
         {RunsModel::Test, RunsModel::Length}) { // the name needs their room more
        setColumnHidden(column, width() < 68 * fontMetrics().height());
    }
}

void RunsTable::keyPressEvent(QKeyEvent* event) {
    if ((event->key() != Qt::Key_Left && event->key() != Qt::Key_Right) || !toggleSelected()) {
        QTableView::keyPressEvent(event);
    }
}

void RunsTable::selectRuns(const std::vector<std::int64_t>& ids) {
    m_wanted = {ids.begin(), ids.end()};
    restoreSelection();
}

void RunsTable::restoreSelection() {
    QItemSelection rows;
    const auto isWanted = [&](int row) {
        return row < m_model->rowCount() && m_wanted.contains(m_model->runAt(row).id);
    };
    for (int row = 0; row < m_model->rowCount(); ++row) {
        const int first = row;
        for (; isWanted(row); ++row) {
        }
        if (row > first) {
            rows.select(m_model->index(first, 0),
                        m_model->index(row - 1, RunsModel::ColumnCount - 1));
        }
    }
    if (rows.isEmpty() && m_model->rowCount() > 0) {
        const int row = std::min(m_lastRow, m_model->rowCount() - 1);
        rows.select(m_model->index(row, 0), m_model->index(row, RunsModel::ColumnCount - 1));
    }
    m_restoring = true;
    selectionModel()->select(rows, QItemSelectionModel::ClearAndSelect);
    if (!rows.isEmpty()) {
        selectionModel()->setCurrentIndex(rows.front().topLeft(), QItemSelectionModel::NoUpdate);
    }
    m_restoring = false;
    m_changed();
}

} // namespace latlab::app
