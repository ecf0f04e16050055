// Serves the record of a detached run whose supervisor has gone.
#pragma once

#include "agent/protocol/descriptor.h"
#include "agent/protocol/messages.h"

namespace latlab::agent {

/// Answers the Attach that waits on the socket. A record without an ending gets one that says why.
void replayRecord(Descriptor socket, std::int64_t requestId, const Attach& attach);

} // namespace latlab::agent
