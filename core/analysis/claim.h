// The evidence behind a verdict, and the limits of what it proves.
#pragma once

#include "core/model/run.h"

namespace latlab {

struct Claim {
    std::string evidence; ///< "No miss in 3.0 million periods over 50 min, under the disk load."
    std::string supports;
    std::string doesNotSupport;
};

/// All fields are empty for a run without samples, unless having none is itself a result.
Claim claimOf(const Run& run);

/// "under the memory and disk loads", "with no load from the lab" or "under unknown load".
std::string loadsPhrase(const Run& run);

/// Whether a load was on for nearly all of the run, by the load's name.
std::map<std::string, bool> loadsThroughout(const Run& run);

} // namespace latlab
