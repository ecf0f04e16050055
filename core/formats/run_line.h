// The "latlab run" command that does what a request asks.
#pragma once

#include "core/lab/run_request.h"

namespace latlab {

/// It names only what differs from the defaults, and is safe to paste into a POSIX shell.
std::string runLine(const RunRequest& request, const std::string& target, bool asRoot = false);

} // namespace latlab
