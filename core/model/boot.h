// How a target is booted once with another kernel or other parameters.
#pragma once

#include "agent/common/util/facts.h"
#include "agent/common/util/units.h"

#include <span>

namespace latlab {

/// What differs from the way in which the target was booted at the start. Either may be empty.
struct BootChoice {
    /// "name" or "name=value" replaces the parameters with that name, and "-name" removes them.
    std::string parameters{};
    std::string kernel{}; ///< Its release, or the id of a practice board's kernel.

    bool operator==(const BootChoice&) const = default;
};

struct BootState {
    std::string release{};
    std::string commandLine{};

    static BootState of(const Facts& facts);
    [[nodiscard]] BootState with(const BootChoice& choice) const;
};

struct RebootPlan {
    std::string command{}; ///< For this computer's shell. Without one, the target uses kexec.
    Nanoseconds timeout = std::chrono::minutes(5);
    Nanoseconds settling = std::chrono::seconds(15);
    BootState home{}; ///< What the target ran at the start.
};

/// How the target differs from what is wanted, in words that follow "it", or empty text. Only the
/// parameters that one of the choices names are compared, since boot loaders add their own.
std::string bootMismatch(const BootState& found, const BootState& wanted,
                         std::span<const BootChoice> choices);

} // namespace latlab
