// Parses and writes the kernel's text formats, and does set operations on CPU lists.
#pragma once

#include "agent/common/util/units.h"

#include <optional>

namespace latlab {

/// Returns nothing if the text is not a list, such as the "(null)" of an unused nohz_full.
std::optional<CpuList> cpusInList(std::string_view text);
/// Reads a hexadecimal mask such as "ff,00000001".
std::optional<CpuList> cpusInMask(std::string_view text);
std::string formatCpuMask(const CpuList& cpus);

CpuList without(const CpuList& cpus, const CpuList& removed);
CpuList common(const CpuList& first, const CpuList& second);
CpuList together(const CpuList& first, const CpuList& second);
bool overlap(const CpuList& first, const CpuList& second);
/// True if `some` is not empty and is a subset of `others`.
bool within(const CpuList& some, const CpuList& others);

/// The marked word of "always [madvise] never" or "none (voluntary) full", or else all the text.
std::string chosenWord(std::string_view text);

/// The value on the first "name: value" line of a text.
std::optional<std::string> fieldIn(std::string_view text, std::string_view name);

/// Takes a release such as "6.1.0-rt". Returns false if the text is not a release.
bool releaseIsAtLeast(std::string_view release, int major, int minor);

/// False for a thermal zone that always reads the same, whatever the heat.
bool isThermometer(std::string_view zoneType);

/// Split at white space.
std::vector<std::string> wordsOf(std::string_view text);

} // namespace latlab
