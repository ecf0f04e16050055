// Writes a file without risk to the one that it replaces.
#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace latlab {

/// Takes the next bytes of a file, or throws.
using ByteSink = std::function<void(std::string_view)>;

/// Replaces a file only once the new one is whole.
void saveFile(const std::string& path, std::string_view bytes);
/// The same for a file that is too large for memory.
void saveInParts(const std::string& path, const std::function<void(const ByteSink&)>& write);

} // namespace latlab
