// The options that the agent's own commands share with "latlab run".
#pragma once

#include "agent/common/catalog/catalog.h"

namespace latlab::agent {

struct PlanOptions {
    std::string test = defaultTest().name;
    TypedSettings typed;
    std::string output;
    std::vector<std::pair<std::string, std::string>> others; ///< With their values, in order.
};

/// Parses a command's arguments, which may include the options in `own`. Throws a usage failure.
PlanOptions readPlanOptions(const std::string& command, const std::vector<std::string>& words,
                            const std::vector<std::string>& own);

} // namespace latlab::agent
