#include "agent/common/util/checksum.h"

namespace latlab {

std::string inHexadecimal(std::uint32_t number, std::size_t count) {
    std::string digits(count, '0');
    for (; count > 0; number >>= 4U) {
        digits[--count] = "0123456789abcdef"[number & 15U];
    }
    return digits;
}

std::string checksumOf(std::string_view text) {
    std::uint32_t hash = 2166136261U;
    for (const char letter : text) {
        hash = (hash ^ static_cast<unsigned char>(letter)) * 16777619U;
    }
    return inHexadecimal(hash, checksumDigits);
}

} // namespace latlab
