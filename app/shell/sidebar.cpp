#include "app/shell/sidebar.h"

#include "app/widgets/theme.h"
#include "core/model/target_facts.h"

#include <QListWidget>
#include <QPainter>
#include <QStyledItemDelegate>

namespace latlab::app {
namespace {

constexpr int statusRole = Qt::UserRole;
constexpr int colourRole = Qt::UserRole + 1;

/// A dot for the state, the name, and the state in words under it.
class TargetDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    [[nodiscard]] QSize sizeHint(const QStyleOptionViewItem& option,
                                 const QModelIndex& /*index*/) const override {
        return {100, option.fontMetrics.height() * 2 + 16};
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
        option.widget->style()->drawPrimitive(QStyle::PE_PanelItemViewItem, &option, painter,
                                              option.widget);
        const Theme theme = Theme::current();
        const int height = option.fontMetrics.height();
        QRect line = option.rect.adjusted(24, 7, -4, 0);
        line.setHeight(height);
        painter->save();
        painter->setRenderHint(QPainter::Antialiasing);
        painter->setPen(Qt::NoPen);
        painter->setBrush(index.data(colourRole).value<QColor>());
        painter->drawEllipse(QPointF(line.left() - 11, line.center().y() + 1), 4, 4);
        const auto write = [&](const QString& text, const QFont& font, const QColor& colour) {
            painter->setFont(font);
            painter->setPen(colour);
            painter->drawText(
                line, QFontMetrics(font).elidedText(
                          text, font.bold() ? Qt::ElideMiddle : Qt::ElideRight, line.width()));
        };
        write(index.data().toString(), boldFont(option.font),
              option.state.testFlag(QStyle::State_Enabled) ? theme.text : theme.muted);
        line.translate(0, height + 2);
        write(index.data(statusRole).toString(), scaledFont(option.font, 0.9), theme.muted);
        painter->restore();
    }
};

std::pair<std::string, QColor> statusOf(const Connection& connection, const Fleet& fleet) {
    const Theme theme = Theme::current();
    if (fleet.isMeasuring(connection) && fleet.on(connection)->isReconnecting()) {
        return {"Reconnecting…", theme.caution};
    }
    if (fleet.isMeasuring(connection) && connection.state() == Connection::State::Ready) {
        return {"Measuring", theme.accent};
    }
    switch (connection.state()) {
    case Connection::State::Ready:
        return {shortKernelType(connection.facts()), theme.good};
    case Connection::State::Connecting:
        return {connection.preparation().text.empty() ? "Connecting…"
                                                      : connection.preparation().text + "…",
                theme.caution};
    case Connection::State::Failed:
        return {"Connection failed", theme.bad};
    case Connection::State::Closed:
        break;
    }
    return {connection.target().isPractice() ? "Switched off" : "Not connected", theme.muted};
}

QListWidget* makeList(const char* name) {
    auto* list = named(new QListWidget, name, spoken(name));
    list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    return list;
}

} // namespace

Sidebar::Sidebar(TargetList& targets, const Fleet& fleet, const QStringList& pages)
    : m_targets(targets), m_fleet(fleet), m_targetList(makeList("targets")),
      m_pageList(makeList("pages")) {
    setObjectName("sidebar");
    setFixedWidth(fontMetrics().horizontalAdvance("PREEMPT_DYNAMIC") + 44);
    auto* logo = new QLabel;
    logo->setPixmap(applicationIcon().pixmap(QSize(24, 24), devicePixelRatioF()));
    auto* title = makeRow(nullptr, 4, 8, {logo, {makeHeading("Latency Lab", 1.2), 1}});

    m_targetList->setItemDelegate(new TargetDelegate(this));
    m_pageList->addItems(pages);
    for (int i = 0; i < pages.size(); ++i) {
        m_pageList->item(i)->setToolTip(QString("Ctrl+%1").arg((i + 1) % 10));
    }
    // In a low window, the list of targets scrolls, and the pages stay in view.
    m_pageList->setMinimumHeight(static_cast<int>(pages.size()) * (fontMetrics().height() + 14) +
                                 2);
    m_targetList->setMinimumHeight(fontMetrics().height() * 2 + 18);
    makeColumn(this, 6, 4,
               {title,
                makeLabel("Targets", "section"),
                {m_targetList, 100},
                m_add,
                m_addPractice,
                makeLabel("Pages", "section"),
                {m_pageList, 1}});

    connect(&targets, &TargetList::changed, this, &Sidebar::refresh);
    connect(&targets, &TargetList::busyChanged, this, &Sidebar::refresh);
    connect(&fleet, &Fleet::changed, this, &Sidebar::refresh);
    connect(m_targetList, &QListWidget::currentRowChanged, this,
            [this](int row) { m_targets.choose(static_cast<std::size_t>(row)); });
    connect(m_targetList, &QListWidget::itemClicked, this, &Sidebar::targetClicked);
    connect(m_pageList, &QListWidget::currentRowChanged, this, &Sidebar::pageChosen);
    connect(m_add, &QPushButton::clicked, this, [this] { emit addRequested(false); });
    connect(m_addPractice, &QPushButton::clicked, this, [this] { emit addRequested(true); });
    bindKey(m_add, QKeySequence::New);
    bindKey(m_addPractice, QKeySequence("Ctrl+Shift+N"));
    m_addPractice->setToolTip(
        tip("An emulated board with a real kernel, to tune and break freely."));
    refresh();
}

QStringList Sidebar::pages() const {
    QStringList names;
    for (int row = 0; row < m_pageList->count(); ++row) {
        names.append(m_pageList->item(row)->text());
    }
    return names;
}

int Sidebar::shownPage() const {
    return m_pageList->currentRow();
}

void Sidebar::showPage(int index) {
    m_pageList->setCurrentRow(index);
}

void Sidebar::refresh() {
    const bool isHeld = m_targets.access().hasForegroundJob();
    m_add->setEnabled(!isHeld);
    m_addPractice->setEnabled(!isHeld);
    const QSignalBlocker quiet(m_targetList);
    const int count = static_cast<int>(m_targets.all().size());
    const int current = static_cast<int>(m_targets.currentIndex());
    while (m_targetList->count() > count) {
        delete m_targetList->takeItem(count);
    }
    for (int row = 0; row < count; ++row) {
        const Connection& connection = *m_targets.all().at(row);
        QListWidgetItem* item = row < m_targetList->count() ? m_targetList->item(row)
                                                            : new QListWidgetItem(m_targetList);
        const auto [status, colour] = statusOf(connection, m_fleet);
        const std::string name = displayName(connection.target().name);
        const bool locked = isHeld && row != current;
        item->setText(qs(name));
        item->setData(statusRole, qs(status));
        item->setData(colourRole, colour);
        item->setData(Qt::AccessibleDescriptionRole, qs(status));
        item->setToolTip(tip(locked ? "Stop the run to choose another target."
                                    : std::string(name).append(": ").append(status)));
        item->setFlags(locked ? Qt::NoItemFlags : Qt::ItemIsEnabled | Qt::ItemIsSelectable);
    }
    m_targetList->setCurrentRow(current);
    m_targetList->setMaximumHeight(m_targetList->sizeHintForRow(0) * std::min(count, 6) + 2);
}

} // namespace latlab::app
