// Builds vectors from other ranges.
#pragma once

#include <algorithm>
#include <functional>
#include <vector>

namespace latlab {

/// The result of a function, or a member, for each item.
auto transformed(const auto& items, auto function) {
    std::vector<std::decay_t<decltype(std::invoke(function, *std::begin(items)))>> results;
    std::ranges::transform(items, std::back_inserter(results), function);
    return results;
}

} // namespace latlab
