// The versions that a bug report needs.
#pragma once

#include <string>

namespace latlab {

/// The versions of the lab, its libraries and this computer's system, in one line.
std::string versionsText();

} // namespace latlab
