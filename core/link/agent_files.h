// Finds the agent that a target's userland can run.
#pragma once

#include "core/model/target.h"

namespace latlab {

/// What an ELF header says about the processor that a program needs.
struct Architecture {
    int machine = 0;
    bool wide = false; ///< 64-bit.
    bool bigEndian = false;

    [[nodiscard]] std::string name() const;
    bool operator==(const Architecture&) const = default;
};

inline constexpr std::size_t elfHeaderBytes = 20;
std::optional<Architecture> architectureOf(std::string_view elfHeader);

/// The target's own agent file if it names one, or else the native one that comes with the program.
std::string localAgent(const Target& target);

/// The contents of the agent for a board. The shell's header tells the userland, which may be
/// 32-bit under a 64-bit kernel; `machine` is from uname.
std::string agentFor(const Target& target, std::string_view shellHeader,
                     const std::string& machine);

} // namespace latlab
