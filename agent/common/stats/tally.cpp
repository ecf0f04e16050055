#include "agent/common/stats/tally.h"

#include <algorithm>

namespace latlab {

Bin standardBin(int index, std::uint64_t count) {
    return {buckets::lowerEdge(index), buckets::lowerEdge(index + 1), count};
}

void Histogram::add(std::int64_t ns) {
    if (ns < -buckets::limitNs) {
        ++underflow;
        return;
    }
    if (ns >= buckets::limitNs) {
        ++overflow;
        return;
    }
    const auto place = std::partition_point(bins.begin(), bins.end(),
                                            [ns](const Bin& bin) { return bin.upperNs <= ns; });
    if (place != bins.end() && place->lowerNs <= ns) {
        ++place->count;
    } else {
        bins.insert(place, standardBin(buckets::indexOf(ns), 1));
    }
}

void Histogram::merge(const Histogram& other) {
    underflow += other.underflow;
    overflow += other.overflow;
    std::vector<Bin> merged;
    merged.reserve(bins.size() + other.bins.size());
    auto mine = bins.cbegin();
    for (Bin bin : other.bins) {
        for (; mine != bins.cend() && mine->lowerNs < bin.lowerNs; ++mine) {
            merged.push_back(*mine);
        }
        if (mine != bins.cend() && mine->lowerNs == bin.lowerNs) {
            bin.count += (mine++)->count;
        }
        merged.push_back(bin);
    }
    merged.insert(merged.end(), mine, bins.cend());
    bins = std::move(merged);
}

std::uint64_t Histogram::count() const {
    std::uint64_t total = underflow + overflow;
    for (const Bin& bin : bins) {
        total += bin.count;
    }
    return total;
}

void Moments::merge(const Moments& other) {
    samples += other.samples;
    missedPeriods += other.missedPeriods;
    minNs = std::min(minNs, other.minNs);
    if (other.maxNs > maxNs) {
        maxNs = other.maxNs;
        maxAtNs = other.maxAtNs;
    }
    sum += other.sum;
    sumOfSquares += other.sumOfSquares;
}

void UnknownFields::merge(const UnknownFields& other) {
    flags |= other.flags;
    stepNs = std::max(stepNs, other.stepNs);
    scaleEndNs = std::min(scaleEndNs, other.scaleEndNs);
}

void Tally::add(std::int64_t ns, std::int64_t atNs) {
    moments.add(ns, atNs);
    histogram.add(ns);
}

void Tally::merge(const Tally& other) {
    moments.merge(other.moments);
    histogram.merge(other.histogram);
    unknown.merge(other.unknown);
}

} // namespace latlab
