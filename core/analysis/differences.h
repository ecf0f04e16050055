// What differed between runs: in the system, its tuning, the settings and the loads.
#pragma once

#include "core/lab/run.h"

#include <span>

namespace latlab {

struct Difference {
    /// "kernel", "command line", "tuning", "checklist", "settings", "loads" or "target".
    std::string topic;
    std::string name;
    /// For each run; absent where it is not on record.
    std::vector<std::optional<std::string>> values;
};

/// In the order of the topics above. It takes two known values to make a difference.
std::vector<Difference> differencesOf(std::span<const Run> runs);

} // namespace latlab
