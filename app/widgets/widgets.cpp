#include "app/widgets/widgets.h"

#include <QPainter>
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

QFont scaledFont(QFont font, double scale) {
    font.setPointSizeF(QFontInfo(font).pointSizeF() * scale);
    return font;
}

QFont boldFont(QFont font) {
    font.setBold(true);
    return font;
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
    label->setFont(boldFont(scaledFont(label->font(), scale)));
    return label;
}

QPushButton* makeButton(const QString& text, const char* name, const char* role) {
    auto* button = named(new QPushButton(text), name);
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
    folded->setProperty("fold", QVariant::fromValue(button));
    QObject::connect(button, &QPushButton::toggled, folded, [=](bool open) {
        button->setText((open ? "▾ " : "▸ ") + text);
        folded->setVisible(open);
    });
    return button;
}

QLabel* makeElided(const char* name, const char* role) {
    struct ElidedLabel : QLabel {
        void paintEvent(QPaintEvent* /*event*/) override {
            QPainter(this).drawText(rect(), static_cast<int>(alignment()),
                                    fontMetrics().elidedText(text(), Qt::ElideRight, width()));
        }
    };
    auto* label = named(new ElidedLabel, name);
    label->setTextFormat(Qt::PlainText);
    label->setProperty("role", role);
    label->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    return label;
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
    return makeCard(20, 14,
                    {Stretch{2},
                     {makeHeading(heading, 1.7), 0, Qt::AlignHCenter},
                     {words, 0, Qt::AlignHCenter},
                     Stretch{3}});
}

QFrame* makeSettingsPanel() {
    auto* panel = named(new QFrame, "settings");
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

QLineEdit* makeLine(const char* name, const QString& placeholder) {
    auto* line = named(new QLineEdit, name);
    line->setPlaceholderText(placeholder);
    return line;
}

QProgressBar* makeProgressBar(int maximum) {
    auto* bar = new QProgressBar;
    bar->setTextVisible(false);
    bar->setRange(0, maximum);
    return bar;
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
