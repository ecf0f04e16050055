// Enums that are stored or sent as text. The names are listed in the order of the values.
#pragma once

#include <algorithm>
#include <optional>
#include <string_view>

namespace latlab {

template <typename Names, typename Enum> const char* nameIn(const Names& names, Enum value) {
    return names.at(static_cast<std::size_t>(value));
}

template <typename Enum, typename Names>
std::optional<Enum> enumNamed(const Names& names, std::string_view name) {
    const auto found = std::ranges::find(names, name);
    return found == names.end() ? std::nullopt
                                : std::optional(static_cast<Enum>(found - names.begin()));
}

} // namespace latlab
