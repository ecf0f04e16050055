// A ratio with its confidence interval, from one difference of logarithms for each round.
#pragma once

#include <optional>
#include <span>
#include <string>

namespace latlab {

enum class Conclusion { NoClearDifference, Better, Worse };

/// "better", "worse" or "no-clear-difference".
const char* conclusionName(Conclusion conclusion);

inline constexpr std::size_t fewestRounds = 3;
/// A percentile is only as precise as a bucket. Closer agreement between trials proves no more.
inline constexpr double bucketWidth = 0.01;

struct Estimate {
    struct Interval {
        double low = 0;
        double high = 0;
    };

    std::size_t rounds = 0;
    double ratio = 1;
    double standardError = 0;           ///< Of its logarithm.
    std::optional<Interval> interval{}; ///< There is none with too few rounds.

    [[nodiscard]] Conclusion conclusion() const;
};

/// The confidence intervals of all the comparisons hold at the same time in 95% of experiments.
Estimate estimateOf(std::span<const double> logDifferences, std::size_t comparisons);

/// The value whose magnitude Student's t exceeds with this probability.
double studentLimit(double probability, std::size_t degreesOfFreedom);

/// "0.081×", with two or three digits.
std::string ratioText(double ratio);

} // namespace latlab
