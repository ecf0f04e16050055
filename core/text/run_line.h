// The "latlab run" command that does what a request asks.
#pragma once

#include "core/model/run_request.h"

namespace latlab {

/// Adds " --option value" to a command, with quotes where a shell needs them.
void addOption(std::string& line, const std::string& option, const std::string& value);

/// It names only what differs from the defaults, and is safe to paste into a POSIX shell.
std::string runLine(const RunRequest& request, const std::string& target, bool asRoot = false);

} // namespace latlab
