// Times and CPU lists as people type and read them.
#pragma once

#include <chrono>
#include <string>
#include <string_view>
#include <vector>

namespace latlab {

using Nanoseconds = std::chrono::nanoseconds;

/// Reads "250us", "250 µs", "1.5ms", "10s", "5min", "2h" or "7d", exactly. Only zero needs no unit.
Nanoseconds parseTime(std::string_view text);

/// Reads the length of a run. It may have several parts, as in "1h30m", and cyclictest's units: "m"
/// for minutes, and capitals. In other times, "m" could be a typo for "ms".
Nanoseconds parseLength(std::string_view text);

/// The shortest text that parseTime reads back as the same time.
std::string exactTime(Nanoseconds time);

/// A latency to three significant digits, in the unit that suits it.
std::string roundedTime(double ns);

/// Sorted CPU numbers with no repeats.
using CpuList = std::vector<int>;
inline constexpr int maxCpus = 1024;

/// Reads the kernel's notation, such as "0,2-3". Empty text is the empty list.
CpuList parseCpuList(std::string_view text);
std::string formatCpuList(const CpuList& cpus);

} // namespace latlab
