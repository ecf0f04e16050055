// Findings as JSON, for the command line and for the store.
#pragma once

#include "agent/common/wire/tuning_json.h"
#include "core/model/finding.h"

namespace latlab {

Json toJson(const Finding& finding);
/// Throws std::exception for anything that toJson would not write.
Finding findingFrom(const Json& json);

} // namespace latlab
