// Seeded samples, and runs made of them.
#pragma once

#include "core/model/run.h"

#include <random>

namespace latlab::test {

using Random = std::mt19937_64;

/// Spread evenly over the orders of magnitude between the limits.
std::vector<std::int64_t> randomSamples(Random& random, std::size_t count, double minNs,
                                        double maxNs);
/// Those in the buckets that begin in this range.
std::uint64_t samplesBetween(const Tally& tally, Nanoseconds from, Nanoseconds to);
Tally tallyOf(const std::vector<std::int64_t>& samples);

/// A timer run that has just begun.
Run emptyRun(std::size_t seriesCount);

/// Consecutive updates with cursors, each `stepNs` long, and now and then an event.
std::vector<Update> randomUpdates(Random& random, std::size_t count, std::size_t seriesCount,
                                  std::int64_t stepNs = 100'000'000);

} // namespace latlab::test
