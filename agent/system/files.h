// The small text files of /proc and /sys. If $LATLAB_SYSTEM_ROOT is set, every path here is under
// that folder, so that a fake system can be checked and tuned. /proc/self stays the real one.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace latlab::agent {

bool isFakeSystem();
std::string systemPath(const std::string& path);

/// A file without the white space around it. If there is no text, errno says why.
std::optional<std::string> readText(const std::string& path, std::size_t maxBytes = 64U << 10U);
std::optional<std::string> readBytes(const std::string& path, std::size_t maxBytes);
/// A file that cannot be read counts as empty in these three.
std::vector<std::string> readLines(const std::string& path, std::size_t maxBytes = 64U << 10U);
std::optional<std::int64_t> readInteger(const std::string& path);
std::optional<std::string> readField(const std::string& path, std::string_view name);

/// Never creates the file. Returns zero or an errno value.
int writeText(const std::string& path, const std::string& text);

/// For the tracing files whose other lines a truncation would remove.
int appendText(const std::string& path, const std::string& text);

bool exists(const std::string& path);

/// The names in a folder, in no order.
std::vector<std::string> namesIn(const std::string& folder);
/// Those of the names that are numbers, such as the processes in /proc.
std::vector<int> idsIn(const std::string& folder);

/// The paths that match a shell pattern. The last part need not exist if it has no wildcard.
std::vector<std::string> pathsMatching(const std::string& pattern);

} // namespace latlab::agent
