// Compiles a learner's program on this computer, for a target.
#pragma once

#include "agent/common/util/facts.h"
#include <vector>

namespace latlab {

struct Diagnostic {
    int line = 0; ///< From 1, or zero if the compiler names no line of the program.
    bool isError = false;
    std::string message{};
};

struct Compiled {
    std::string executable; ///< Empty if there were errors.
    std::vector<Diagnostic> diagnostics;
};

/// The header that every exercise may include as "lab.h".
std::string exerciseHeader();

/// Takes up to half a minute. Throws if there is no compiler for the target, and says what to
/// install.
Compiled compileFor(const Facts& facts, const std::string& source);

} // namespace latlab
