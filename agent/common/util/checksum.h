// Detects damage to a line of text.
#pragma once

#include <cstdint>
#include <string>

namespace latlab {

inline constexpr std::size_t checksumDigits = 8;

/// The lowest digits of the number, in hexadecimal.
std::string inHexadecimal(std::uint32_t number, std::size_t count);
/// The 32-bit FNV-1a hash, in hexadecimal.
std::string checksumOf(std::string_view text);

} // namespace latlab
