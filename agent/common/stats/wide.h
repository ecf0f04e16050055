// A 128-bit integer for exact sums. 32-bit compilers have none of their own.
#pragma once

#include <cstdint>

namespace latlab {

/// Two's complement; every operation wraps.
struct Wide {
    std::uint64_t high = 0;
    std::uint64_t low = 0;

    static constexpr Wide of(std::int64_t value) {
        return {value < 0 ? ~std::uint64_t{0} : 0, static_cast<std::uint64_t>(value)};
    }

    static constexpr Wide product(std::uint64_t a, std::uint64_t b) {
        constexpr std::uint64_t half = 0xffff'ffff;
        const std::uint64_t lows = (a & half) * (b & half);
        const std::uint64_t left = (a >> 32U) * (b & half) + (lows >> 32U);
        const std::uint64_t right = (a & half) * (b >> 32U) + (left & half);
        return {(a >> 32U) * (b >> 32U) + (left >> 32U) + (right >> 32U), a * b};
    }

    static constexpr Wide square(std::int64_t value) {
#ifdef __SIZEOF_INT128__
        __extension__ const auto whole =
            static_cast<unsigned __int128>(static_cast<__int128>(value) * value);
        return {static_cast<std::uint64_t>(whole >> 64U), static_cast<std::uint64_t>(whole)};
#else
        const auto bits = static_cast<std::uint64_t>(value);
        const std::uint64_t size = value < 0 ? 0 - bits : bits;
        return size >> 32U == 0 ? Wide{0, size * size} : product(size, size);
#endif
    }

    constexpr Wide& operator+=(const Wide& other) {
        const std::uint64_t sum = low + other.low;
        high += other.high + (sum < low ? 1 : 0);
        low = sum;
        return *this;
    }

    friend constexpr Wide operator+(Wide a, const Wide& b) { return a += b; }
    friend constexpr Wide operator-(const Wide& a, const Wide& b) {
        return a + Wide{~b.high, ~b.low} + Wide{0, 1};
    }
    friend constexpr Wide operator*(const Wide& a, const Wide& b) {
        return product(a.low, b.low) + Wide{a.high * b.low + a.low * b.high, 0};
    }

    bool operator==(const Wide&) const = default;

    [[nodiscard]] constexpr double toDouble() const {
        const bool negative = high >> 63U != 0;
        const Wide size = negative ? Wide{} - *this : *this;
        const double value =
            static_cast<double>(size.high) * 0x1p64 + static_cast<double>(size.low);
        return negative ? -value : value;
    }
};

} // namespace latlab
