// What a run was asked to do, and how that is read from what a user typed.
#pragma once

#include "agent/common/catalog/catalog.h"

namespace latlab {

struct LoadPlan {
    std::string name;
    Settings settings;

    [[nodiscard]] LoadTraits traits() const { return traitsOfLoad(name); }
    bool operator==(const LoadPlan&) const = default;
};

struct RunPlan {
    std::string test;
    Settings settings;
    std::vector<LoadPlan> loads;

    [[nodiscard]] TestTraits traits() const { return traitsOfTest(test); }
    /// The address or the serial port that the test sends to, if it has one.
    [[nodiscard]] std::vector<std::string> askedDevices() const;
    /// A file from elsewhere must not start such a plan.
    [[nodiscard]] bool runsCommand() const;
};

inline bool hasEnd(const RunPlan& plan) {
    return plan.settings.nsOf(key::duration) > 0 || plan.settings.valueOr(key::loops, 0) > 0;
}

/// The first of the loads that has the trait, or null.
const LoadPlan* loadWith(const std::vector<LoadPlan>& loads, bool LoadTraits::*trait);

/// Empty text means no deadline.
std::optional<Nanoseconds> parseDeadline(const std::string& text);

/// Reads "key=value" into the settings. A key cannot be given twice.
void addAssignment(TypedSettings& typed, std::string_view assignment);

/// Reads "name" or "name:key=value,key=[a,b]".
LoadPlan parseLoad(std::string_view text);

/// Giving a policy turns "fallback" off, unless "fallback" is given too.
RunPlan makePlan(const std::string& test, TypedSettings typed, std::vector<LoadPlan> loads,
                 std::optional<Nanoseconds> deadline);

} // namespace latlab
