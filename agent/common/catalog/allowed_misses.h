// The deadline misses that a loop can bear, as the setting allow_misses gives them.
#pragma once

#include "agent/common/catalog/parameters.h"

namespace latlab {

/// The longest run of misses and overruns of any one loop.
inline constexpr const char* missRunMetric = "misses_in_a_row";
/// The most misses and overruns that one loop had in the window of its allowance.
inline constexpr const char* missWindowMetric = "misses_in_window";

/// The deadline against which those two were counted, or zero. An import or a figure can set
/// another.
inline constexpr const char* missDeadlineMetric = "misses_deadline_ns";

/// Zero stands for a limit that is not given. Without either, no miss is allowed.
struct AllowedMisses {
    std::int64_t inRow = 0;
    std::int64_t inWindow = 0;
    std::int64_t window = 0; ///< In cycles.

    [[nodiscard]] bool any() const { return inRow > 0 || window > 0; }
    [[nodiscard]] bool covers(std::int64_t longestRun, std::int64_t mostInWindow) const;
    /// "2 in a row and 5 in 1000", as the setting takes it. Empty if none is allowed.
    [[nodiscard]] std::string text() const;
    /// " with up to 2 misses in a row allowed", to follow a verdict. Empty if none is allowed.
    [[nodiscard]] std::string clause() const;

    bool operator==(const AllowedMisses&) const = default;
};

Parameter allowMissesParameter();
/// Throws for text of another form.
AllowedMisses parseAllowedMisses(std::string_view text);
/// A setting that cannot be read, as from a damaged file, allows nothing.
AllowedMisses allowedMissesOf(const Settings& settings);

} // namespace latlab
