// Desktop notifications, by the freedesktop.org service that all Linux desktops have.
#pragma once

#include "core/model/run.h"

namespace latlab::app {

/// Returns at once, and does nothing where there is no such service.
void notifyOfMiss(const Run& run);

} // namespace latlab::app
