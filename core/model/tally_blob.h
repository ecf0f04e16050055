// A tally as it is stored: one CBOR array of integers, which docs/storage.md lists.
#pragma once

#include "agent/common/stats/tally.h"

#include <string>

namespace latlab {

std::string packedTally(const Tally& tally);

/// Throws std::exception if the bytes are not a valid tally.
Tally unpackedTally(std::string_view bytes);

} // namespace latlab
