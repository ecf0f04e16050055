// A spike as it travels and is stored. docs/storage.md has the format.
#pragma once

#include "agent/protocol/json.h"

namespace latlab {

Json toJson(const Spike& spike);
/// Throws std::exception for one that is not sound.
Spike spikeFrom(const Json& json);

} // namespace latlab
