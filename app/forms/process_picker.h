// A dialog in which the user picks one of the target's processes.
#pragma once

#include "core/session/connection.h"
#include <QWidget>

namespace latlab::app {

/// Asks the target for its processes. `picked` gets the name, or the id if the name is not unique.
void pickProcess(QWidget* parent, Connection& connection,
                 std::function<void(const std::string&)> picked);

} // namespace latlab::app
