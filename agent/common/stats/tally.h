// What is stored for a set of samples: a sparse histogram and exact statistics.
#pragma once

#include "agent/common/stats/buckets.h"
#include "agent/common/stats/wide.h"

#include <cstdint>
#include <vector>

namespace latlab {

/// The samples in [lowerNs, upperNs).
struct Bin {
    std::int64_t lowerNs = 0;
    std::int64_t upperNs = 0;
    std::uint64_t count = 0;

    bool operator==(const Bin&) const = default;
};

/// The bin of the measuring scale with this index.
Bin standardBin(int index, std::uint64_t count);

struct Histogram {
    std::vector<Bin> bins; ///< In ascending order, without empty bins.
    std::uint64_t underflow = 0;
    std::uint64_t overflow = 0;

    void add(std::int64_t ns);
    /// Both histograms must be on one scale.
    void merge(const Histogram& other);
    [[nodiscard]] std::uint64_t count() const;

    bool operator==(const Histogram&) const = default;
};

/// The statistics that do not depend on buckets. Minimum and maximum are invalid without samples.
struct Moments {
    std::uint64_t samples = 0;
    std::uint64_t missedPeriods = 0;
    std::int64_t minNs = INT64_MAX;
    std::int64_t maxNs = INT64_MIN;
    std::int64_t maxAtNs = 0; ///< When the maximum happened, from the start of the run.
    Wide sum;
    Wide sumOfSquares;

    /// Inline, because the measuring thread calls it on every cycle.
    [[gnu::always_inline]] void add(std::int64_t ns, std::int64_t atNs) {
        ++samples;
        if (ns < minNs) {
            minNs = ns;
        }
        if (ns > maxNs) {
            maxNs = ns;
            maxAtNs = atNs;
        }
        sum += Wide::of(ns);
        sumOfSquares += Wide::square(ns);
    }

    void merge(const Moments& other);

    bool operator==(const Moments&) const = default;
};

/// Flags for fields that another tool's file does not give. The lab's own tallies have none set.
struct UnknownFields {
    enum Flag : unsigned {
        Maximum = 1,   ///< The maximum is only a lower bound.
        Overflows = 2, ///< Samples beyond the scale may be missing from the count.
        Minimum = 4,
        Mean = 8,
        Deviation = 16,
        MissedPeriods = 32,
        Shape = 64 ///< There are no bins, and all samples count as "overflow".
    };

    unsigned flags = 0;
    std::int64_t stepNs = 1;                    ///< The samples are multiples of this.
    std::int64_t scaleEndNs = buckets::limitNs; ///< Where the overflows begin.

    [[nodiscard]] bool has(unsigned any) const { return (flags & any) != 0; }
    void merge(const UnknownFields& other);

    bool operator==(const UnknownFields&) const = default;
};

struct Tally {
    Moments moments;
    Histogram histogram;
    UnknownFields unknown{};

    void add(std::int64_t ns, std::int64_t atNs);
    void merge(const Tally& other);

    bool operator==(const Tally&) const = default;
};

} // namespace latlab
