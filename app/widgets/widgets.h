// Factory functions for common widgets. Text given to them is never read as markup.
#pragma once

#include "app/widgets/layouts.h"

#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QProgressBar>
#include <QPushButton>

namespace latlab::app {

inline QString qs(const std::string& text) {
    return QString::fromStdString(text);
}

/// The style sheet tells widgets apart by their role.
void setRole(QWidget* widget, const char* role);

/// Returns the widget. Tests and the style sheet use its name, and screen readers the other name.
template <typename Widget>
Widget* named(Widget* widget, const QString& name, const QString& accessibleName = {}) {
    widget->setObjectName(name);
    widget->setAccessibleName(accessibleName);
    return widget;
}

QFont scaledFont(QFont font, double scale);
QFont boldFont(QFont font);

QLabel* makeLabel(const QString& text, const char* role = "");
/// A label that wraps, and whose text can be selected.
QLabel* makeParagraph(const QString& text, const char* role = "");
QLabel* makeHeading(const QString& text, double scale);
/// The name identifies it to tests.
QPushButton* makeButton(const QString& text, const char* name, const char* role = "");
/// The keys click the button while it is shown and enabled, and so does their entry in a menu.
void bindKey(QAbstractButton* button, const QKeySequence& keys);
/// A link that shows and hides a widget, which starts hidden and has it as the property "fold".
QPushButton* makeFold(const QString& text, const char* name, QWidget* folded);
/// A label of one line, which is cut off where there is no room for it.
QLabel* makeElided(const char* name, const char* role = "");
QFrame* makeCard();
/// A card that fills a page while it has nothing to show.
QFrame* makeInvitation(const QString& heading, const QString& text);
/// The column at the left of a page.
QFrame* makeSettingsPanel();
/// The box ignores the mouse wheel, so that scrolling the page changes no setting.
QComboBox* makeComboBox();
QLineEdit* makeLine(const char* name, const QString& placeholder);
/// A bar without text.
QProgressBar* makeProgressBar(int maximum);

QString capitalised(const std::string& text);

/// For a screen reader: "comparedStatistics" becomes "Compared statistics".
QString spoken(const char* name);

/// Plain text as a tooltip that wraps.
QString tip(const std::string& text);

} // namespace latlab::app
