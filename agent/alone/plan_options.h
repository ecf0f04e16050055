// The options that the agent's own commands share with "latlab run".
#pragma once

#include "agent/protocol/parameters.h"

namespace latlab::agent {

struct PlanOptions {
    std::string test = "timer";
    TypedSettings typed;
    std::string output;
    std::vector<std::pair<std::string, std::string>> others; ///< With their values, in order.
};

/// The words after a command, which takes the options in `own` too. Throws a usage failure.
PlanOptions readPlanOptions(const std::string& command, const std::vector<std::string>& words,
                            const std::vector<std::string>& own);

} // namespace latlab::agent
