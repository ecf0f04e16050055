// Whether a run's spikes come at a regular period, or together with something else.
// docs/spikes.md has the method.
#pragma once

#include "core/model/run.h"

namespace latlab {

struct Recurrence {
    enum class Kind { Period, Load, Temperature, KernelMessage };

    Kind kind = Kind::Period;
    std::size_t spikes = 0;     ///< How many of the highest spikes fit.
    std::int64_t typicalNs = 0; ///< Their median.
    std::int64_t periodNs = 0;
    bool skipsPeriods = false; ///< Many of those spikes are several periods apart.
    std::string subject{};     ///< The load's name, the temperature, or the first such message.
};
inline constexpr std::array recurrenceNames{"period", "load", "temperature", "kernel-message"};

/// The run needs its timeline and its readings. Random spikes give nothing.
std::vector<Recurrence> recurrencesOf(const Run& run);

} // namespace latlab
