// The files under resources/ that are built into core.
#pragma once

#include <string>

namespace latlab {

/// A file from resources/core.qrc.
std::string resourceText(const std::string& name);

/// The path under which Qt finds a resource file or folder.
std::string resourcePath(const std::string& name);

} // namespace latlab
