// The README and the pages of docs/, which are built into the program, in a window of their own.
#pragma once

#include <QWidget>

namespace latlab::app {

/// The page is named as a link in the README would, such as "docs/runs.md#comparing".
void showManual(QWidget* parent, const QString& page);

} // namespace latlab::app
