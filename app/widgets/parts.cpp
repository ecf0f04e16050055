#include "app/widgets/parts.h"

#include "app/widgets/highlighting.h"
#include "app/widgets/theme.h"

#include <QClipboard>
#include <QEvent>
#include <QGuiApplication>
#include <QHeaderView>
#include <QPainter>

namespace latlab::app {

QLabel* makeChip() {
    QLabel* chip = named(makeLabel({}), "chip");
    chip->setAlignment(Qt::AlignCenter);
    chip->setFixedSize(chip->fontMetrics().horizontalAdvance("unknown") + 22,
                       chip->fontMetrics().height() + 6);
    return chip;
}

void showStatus(QLabel* chip, Status status) {
    constexpr std::array<std::pair<const char*, const char*>, 5> looks{
        {{"passChip", "Nothing to do here."},
         {"warnChip", "It can add latency. Whether it matters depends on your deadline."},
         {"failChip", "It prevents reliable real-time work."},
         {"quietChip", "It could not be read, so it is neither passed nor failed."},
         {"quietChip", "It does not apply to this target, or it is optional."}}};
    const auto& [role, help] = looks.at(static_cast<std::size_t>(status));
    chip->setText(qs(statusName(status)));
    chip->setToolTip(tip(help));
    setRole(chip, role);
}

QIcon dotIcon(const QColor& colour, const QString& sign) {
    QPixmap pixmap(64, 64);
    pixmap.fill(Qt::transparent);
    QPainter painter(&pixmap);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(colour);
    const int radius = sign.isEmpty() ? 20 : 30;
    painter.drawEllipse(QPoint(32, 32), radius, radius);
    QFont font;
    font.setPixelSize(42);
    font.setBold(true);
    painter.setFont(font);
    painter.setPen(Theme::current().card);
    painter.drawText(pixmap.rect(), Qt::AlignCenter, sign);
    painter.end();
    return pixmap;
}

CodeBlock::CodeBlock() {
    setProperty("role", "code");
    m_text->setFont(codeFont(font()));
    QPushButton* copy = makeButton("Copy", "copy", "link");
    connect(copy, &QPushButton::clicked, this,
            [this] { QGuiApplication::clipboard()->setText(m_all); });
    makeRow(this, {10, 5, 4, 5}, 8, {{m_text, 1}, {copy, 0, Qt::AlignTop}});
}

void CodeBlock::showLines(const std::vector<std::string>& lines) {
    QStringList all;
    for (const std::string& line : lines) {
        all << qs(line);
    }
    m_all = all.join('\n');
    if (lines.size() > maxShown) {
        all = all.mid(0, 3) << QString("… and %1 more").arg(lines.size() - 3);
    }
    m_text->setText(all.join('\n'));
    setVisible(!lines.empty());
}

void CodeBlock::showCode(const QString& code, const QString& language) {
    m_all = code;
    m_language = language;
    QString html;
    qsizetype done = 0;
    for (const auto& [start, length, colour] : colouredRanges(code, language, Theme::current())) {
        html += code.mid(done, start - done).toHtmlEscaped() +
                "<span style='color:" + colour.name() + "'>" +
                code.mid(start, length).toHtmlEscaped() + "</span>";
        done = start + length;
    }
    m_text->setTextFormat(Qt::RichText);
    m_text->setText("<div style='white-space:pre-wrap'>" + html + code.mid(done).toHtmlEscaped() +
                    "</div>");
}

void CodeBlock::changeEvent(QEvent* event) {
    if (event->type() == QEvent::StyleChange && m_language) { // the theme may have changed
        showCode(QString(m_all), QString(*m_language));
    }
    QFrame::changeEvent(event);
}

void styleAsList(QTableView* table, int rowHeight) {
    table->horizontalHeader()->setHighlightSections(false);
    table->verticalHeader()->hide();
    table->verticalHeader()->setDefaultSectionSize(rowHeight);
    table->setShowGrid(false);
    table->setTabKeyNavigation(false);
}

class TextTableView::Model : public QAbstractTableModel {
public:
    Model(QObject* parent, int dotColumn) : QAbstractTableModel(parent), m_dotColumn(dotColumn) {}

    void replace(TextTable table, std::vector<RowLook> looks) {
        beginResetModel();
        m_table = std::move(table);
        m_looks = std::move(looks);
        m_looks.resize(m_table.size());
        endResetModel();
    }

    [[nodiscard]] int rowCount(const QModelIndex& parent) const override {
        return parent.isValid() ? 0 : static_cast<int>(m_table.size()) - 1;
    }
    [[nodiscard]] int columnCount(const QModelIndex& parent) const override {
        return parent.isValid() ? 0 : static_cast<int>(m_table.front().size());
    }

    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override {
        const std::string& text = m_table.at(index.row() + 1).at(index.column());
        const RowLook& look = m_looks.at(index.row());
        if (role == Qt::DecorationRole && index.column() == m_dotColumn && look.dot.isValid()) {
            return dotIcon(look.dot);
        }
        if (role == Qt::FontRole && look.bold) {
            return boldFont({});
        }
        return role == Qt::DisplayRole                    ? qs(text)
               : role == Qt::ToolTipRole && !text.empty() ? tip(text)
                                                          : QVariant();
    }

    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation,
                                      int role) const override {
        return orientation == Qt::Horizontal && role == Qt::DisplayRole
                   ? qs(m_table.front().at(section))
                   : QVariant();
    }

private:
    int m_dotColumn;
    TextTable m_table{{}};
    std::vector<RowLook> m_looks;
};

TextTableView::TextTableView(const char* name, int wideColumn)
    : m_model(new Model(this, wideColumn)), m_wideColumn(wideColumn) {
    setObjectName(name);
    setAccessibleName(spoken(name));
    QTableView::setModel(m_model);
    horizontalHeader()->setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);
    horizontalHeader()->setResizeContentsPrecision(200);
    verticalHeader()->setMinimumSectionSize(1);
    styleAsList(this, fontMetrics().height() + 9);
    setWordWrap(false);
    setTextElideMode(Qt::ElideMiddle);
    setSelectionBehavior(SelectRows);
    setSelectionMode(NoSelection);
}

void TextTableView::showTable(TextTable table, std::vector<RowLook> looks) {
    const int columns = static_cast<int>(table.front().size());
    m_model->replace(std::move(table), std::move(looks));
    const int gap = columns > 9 ? 2 : 18; // so that the wide column keeps some room
    for (int column = 0; column < columns; ++column) {
        const int wanted =
            std::max(sizeHintForColumn(column), horizontalHeader()->sectionSizeHint(column));
        setColumnWidth(column, std::min(wanted + gap, 460));
    }
    horizontalHeader()->setSectionResizeMode(m_wideColumn, QHeaderView::Stretch);
}

int TextTableView::heightForRows(int rows) const {
    return horizontalHeader()->sizeHint().height() + rows * verticalHeader()->defaultSectionSize() +
           2;
}

void scrollVertically(QScrollArea* area, QWidget* body) {
    area->setWidget(body);
    area->setWidgetResizable(true);
    area->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
}

QVBoxLayout* makeScrollingColumn(QScrollArea* area, BoxItems items) {
    auto* body = named(new QWidget, "page");
    auto* layout = makeLayout<QVBoxLayout>(body, 0, 8);
    scrollVertically(named(area, "scrollingPage", "Page"), body);
    addItems(layout, items);
    return layout;
}

} // namespace latlab::app
