// What differed between runs: in the system, its tuning, the settings and the loads.
#pragma once

#include "core/model/run.h"

#include <span>

namespace latlab {

struct Difference {
    /// "kernel", "command line", "tuning", "checklist", "settings", "loads" or "target".
    std::string topic;
    std::string name;
    /// One for each run; absent if the run did not record it.
    std::vector<std::optional<std::string>> values;
};

/// In the order of the topics above. A difference needs at least two known values.
std::vector<Difference> differencesOf(std::span<const Run> runs);

} // namespace latlab
