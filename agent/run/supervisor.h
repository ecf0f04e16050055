// The supervisor: the process that owns one run, with its worker and its loads.
#pragma once

#include "agent/common/wire/messages.h"
#include "agent/run/busy_lock.h"

namespace latlab::agent {

/// Answers the start request on the socket, and reports until the desktop has stored the ending.
/// Unless it is detached, the run stops early if the connection ends or stays silent past
/// `timeout`.
void supervise(Descriptor socket, BusyLock lock, std::int64_t requestId, const Start& start,
               Nanoseconds timeout);

} // namespace latlab::agent
