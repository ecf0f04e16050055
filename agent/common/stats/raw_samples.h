// Single samples with their times, packed into a few bytes each. docs/storage.md has the format.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace latlab {

struct RawSample {
    std::int64_t atNs = 0; ///< When it ended, from the start of the run.
    std::int64_t ns = 0;

    bool operator==(const RawSample&) const = default;
};
using RawSamples = std::vector<RawSample>;

std::string packedSamples(std::span<const RawSample> samples);
/// Throws std::invalid_argument for bytes that end inside a sample.
RawSamples unpackedSamples(std::string_view bytes);

} // namespace latlab
