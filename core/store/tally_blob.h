// A tally as it is stored: one CBOR array of integers, which docs/storage.md lists.
#pragma once

#include "agent/protocol/tally.h"

#include <string>

namespace latlab {

std::string packedTally(const Tally& tally);

/// Throws std::exception if the bytes are not a sound tally.
Tally unpackedTally(std::string_view bytes);

} // namespace latlab
