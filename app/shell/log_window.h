// Shows the log, and saves it for a bug report.
#pragma once

#include <QWidget>

namespace latlab::app {

void showLog(QWidget* parent);

} // namespace latlab::app
