#include "agent/common/catalog/settings.h"

namespace latlab {

const Value* Settings::find(std::string_view name) const {
    const auto found = values.find(std::string(name));
    return found == values.end() ? nullptr : &found->second;
}

const Value& Settings::at(std::string_view name) const {
    return values.at(std::string(name));
}

std::int64_t Settings::nsOf(Key<Nanoseconds> key) const {
    return valueOr(key, {}).count();
}

} // namespace latlab
