#include "core/experiment/estimate.h"

#include "core/util/wording.h"

#include <cmath>
#include <numbers>
#include <numeric>

namespace latlab {
namespace {

constexpr double familyLevel = 0.05;

/// The chance that |t| stays below sqrt(degrees) * tan(angle): Abramowitz and Stegun, 26.7.3 and 4.
double studentWithin(double angle, std::size_t degrees) {
    const bool odd = degrees % 2 == 1;
    const double cosine = std::cos(angle);
    double sum = 0;
    double term = odd ? cosine : 1;
    for (std::size_t k = odd ? 3 : 2; k <= degrees; k += 2) {
        sum += term;
        term *= cosine * cosine * static_cast<double>(k - 1) / static_cast<double>(k);
    }
    return odd ? (angle + std::sin(angle) * sum) * 2 / std::numbers::pi : std::sin(angle) * sum;
}

} // namespace

const char* conclusionName(Conclusion conclusion) {
    return conclusion == Conclusion::Better  ? "better"
           : conclusion == Conclusion::Worse ? "worse"
                                             : "no-clear-difference";
}

Conclusion Estimate::conclusion() const {
    return interval && interval->high < 1  ? Conclusion::Better
           : interval && interval->low > 1 ? Conclusion::Worse
                                           : Conclusion::NoClearDifference;
}

double studentLimit(double probability, std::size_t degreesOfFreedom) {
    double low = 0;
    double high = std::numbers::pi / 2;
    for (int step = 0; step < 50; ++step) {
        const double middle = std::midpoint(low, high);
        (studentWithin(middle, degreesOfFreedom) < 1 - probability ? low : high) = middle;
    }
    return std::sqrt(static_cast<double>(degreesOfFreedom)) * std::tan(high);
}

Estimate estimateOf(std::span<const double> logDifferences, std::size_t comparisons) {
    Estimate estimate{logDifferences.size()};
    if (estimate.rounds == 0) {
        return estimate;
    }
    const auto count = static_cast<double>(estimate.rounds);
    const double mean = std::accumulate(logDifferences.begin(), logDifferences.end(), 0.0) / count;
    double squares = 0;
    for (const double difference : logDifferences) {
        squares += (difference - mean) * (difference - mean);
    }
    estimate.ratio = std::exp(mean);
    estimate.standardError = count > 1 ? std::sqrt(squares / (count - 1) / count) : 0;
    if (estimate.rounds >= fewestRounds) {
        const double reach =
            studentLimit(familyLevel / static_cast<double>(comparisons), estimate.rounds - 1) *
                estimate.standardError +
            bucketWidth;
        estimate.interval = {std::exp(mean - reach), std::exp(mean + reach)};
    }
    return estimate;
}

std::string ratioText(double ratio) {
    return (ratio >= 1e4   ? "over 9999"
            : ratio < 1e-4 ? "under 0.0001"
                           : fixedText(ratio, ratio >= 100    ? 0
                                              : ratio >= 10   ? 1
                                              : ratio >= 0.1  ? 2
                                              : ratio >= 0.01 ? 3
                                                              : 4)) +
           "×";
}

} // namespace latlab
