#include "agent/common/wire/run_file.h"

#include "agent/common/util/checksum.h"
#include "agent/common/util/text.h"
#include "agent/common/wire/json.h"

namespace latlab {
namespace {

constexpr std::string_view messageMark = "LATLAB:";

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
