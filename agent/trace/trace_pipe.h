// The lines that a tracefs instance prints.
#pragma once

#include "agent/common/util/descriptor.h"
#include "agent/common/util/line_buffer.h"

#include <cstdint>
#include <functional>

namespace latlab::agent {

struct TraceLine {
    int cpu = 0;
    std::int64_t timeNs = 0; ///< On the monotonic clock, to the microsecond.
    std::string_view text;   ///< What follows the time.

    /// What follows a label such as "now=" and any spaces, up to the next space.
    [[nodiscard]] std::string_view wordAfter(std::string_view label) const;
    /// The number that follows such a label.
    [[nodiscard]] std::optional<std::int64_t> numberAfter(std::string_view label) const;
};

std::optional<TraceLine> parseTraceLine(std::string_view line);

/// The count in "CPU:1 [LOST 12 EVENTS]", or zero for any other line.
std::int64_t lostEventsIn(std::string_view line);

class TracePipe {
public:
    explicit TracePipe(const std::string& instance);

    /// Hands over the lines written until now, and returns how many the kernel had to drop.
    std::int64_t drain(const std::function<void(const TraceLine&)>& take);

private:
    Descriptor m_pipe;
    LineBuffer m_lines{1U << 16U};
};

} // namespace latlab::agent
