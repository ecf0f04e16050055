#include "core/analysis/rebin.h"

#include "agent/common/stats/buckets.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace latlab {
namespace {

/// The bucket around a value, with the scale continued beyond its limit.
Bin bucketAround(double ns) {
    return standardBin(buckets::indexOf(std::llround(std::clamp(ns, -4e18, 4e18))), 0);
}

/// The first of 1, 2, 5, 10, 20 and so on that is at least this large.
double roundStep(double atLeast) {
    const double decade = std::pow(10.0, std::floor(std::log10(std::max(atLeast, 1.0))));
    for (const double factor : {1.0, 2.0, 5.0}) {
        if (decade * factor >= atLeast) {
            return decade * factor;
        }
    }
    return decade * 10;
}

} // namespace

std::int64_t gridOf(const Tally& tally) {
    std::int64_t gridNs = 0;
    bool coarse = false;
    if (tally.unknown != UnknownFields()) {
        for (const Bin& bin : tally.histogram.bins) {
            gridNs = std::gcd(gridNs, std::gcd(bin.lowerNs, bin.upperNs));
            coarse = coarse || bin.upperNs > bucketAround(static_cast<double>(bin.lowerNs)).upperNs;
        }
    }
    return coarse ? gridNs : 1;
}

std::vector<std::int64_t> barEdges(double lowerNs, double upperNs, bool logarithmic, int bars,
                                   std::int64_t gridNs) {
    const auto onGrid = [gridNs](std::int64_t ns) { return ns - (ns % gridNs + gridNs) % gridNs; };
    // The grid does not depend on where the range starts, so dragging does not shift the bars.
    const double lower = logarithmic ? std::log10(std::max(lowerNs, 1.0)) : lowerNs;
    const double upper = logarithmic ? std::log10(std::max(upperNs, 2.0)) : upperNs;
    const double step = logarithmic ? roundStep((upper - lower) / bars * 1000) / 1000
                                    : roundStep((upper - lower) / bars);
    std::vector<std::int64_t> edges;
    const double first = std::floor(lower / step);
    for (int i = 0; i <= bars + 1 && (first + i) * step <= upper; ++i) {
        const double at = (first + i) * step;
        const std::int64_t edge =
            onGrid(bucketAround(logarithmic ? std::pow(10.0, at) : at).lowerNs);
        if (edges.empty() || edge > edges.back()) {
            edges.push_back(edge);
        }
    }
    const double end = (std::floor(upper / step) + 1) * step;
    edges.push_back(onGrid(std::max(bucketAround(logarithmic ? std::pow(10.0, end) : end).lowerNs,
                                    bucketAround(upperNs).upperNs) +
                           gridNs - 1));
    return edges;
}

std::vector<std::uint64_t> barCounts(const Tally& tally, const std::vector<std::int64_t>& edges) {
    std::vector<std::uint64_t> counts(edges.empty() ? 0 : edges.size() - 1);
    const auto add = [&](std::int64_t ns, std::uint64_t count) {
        const auto above = std::ranges::upper_bound(edges, ns);
        if (above != edges.begin() && above != edges.end()) {
            counts[static_cast<std::size_t>(above - edges.begin() - 1)] += count;
        }
    };
    for (const Bin& bin : tally.histogram.bins) {
        add(bin.lowerNs, bin.count);
    }
    if (!tally.unknown.has(UnknownFields::Shape)) {
        add(tally.moments.minNs, tally.histogram.underflow > 0 ? 1 : 0);
        add(tally.moments.maxNs,
            tally.histogram.overflow > 0 && !tally.unknown.has(UnknownFields::Maximum) ? 1 : 0);
    }
    return counts;
}

} // namespace latlab
