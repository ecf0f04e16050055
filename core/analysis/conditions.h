// A run's readings: temperature, frequency, and the rates that its loads achieved.
#pragma once

#include "core/model/run.h"

namespace latlab {

struct Condition {
    std::string name; ///< The name of its readings.
    double min = 0;
    double mean = 0; ///< Over the time for which it was read.
    double max = 0;
    double last = 0;
};

/// Sorted by name.
std::vector<Condition> conditionsOf(const Run& run);

/// "Temperature", "memory load" and so on.
std::string conditionLabel(const std::string& name);
std::string conditionUnit(const std::string& name);
/// A value in the unit that suits it, such as "99.8 Mbit/s".
std::string conditionText(const std::string& name, double value);

} // namespace latlab
