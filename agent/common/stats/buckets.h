// The scale on which latencies are counted: three significant decimal digits.
//
// A bucket is 1 ns wide below 1 µs, 10 ns wide below 10 µs, and so on up to 100 s. None is wider
// than 1% of its values, and every whole microsecond up to 1 ms is an edge, as in cyclictest.
#pragma once

#include <cstdint>

namespace latlab::buckets {

inline constexpr std::int64_t limitNs = 100'000'000'000;
inline constexpr int count = 8200; ///< Buckets in [0, limitNs).

/// The bucket of a value in [-limitNs, limitNs). Negative buckets mirror the positive ones.
constexpr int indexOf(std::int64_t ns) {
    auto digits = static_cast<std::uint64_t>(ns < 0 ? ~ns : ns);
    int index = 0;
    if (digits >= 100'000) { // the usual decades take one division each
        digits /= 1000;
        index = 2700;
        while (digits >= 1000) {
            digits /= 10;
            index += 900;
        }
    } else if (digits >= 10'000) {
        digits = static_cast<std::uint32_t>(digits) / 100;
        index = 1800;
    } else if (digits >= 1000) {
        digits = static_cast<std::uint32_t>(digits) / 10;
        index = 900;
    }
    index += static_cast<int>(digits);
    return ns < 0 ? -1 - index : index;
}

/// The smallest value in a bucket, for an index in [-count, count].
constexpr std::int64_t lowerEdge(int index) {
    int digits = index < 0 ? -index : index;
    std::int64_t scale = index < 0 ? -1 : 1;
    while (digits >= 1000) {
        digits -= 900;
        scale *= 10;
    }
    return digits * scale;
}

static_assert(lowerEdge(count) == limitNs && indexOf(limitNs - 1) == count - 1);

} // namespace latlab::buckets
