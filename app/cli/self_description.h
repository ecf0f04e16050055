// The man page and shell completions, generated from the parser so that they stay up to date.
#pragma once

#include <string>
#include <vector>

namespace CLI { // NOLINT(readability-identifier-naming): CLI11's
class App;
}

namespace latlab::cli {

/// In roff.
std::string manPage(const CLI::App& app);

/// Completes the last word after "latlab". The result is empty for a file name or free text.
std::vector<std::string> completions(const CLI::App& app, const std::vector<std::string>& words);

} // namespace latlab::cli
