// What a file says about a run, and how that becomes a run without claiming more than the file.
#pragma once

#include "core/model/run.h"

namespace latlab {

/// Times are in nanoseconds. What the file does not tell is absent.
struct SeriesDraft {
    SeriesInfo info{{}, {}, "latency", std::nullopt, {}};
    std::size_t line = 0; ///< For messages.

    bool hasHistogram = true;
    std::vector<Bin> bins{}; ///< In any order; empty ones are allowed.
    std::int64_t stepNs = 1;
    std::uint64_t underflow = 0;
    std::optional<std::uint64_t> overflow{};
    std::optional<std::int64_t> scaleEndNs{}; ///< If it lies beyond the last bin.

    /// Overflows included. The bins are checked against it.
    std::optional<std::uint64_t> samples{};
    std::optional<std::uint64_t> missedPeriods{};
    std::optional<std::int64_t> minNs{};
    std::optional<std::int64_t> maxNs{};
    std::optional<double> meanNs{};
    std::optional<double> deviationNs{};
    bool maxIsLowerBound = false;
    /// The tool computes its bins and its extremes differently, so the two may disagree.
    bool extremesPrevail = false;

    [[nodiscard]] std::uint64_t binned() const;
    /// The samples that the file states, or else those in the bins and beyond them.
    [[nodiscard]] std::uint64_t count() const;
    /// For a tool whose last bin counts all samples that are too large.
    void takeLastBinAsOverflow();
};

/// Throws std::invalid_argument, with the cause, if the numbers contradict each other.
Tally tallyOf(SeriesDraft draft);

/// Warnings about the fields that are unknown in the run's tallies.
std::vector<Warning> unknownFieldWarnings(const Run& run);

/// Counts any number of samples in constant memory.
class SampleCounter {
public:
    void add(std::int64_t value);
    [[nodiscard]] std::uint64_t count() const { return m_moments.samples; }
    /// The samples are multiples of the step, so no bin is narrower.
    [[nodiscard]] SeriesDraft draft(std::int64_t step) const;

private:
    Moments m_moments;
    std::vector<std::uint64_t> m_positive; ///< By bucket.
    std::vector<std::uint64_t> m_negative;
};

} // namespace latlab
