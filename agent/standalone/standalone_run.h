// "latlab-agent run": measures with no lab, for a board that has only a console.
#pragma once

#include <string>
#include <vector>

namespace latlab::agent {

extern const char* const standaloneRunUsage;

/// Takes the arguments after "run". Returns the same exit statuses as latlab, or throws a failure.
int runStandalone(const std::vector<std::string>& words);

} // namespace latlab::agent
