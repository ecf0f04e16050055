// What the user needs from one target. It is stated once, and is the default everywhere else.
#pragma once

#include "agent/common/catalog/catalog.h"
#include "core/model/finding.h"
#include "core/model/presets.h"

namespace latlab {

/// The values are as typed, and any of them may be empty.
struct Requirement {
    std::string interval{};
    std::string deadline{};
    std::string cpus{};
    std::string priority{};
    std::vector<std::string> loads{}; ///< As for --load.
    std::string program{};
    std::vector<std::string> neededIrqs{};
    std::string allowedMisses{}; ///< They go with this deadline, and loosen no other.
    std::vector<std::string> devices{};

    [[nodiscard]] bool isEmpty() const { return *this == Requirement(); }
    [[nodiscard]] Intent intent() const;
    /// The settings that it gives this test.
    [[nodiscard]] TypedSettings settingsFor(const TestDescription& test) const;
    /// The values that the preset leaves open. A preset with a name keeps its own loads.
    [[nodiscard]] Requirement leftOpenBy(const Preset& preset) const;
    /// The values that the other one leaves empty.
    [[nodiscard]] Requirement leftOpenBy(const Requirement& other) const;
    /// Fills in what the preset leaves open.
    [[nodiscard]] Preset appliedTo(Preset preset) const;
    /// Takes from `defaults` what is empty here.
    [[nodiscard]] Requirement over(Requirement defaults) const;

    bool operator==(const Requirement&) const = default;
};

/// Writes each value in its usual form. Throws a failure that names the wrong one.
Requirement checkedRequirement(const Requirement& typed);

/// "period 1 ms · deadline 600 µs · CPU 1 · priority 80 · scheduler load".
std::string requirementText(const Requirement& requirement);
/// The same for a part of one, which does not say "no load".
std::string valuesText(const Requirement& part);

/// The JSON object in the database and on the command line.
std::string requirementJson(const Requirement& requirement);
Requirement parseRequirement(const std::string& json);

} // namespace latlab
