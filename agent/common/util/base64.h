// Bytes as text, for messages and files that are JSON. The agent has no library for this.
#pragma once

#include <string>

namespace latlab {

std::string base64Of(std::string_view bytes);
/// Throws std::invalid_argument for a character that base64 does not have.
std::string bytesOfBase64(std::string_view text);

} // namespace latlab
