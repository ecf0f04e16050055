// The kernel's ways of writing things, and sums with CPU lists.
#pragma once

#include "agent/protocol/units.h"

#include <optional>

namespace latlab {

/// Nothing for text that is no list, such as the "(null)" of an unused nohz_full.
std::optional<CpuList> cpusInList(std::string_view text);
/// Reads a hexadecimal mask such as "ff,00000001".
std::optional<CpuList> cpusInMask(std::string_view text);
std::string formatCpuMask(const CpuList& cpus);

CpuList without(const CpuList& cpus, const CpuList& removed);
CpuList common(const CpuList& first, const CpuList& second);
CpuList together(const CpuList& first, const CpuList& second);
bool overlap(const CpuList& first, const CpuList& second);
/// True if there are some, and all are among the others.
bool within(const CpuList& some, const CpuList& others);

/// The marked word of "always [madvise] never" or "none (voluntary) full", or else all the text.
std::string chosenWord(std::string_view text);

/// The value on the first "name: value" line of a text.
std::optional<std::string> fieldIn(std::string_view text, std::string_view name);

/// For a release such as "6.1.0-rt". False for text that is none.
bool releaseIsAtLeast(std::string_view release, int major, int minor);

/// False for a thermal zone that always reads the same, whatever the heat.
bool isThermometer(std::string_view zoneType);

/// Split at white space.
std::vector<std::string> wordsOf(std::string_view text);

} // namespace latlab
