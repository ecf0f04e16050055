// Formats numbers, lengths of time and lists for sentences, whatever the locale.
#pragma once

#include "agent/common/util/units.h"

#include <algorithm>

namespace latlab {

/// 1234567 as "1,234,567".
std::string grouped(std::uint64_t count);
/// 2,987,654 as "3.0 million". Below a million it is grouped.
std::string roughCount(std::uint64_t count);
/// With this many decimals after a point, whatever the locale.
std::string fixedText(double value, int decimals);
/// A length of time as "50 min" or "3 h 20 min".
std::string roughLength(std::int64_t ns);
/// A length of time as "0:07" or "26:03:00".
std::string clockTime(std::int64_t ns);
/// The same, but as "7.3 s" below a minute.
std::string lengthText(std::int64_t ns);

/// Exact if it has at most three digits, as what a user types has, and otherwise rounded.
std::string shortTime(Nanoseconds time);

/// "12/s" or "0.3/s".
std::string rateText(double perSecond);
/// "CPU 1" or "CPUs 2-3".
std::string cpusText(const CpuList& cpus);
/// "a, b and c", or "a, b, c and 4 more".
std::string listText(std::vector<std::string> items, std::size_t limit = 6);
/// The same, however long it is.
inline std::string fullList(const std::vector<std::string>& items) {
    return listText(items, items.size());
}

/// "1 thread" or "2 threads". A count below zero is damaged, and reads as zero.
template <std::integral Count> std::string counted(Count count, const std::string& noun) {
    return grouped(std::max<Count>(count, 0)) + ' ' + noun + (count == 1 ? "" : "s");
}

} // namespace latlab
