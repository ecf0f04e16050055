// The man page and the shells' completions, made from the parser so that they cannot fall behind
// it.
#pragma once

#include <string>
#include <vector>

namespace CLI { // NOLINT(readability-identifier-naming): CLI11's
class App;
}

namespace latlab::cli {

/// In roff.
std::string manPage(const CLI::App& app);

/// What the last of the words after "latlab" could become. None if it may be a file or anything.
std::vector<std::string> completions(const CLI::App& app, const std::vector<std::string>& words);

} // namespace latlab::cli
