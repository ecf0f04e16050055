#include "agent/common/stats/raw_samples.h"

#include <stdexcept>

namespace latlab {
namespace {

/// A periodic test's samples begin on a grid, so their times take no bytes. All sums wrap around.
struct Prediction {
    std::uint64_t ns = 0;
    std::uint64_t begin = 0;
    std::uint64_t step = 0;
};

/// Maps 0, -1, 1, -2 and so on to 0, 1, 2, 3.
std::uint64_t folded(std::uint64_t value) {
    return (value << 1U) ^ (0 - (value >> 63U));
}

std::uint64_t unfolded(std::uint64_t value) {
    return (value >> 1U) ^ (0 - (value & 1U));
}

void putNumber(std::string& bytes, std::uint64_t value) {
    for (; value > 127; value >>= 7U) {
        bytes += static_cast<char>(value | 128U);
    }
    bytes += static_cast<char>(value);
}

unsigned takeByte(std::string_view& bytes) {
    if (bytes.empty()) {
        throw std::invalid_argument("raw samples end inside a sample");
    }
    const auto byte = static_cast<unsigned char>(bytes.front());
    bytes.remove_prefix(1);
    return byte;
}

std::uint64_t takeNumber(std::string_view& bytes) {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        const std::uint64_t byte = takeByte(bytes);
        value |= (byte & 127U) << shift;
        if (byte < 128) {
            return value;
        }
    }
    throw std::invalid_argument("a raw sample has too many bytes");
}

} // namespace

std::string packedSamples(std::span<const RawSample> samples) {
    std::string bytes;
    Prediction last;
    for (const RawSample& sample : samples) {
        const auto ns = static_cast<std::uint64_t>(sample.ns);
        const std::uint64_t begin = static_cast<std::uint64_t>(sample.atNs) - ns;
        const std::uint64_t drift = begin - last.begin - last.step;
        const std::uint64_t change = folded(ns - last.ns);
        // The first byte has six bits of the change, and a bit that says whether a drift follows.
        bytes +=
            static_cast<char>((change & 63U) | (drift != 0 ? 64U : 0U) | (change > 63 ? 128U : 0U));
        if (change > 63) {
            putNumber(bytes, change >> 6U);
        }
        if (drift != 0) {
            putNumber(bytes, folded(drift));
        }
        last = {ns, begin, begin - last.begin};
    }
    return bytes;
}

RawSamples unpackedSamples(std::string_view bytes) {
    RawSamples samples;
    Prediction last;
    while (!bytes.empty()) {
        const unsigned first = takeByte(bytes);
        const std::uint64_t change = (first & 63U) | (first > 127 ? takeNumber(bytes) << 6U : 0);
        last.ns += unfolded(change);
        last.step += (first & 64U) != 0 ? unfolded(takeNumber(bytes)) : 0;
        last.begin += last.step;
        samples.push_back(
            {static_cast<std::int64_t>(last.begin + last.ns), static_cast<std::int64_t>(last.ns)});
    }
    return samples;
}

} // namespace latlab
