// "latlab-agent run": measures with no lab, for a board that has only a console.
#pragma once

#include <string>
#include <vector>

namespace latlab::agent {

extern const char* const loneRunUsage;

/// The words after "run". Returns an exit status as latlab's, or throws a failure.
int runAlone(const std::vector<std::string>& words);

} // namespace latlab::agent
