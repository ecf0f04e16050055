// A worker: a process that measures and locks its memory. It never forks.
#pragma once

#include "agent/measure/test_plan.h"

namespace latlab::agent {

/// The body of the worker process with this number. It writes a reply with the set-up or a failure
/// to the socket, and starts to measure when a byte comes back.
[[noreturn]] void runWorker(const Settings& settings, const TestPlan& plan, std::size_t worker,
                            const SharedCounters& counters, int socket);

} // namespace latlab::agent
