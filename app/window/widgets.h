// Small makers for the widgets that every page uses. Text given to them is never read as markup.
#pragma once

#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QPushButton>

namespace latlab::app {

inline QString qs(const std::string& text) {
    return QString::fromStdString(text);
}

/// The style sheet tells widgets apart by their role.
void setRole(QWidget* widget, const char* role);

QLabel* makeLabel(const QString& text, const char* role = "");
/// A label that wraps, and whose text can be selected.
QLabel* makeParagraph(const QString& text, const char* role = "");
QLabel* makeHeading(const QString& text, double scale);
/// The name identifies it to tests.
QPushButton* makeButton(const QString& text, const char* name, const char* role = "");
/// The keys click the button while it is shown and enabled, and so does their entry in a menu.
void bindKey(QAbstractButton* button, const QKeySequence& keys);
/// A link that shows and hides a widget, which starts hidden.
QPushButton* makeFold(const QString& text, const char* name, QWidget* folded);
QFrame* makeCard();
/// A card that fills a page while it has nothing to show.
QFrame* makeInvitation(const QString& heading, const QString& text);
/// The column at the left of a page.
QFrame* makeSettingsPanel();
/// It leaves the wheel to the page, so that scrolling past it changes no setting.
QComboBox* makeComboBox();

QString capitalised(const std::string& text);

/// For a screen reader: "comparedFigures" becomes "Compared figures".
QString spoken(const char* name);

/// Plain text as a tooltip that wraps.
QString tip(const std::string& text);

template <typename Layout> Layout* makeLayout(QWidget* parent, int margin, int spacing) {
    auto* layout = new Layout(parent);
    layout->setContentsMargins(margin, margin, margin, margin);
    layout->setSpacing(spacing);
    return layout;
}

} // namespace latlab::app
