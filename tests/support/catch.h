// Catch2, in version 2 or 3, and the checks that many tests share.
#pragma once

#include "agent/common/util/failure.h"

#if __has_include(<catch2/catch_all.hpp>)
#include <catch2/catch_all.hpp>
using Catch::Approx;
#else
#include <catch2/catch.hpp>
#endif

/// ctest shows such a test as skipped, not as passed.
#define SKIP_UNLESS(condition, reason)                                                             \
    if (const bool possible = (condition); !possible) {                                            \
        WARN("SKIPPED: " reason);                                                                  \
        return;                                                                                    \
    }

namespace latlab::test {

inline auto has(const std::string& part) {
#if __has_include(<catch2/catch_all.hpp>)
    return Catch::Matchers::ContainsSubstring(part);
#else
    return Catch::Matchers::Contains(part);
#endif
}

/// The failure that the action throws. The test fails if there is none.
template <typename Action> Failure failureOf(Action action) {
    try {
        action();
    } catch (const Failure& failure) {
        return failure;
    }
    throw std::logic_error("no failure was thrown");
}

} // namespace latlab::test
