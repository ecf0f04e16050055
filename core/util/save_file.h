// Writes a file without risk to the one that it replaces.
#pragma once

#include <string>
#include <string_view>

namespace latlab {

/// Replaces a file only once the new one is whole.
void saveFile(const std::string& path, std::string_view bytes);

} // namespace latlab
