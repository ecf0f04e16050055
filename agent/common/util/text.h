// Small text helpers, and the filter that all untrusted text passes through.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace latlab {

/// One line of valid UTF-8 with no control characters, cut with "…" after about maxBytes.
/// Safe to print on a terminal.
std::string printable(std::string_view text, std::size_t maxBytes = 2000);

/// The start of untrusted text in quotation marks, for a message.
std::string inQuotes(std::string_view text);

/// Text as one word for a POSIX shell, in quotes only if it needs them.
std::string shellWord(const std::string& text);

std::string_view trimmed(std::string_view text);
std::vector<std::string> split(std::string_view text, char separator);
/// The comma-separated items, trimmed. Empty items are left out.
std::vector<std::string> itemsOf(std::string_view list);
std::string join(const std::vector<std::string>& parts, std::string_view separator);
bool contains(std::string_view text, std::string_view part);

/// The whole text as a decimal integer, or nothing.
std::optional<std::int64_t> parseInteger(std::string_view text);

/// The system's message for an errno value.
std::string errorText(int number);

/// "was killed by signal 9 (Killed)", or the like, for a status from waitpid.
std::string describeExit(int status);

} // namespace latlab
