// The kinds of practice board, and how a target names one.
#pragma once

#include "core/model/target.h"

#include <array>

namespace latlab {

struct PracticeKernel {
    const char* id;
    const char* label;
    const char* image; ///< Three kernels share one image, with different boot parameters.
    const char* bootWords;
};

inline constexpr std::array<PracticeKernel, 4> practiceKernels{
    {{"none", "No preemption", "plain", "preempt=none"},
     {"voluntary", "Voluntary preemption", "plain", "preempt=voluntary"},
     {"full", "Full preemption", "plain", "preempt=full"},
     {"rt", "PREEMPT_RT", "rt", ""}}};
inline constexpr std::array<const char*, 2> practiceImages{"plain", "rt"};

struct PracticeSpec {
    const PracticeKernel* kernel = &practiceKernels.back();
    bool counted = true;       ///< One CPU whose time is counted in instructions; otherwise two.
    std::string commandLine{}; ///< In place of the usual one.

    /// Its address is such as "practice/rt/counted" or "practice/none/two-cpus".
    [[nodiscard]] Target target() const;

    bool operator==(const PracticeSpec&) const = default;
};

/// Nothing for any other address.
std::optional<PracticeSpec> knownPracticeAt(std::string_view address);
/// The same, but it throws for a practice board's address that is spelt wrong.
std::optional<PracticeSpec> practiceAt(const std::string& address);

} // namespace latlab
