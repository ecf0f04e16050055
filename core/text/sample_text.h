// Raw samples in words.
#pragma once

#include "core/model/run.h"

namespace latlab {

/// How much room the plan's raw samples will take. Empty if it keeps none.
std::string sampleForecast(const RunPlan& plan, const Facts& facts, bool detached);

/// How many the run has, and how many it lacks. Empty if it was to keep none.
std::string keptSamplesText(const Run& run);

} // namespace latlab
