// latlab-agent monitor: measures with no desktop, and writes statistics to a file for Prometheus.
#pragma once

#include "agent/common/verdict/verdict.h"
#include "agent/monitor/monitor_options.h"

namespace latlab::agent {

/// Returns when it is told to end or its duration is over. Throws if the run is refused or fails.
RunStatus monitor(const MonitorOptions& options);

} // namespace latlab::agent
