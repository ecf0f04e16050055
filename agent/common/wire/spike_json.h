// The JSON form of a spike, as it is sent and stored. docs/storage.md has the format.
#pragma once

#include "agent/common/wire/json.h"

namespace latlab {

Json toJson(const Spike& spike);
/// Throws std::exception for an invalid spike.
Spike spikeFrom(const Json& json);

} // namespace latlab
