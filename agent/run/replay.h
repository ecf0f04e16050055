// Serves the record of a detached run whose supervisor has gone.
#pragma once

#include "agent/common/util/descriptor.h"
#include "agent/common/wire/messages.h"

namespace latlab::agent {

/// Answers the Attach waiting on the socket. A record without an ending gets one that says why.
void replayRecord(Descriptor socket, std::int64_t requestId, const Attach& attach);

} // namespace latlab::agent
