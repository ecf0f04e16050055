#include "agent/common/wire/run_file.h"

#include "agent/common/util/text.h"
#include "agent/common/wire/json.h"

namespace latlab {
namespace {

constexpr std::string_view messageMark = "LATLAB:";
constexpr std::size_t checksumDigits = 8;

/// The 32-bit FNV-1a hash, in hexadecimal.
std::string checksumOf(std::string_view text) {
    std::uint32_t hash = 2166136261U;
    for (const char letter : text) {
        hash = (hash ^ static_cast<unsigned char>(letter)) * 16777619U;
    }
    std::string digits(checksumDigits, '0');
    for (auto digit = digits.rbegin(); digit != digits.rend(); ++digit, hash >>= 4U) {
        *digit = "0123456789abcdef"[hash & 15U];
    }
    return digits;
}

} // namespace

std::string runFileOf(const std::vector<std::string>& messages) {
    const auto isPlain = [](char letter) { return letter >= ' ' && letter <= '~'; };
    std::string text = std::string(runFileStart) + std::to_string(runFileVersion) + '\n';
    for (const std::string& message : messages) {
        const std::string ascii = std::ranges::all_of(message, isPlain)
                                      ? message
                                      : Json::parse(message).dump(-1, ' ', true);
        text.append(messageMark).append(checksumOf(ascii)).append(ascii).push_back('\n');
    }
    return text.append(runFileEnd).append(std::to_string(messages.size())) + '\n';
}

std::optional<RunFileLine> runFileLine(std::string_view line) {
    const std::size_t mark = line.find(messageMark); // a logger may have put the time before it
    if (mark == std::string_view::npos) {
        return std::nullopt;
    }
    line = trimmed(line.substr(mark + messageMark.size()));
    const std::string_view message = line.substr(std::min(line.size(), checksumDigits));
    return RunFileLine{message, line.starts_with(checksumOf(message))};
}

} // namespace latlab
