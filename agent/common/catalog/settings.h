// Named values: what a test or a load was asked to do, or what the kernel granted.
#pragma once

#include "agent/common/catalog/keys.h"

#include <map>
#include <variant>

namespace latlab {

using Value = std::variant<bool, std::int64_t, Nanoseconds, std::string>;

struct Settings {
    std::map<std::string, Value> values;

    [[nodiscard]] bool has(std::string_view name) const { return find(name) != nullptr; }

    /// Throws if it is absent.
    template <typename T> [[nodiscard]] const T& get(Key<T> key) const {
        return std::get<T>(at(key));
    }
    /// For a setting that only some tests have.
    template <typename T>
    [[nodiscard]] T valueOr(Key<T> key, const std::type_identity_t<T>& otherwise) const {
        const T* value = std::get_if<T>(find(key));
        return value != nullptr ? *value : otherwise;
    }
    /// Zero if it is absent.
    [[nodiscard]] std::int64_t nsOf(Key<Nanoseconds> key) const;

    template <typename T> void set(Key<T> key, std::type_identity_t<T> value) {
        values[key.name] = std::move(value);
    }

    bool operator==(const Settings&) const = default;

private:
    [[nodiscard]] const Value* find(std::string_view name) const;
    [[nodiscard]] const Value& at(std::string_view name) const;
};

} // namespace latlab
