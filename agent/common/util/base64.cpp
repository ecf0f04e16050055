#include "agent/common/util/base64.h"

#include <stdexcept>

namespace latlab {
namespace {

constexpr std::string_view base64Digits =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

} // namespace

std::string base64Of(std::string_view bytes) {
    std::string text;
    unsigned bits = 0;
    unsigned held = 0;
    for (const char byte : bytes) {
        bits = bits << 8U | static_cast<unsigned char>(byte);
        for (held += 8; held >= 6;) {
            text += base64Digits[bits >> (held -= 6) & 63U];
        }
    }
    if (held > 0) {
        text += base64Digits[bits << (6 - held) & 63U];
    }
    return text.append((4 - text.size() % 4) % 4, '=');
}

std::string bytesOfBase64(std::string_view text) {
    std::string bytes;
    std::size_t bits = 0;
    unsigned held = 0;
    for (const char digit : text.substr(0, text.find('='))) {
        const std::size_t value = base64Digits.find(digit);
        if (value == std::string_view::npos) {
            throw std::invalid_argument("a value is not base64");
        }
        bits = bits << 6U | value;
        if (held += 6; held >= 8) {
            bytes += static_cast<char>(bits >> (held -= 8));
        }
    }
    return bytes;
}

} // namespace latlab
