#include "app/window/widgets.h"

#include <QRegularExpression>
#include <QShortcut>
#include <QStyle>
#include <QStyledItemDelegate>
#include <QWheelEvent>

namespace latlab::app {

void setRole(QWidget* widget, const char* role) {
    if (widget->property("role").toString() != role) {
        widget->setProperty("role", role);
        widget->style()->unpolish(widget);
        widget->style()->polish(widget);
    }
}

QLabel* makeLabel(const QString& text, const char* role) {
    auto* label = new QLabel;
    label->setTextFormat(Qt::PlainText);
    label->setText(text);
    label->setProperty("role", role);
    return label;
}

QLabel* makeParagraph(const QString& text, const char* role) {
    QLabel* label = makeLabel(text, role);
    label->setWordWrap(true);
    label->setMinimumWidth(40); // or one long word from a target would widen the window
    label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    return label;
}

QLabel* makeHeading(const QString& text, double scale) {
    QLabel* label = makeLabel(text);
    QFont font = label->font();
    font.setPointSizeF(QFontInfo(font).pointSizeF() * scale);
    font.setBold(true);
    label->setFont(font);
    return label;
}

QPushButton* makeButton(const QString& text, const char* name, const char* role) {
    auto* button = new QPushButton(text);
    button->setObjectName(name);
    button->setProperty("role", role);
    button->setCursor(Qt::PointingHandCursor);
    return button;
}

void bindKey(QAbstractButton* button, const QKeySequence& keys) {
    new QShortcut(keys, button, button, &QAbstractButton::click);
}

QPushButton* makeFold(const QString& text, const char* name, QWidget* folded) {
    QPushButton* button = makeButton("▸ " + text, name, "link");
    button->setCheckable(true);
    folded->hide();
    QObject::connect(button, &QPushButton::toggled, folded, [=](bool open) {
        button->setText((open ? "▾ " : "▸ ") + text);
        folded->setVisible(open);
    });
    return button;
}

QFrame* makeCard() {
    auto* card = new QFrame;
    card->setProperty("role", "card");
    return card;
}

QFrame* makeInvitation(const QString& heading, const QString& text) {
    QLabel* words = makeParagraph(text, "muted");
    words->setAlignment(Qt::AlignHCenter);
    words->setFixedWidth(words->fontMetrics().averageCharWidth() * 64);
    words->setMinimumHeight(words->heightForWidth(words->width()));
    QFrame* card = makeCard();
    auto* layout = makeLayout<QVBoxLayout>(card, 20, 14);
    layout->addStretch(2);
    layout->addWidget(makeHeading(heading, 1.7), 0, Qt::AlignHCenter);
    layout->addWidget(words, 0, Qt::AlignHCenter);
    layout->addStretch(3);
    return card;
}

QFrame* makeSettingsPanel() {
    auto* panel = new QFrame;
    panel->setObjectName("settings");
    panel->setFixedWidth(panel->fontMetrics().horizontalAdvance("Keep CPUs out of deep sleep") +
                         104);
    return panel;
}

QComboBox* makeComboBox() {
    struct SteadyBox : QComboBox {
        void wheelEvent(QWheelEvent* event) override { event->ignore(); }
    };
    auto* box = new SteadyBox;
    box->setItemDelegate(new QStyledItemDelegate(box)); // the usual one ignores the style sheet
    box->setMaxVisibleItems(24);
    box->setFocusPolicy(Qt::StrongFocus);
    return box;
}

QString capitalised(const std::string& text) {
    const QString all = qs(text);
    return all.left(1).toUpper() + all.mid(1);
}

QString spoken(const char* name) {
    return capitalised(
        QString(name).replace(QRegularExpression("([A-Z])"), " \\1").toLower().toStdString());
}

QString tip(const std::string& text) {
    return "<p>" + qs(text).toHtmlEscaped() + "</p>";
}

} // namespace latlab::app
