// The file of "latlab-agent run". It is made to be printed on a console and read from a terminal's
// log: it is ASCII, and each line has a checksum. docs/storage.md has the format.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace latlab {

inline constexpr int runFileVersion = 1;
/// These are followed by the version, and by the number of messages.
inline constexpr std::string_view runFileStart = "LATLAB-RUN ";
inline constexpr std::string_view runFileEnd = "LATLAB-END ";

/// The messages are encoded as on the wire.
std::string runFileOf(const std::vector<std::string>& messages);

struct RunFileLine {
    std::string_view message;
    bool isSound = false;
};
/// Nothing for a line that is not one of the file's, such as a prompt or a kernel's message.
std::optional<RunFileLine> runFileLine(std::string_view line);

} // namespace latlab
