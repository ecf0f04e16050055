// Reads /proc/interrupts, in the forms that kernels since 2.6 have given it.
#pragma once

#include "agent/common/util/units.h"

#include <optional>

namespace latlab {

struct InterruptRow {
    std::string label;         ///< Before the colon, such as "24" or "NMI".
    std::optional<int> number; ///< Only a device's interrupt has one.
    std::string name;          ///< The handlers, or the kernel's description. It may be empty.
    /// One for each of the table's CPUs. Empty for a row such as ERR that is not kept per CPU.
    std::vector<std::uint64_t> counts;
};

struct InterruptTable {
    CpuList cpus;
    std::vector<InterruptRow> rows;
};

/// Returns a table without CPUs if the text is not in this format.
InterruptTable parseInterrupts(std::string_view text);

/// The kernel's counters are 32 bits wide.
inline std::uint64_t countSince(std::uint64_t before, std::uint64_t now) {
    return (now - before) & 0xffff'ffffU;
}

} // namespace latlab
