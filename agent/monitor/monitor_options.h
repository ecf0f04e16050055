// The command line of "latlab-agent monitor".
#pragma once

#include "agent/common/wire/messages.h"

namespace latlab::agent {

struct MonitorOptions {
    RunPlan plan;
    std::string output;
    Nanoseconds window = std::chrono::minutes(5);
    Nanoseconds every = std::chrono::seconds(10);
    std::optional<Nanoseconds> deadline;
};

extern const char* const monitorUsage;

/// Parses the arguments after "monitor". Throws a usage failure.
MonitorOptions parseMonitorOptions(const std::vector<std::string>& words);

} // namespace latlab::agent
