// The kernel's binary trace: pages of records, whose layouts its format files give. Unlike the
// printed trace, it has nanoseconds and is not confused by any task's name.
#pragma once

#include <bit>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace latlab::agent {

static_assert(std::endian::native == std::endian::little, "a record's header has bit fields");

/// Zero where the bytes end too soon.
template <typename T>
[[gnu::always_inline]] inline T valueAt(std::string_view bytes, std::size_t offset) {
    T value{};
    if (offset + sizeof value <= bytes.size()) {
        std::memcpy(&value, bytes.data() + offset, sizeof value);
    }
    return value;
}

/// What to add to a time on a timer's clock for the trace's monotonic clock, from the time of the
/// timer's expiry on both.
inline std::int64_t clockShiftNs(std::int64_t traceNs, std::int64_t timerNs) {
    constexpr std::int64_t sameClockNs = 200'000'000;
    return std::abs(traceNs - timerNs) < sameClockNs ? 0 : traceNs - timerNs;
}

inline std::string_view untilZero(std::string_view bytes) {
    return bytes.substr(0, bytes.find('\0'));
}

struct TraceField {
    std::size_t offset = 0;
    std::size_t size = 0;
    bool isSigned = false;
    bool isLocator = false; ///< The field holds the position of a string in the record.
};

struct TraceRecord {
    std::int64_t timeNs = 0;
    std::string_view bytes;

    [[nodiscard]] int type() const { return valueAt<std::uint16_t>(bytes, 0); }
    [[nodiscard]] std::uint8_t flags() const { return valueAt<std::uint8_t>(bytes, 2); }
    [[nodiscard]] int task() const { return valueAt<std::int32_t>(bytes, 4); }
    [[nodiscard]] std::int64_t number(const TraceField& field) const {
        switch (field.size) {
        case 8:
            return valueAt<std::int64_t>(bytes, field.offset);
        case 4:
            return field.isSigned ? std::int64_t{valueAt<std::int32_t>(bytes, field.offset)}
                                  : std::int64_t{valueAt<std::uint32_t>(bytes, field.offset)};
        default:
            return 0;
        }
    }
    [[nodiscard]] int small(const TraceField& field) const {
        return static_cast<int>(number(field));
    }
    /// With whatever follows the text's zero byte in the field.
    [[nodiscard]] std::string_view room(const TraceField& field) const {
        const std::size_t offset =
            field.isLocator ? valueAt<std::uint16_t>(bytes, field.offset) : field.offset;
        const std::size_t size =
            field.isLocator ? valueAt<std::uint16_t>(bytes, field.offset + 2) : field.size;
        return offset + size <= bytes.size() ? std::string_view(bytes.data() + offset, size)
                                             : std::string_view();
    }
    [[nodiscard]] std::string_view text(const TraceField& field) const {
        return untilZero(room(field));
    }
};

class EventFormat {
public:
    /// A format that matches no record.
    EventFormat() = default;
    explicit EventFormat(std::string_view text);

    [[nodiscard]] int type() const { return m_type; }
    /// Throws if the event has no such field.
    [[nodiscard]] TraceField field(const std::string& name) const;

private:
    int m_type = -1;
    std::map<std::string, TraceField> m_fields;
};

/// Goes through the records of one page.
class PageCursor {
public:
    /// The header is as long as a time stamp and one of the kernel's longs.
    PageCursor(std::string_view page, std::size_t longBytes);

    static std::int64_t startOf(std::string_view page) { return valueAt<std::int64_t>(page, 0); }
    /// True if the kernel dropped events just before this page.
    static bool followsLoss(std::string_view page) { return valueAt<std::int32_t>(page, 8) < 0; }

    [[gnu::always_inline]] std::optional<TraceRecord> next() {
        // The header of a record is described in the kernel's include/linux/ring_buffer.h.
        const auto header = valueAt<std::uint32_t>(m_rest, 0);
        const std::size_t size = 4 * (header & 31U);
        if (size == 0 || size >= 4 * padding || size + 4 > m_rest.size()) [[unlikely]] {
            return nextOfAnyKind();
        }
        const std::string_view bytes(m_rest.data() + 4, size);
        m_rest.remove_prefix(size + 4);
        m_timeNs = static_cast<std::int64_t>(static_cast<std::uint64_t>(m_timeNs) + (header >> 5U));
        return TraceRecord{m_timeNs, bytes};
    }

private:
    static constexpr std::size_t padding = 29;

    std::optional<TraceRecord> nextOfAnyKind();

    std::string_view m_rest;
    std::int64_t m_timeNs;
};

} // namespace latlab::agent
