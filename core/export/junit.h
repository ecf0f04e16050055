// Results as the JUnit XML that CI systems show.
#pragma once

#include "core/model/run.h"

#include <span>

namespace latlab {

struct JunitCase {
    std::string className;
    std::string name;
    std::int64_t lengthNs = 0;
    std::string outcome{}; ///< "failure", "error" or "skipped", or empty if it passed.
    std::string message{};
    std::string output{};
};

struct JunitSuite {
    std::string name;
    std::string host;
    std::string startedAt{}; ///< Empty if it is not known.
    Facts properties{};
    std::vector<JunitCase> cases{};
};

std::string junitXml(const std::string& name, std::span<const JunitSuite> suites);
/// A test suite for each run, whose one case is its deadline.
std::string junitOf(std::span<const Run> runs);

} // namespace latlab
