// Compares runs. The first is the baseline, and each run has a label: a letter, or a name.
#pragma once

#include "core/analysis/differences.h"
#include "core/analysis/statistics.h"

namespace latlab {

inline constexpr std::size_t maxCompared = 16;
/// Throws if there are too many runs to compare.
void requireComparableCount(std::size_t count);

/// "A", "B" and so on.
std::string letterOf(std::size_t position);
/// The name that the user gave the run in this comparison, or else its letter.
std::string labelOf(std::span<const Run> runs, std::size_t position);

/// The position of a series by its name, as typed, or by the number of its CPU. The position after
/// the last stands for "All". Throws a failure that lists the names.
std::size_t seriesNamed(const Run& run, const std::string& typed);
/// "All", and the names of the series that all of the runs have.
std::vector<std::string> sharedSeriesNames(std::span<const Run> runs);
/// Sets each run's label and series. A list may be empty, and one series stands for all runs.
void prepareComparison(std::span<Run> runs, const std::vector<std::string>& labels,
                       const std::vector<std::string>& series);
bool hasChosenSeries(std::span<const Run> runs);

/// The total of a program is that of its slowest thread. So for programs, the thread that came
/// closest to its deadline in any run is compared, if all runs have it. Otherwise this is empty.
std::string comparedThread(std::span<const Run> runs);
/// The chosen series, or that thread, or else the run's total.
Series comparedSeries(std::span<const Run> runs, std::size_t position);
Tally comparedTally(std::span<const Run> runs, std::size_t position);

/// A number of samples among a number of them.
struct Exceeding {
    CountAbove above;
    std::uint64_t samples = 0;

    [[nodiscard]] double fraction() const {
        return samples > 0 ? static_cast<double>(above.count) / static_cast<double>(samples) : 0;
    }
};
/// The position after the last stands for what the verdict is about. Absent without a deadline.
std::optional<Exceeding> missesOfSeries(const Run& run, std::size_t position);
std::optional<Exceeding> comparedMisses(std::span<const Run> runs, std::size_t position);
Exceeding comparedAbove(std::span<const Run> runs, std::size_t position, Nanoseconds threshold);

/// One run with a series for each of these, so that a run's plots can draw them together.
Run overlayOf(std::span<const Run> runs);

} // namespace latlab
