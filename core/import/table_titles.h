// What a column's title says that it holds.
#pragma once

#include <string>
#include <vector>

namespace latlab {

/// The last three hold latencies, each more surely than the one before.
enum class ColumnRole {
    None,
    Note,
    Unit,
    Derived,
    Count,
    Group,
    Index,
    Clock,
    Lower,
    Upper,
    Timed,
    Delay,
    Latency
};

ColumnRole roleOfTitle(const std::string& title);

inline bool holdsLatencies(ColumnRole role) {
    return role >= ColumnRole::Timed;
}

/// "cpu0", "cpu1" and so on: the same quantity from several CPUs, threads or runs.
bool areTitledAlike(const std::vector<std::string>& titles);

/// A column such as "max" or "worst_latency_us".
bool titlesMaxima(const std::string& title);
/// A column such as "avg_latency" or "p99", whose largest value is not the largest sample.
bool titlesAverages(const std::string& title);
/// A column such as "period_us" or "exec_time_us", which holds a time but no latency.
bool titlesOtherTime(const std::string& title);

} // namespace latlab
