// latlab-agent monitor: measures with no desktop, and keeps its figures in a file for Prometheus.
#pragma once

#include "agent/monitor/monitor_options.h"
#include "agent/protocol/verdict.h"

namespace latlab::agent {

/// Returns when it is told to end, or its duration is over. Throws if it is refused or breaks off.
RunStatus monitor(const MonitorOptions& options);

} // namespace latlab::agent
