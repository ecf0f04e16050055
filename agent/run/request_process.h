// A request that takes a while, served in a child process so that heartbeats go on meanwhile.
#pragma once

#include "agent/common/util/descriptor.h"
#include "agent/common/wire/messages.h"
#include "agent/run/line_stream.h"
#include "agent/system/process.h"

namespace latlab::agent {

class RequestProcess {
public:
    /// The child keeps `guard` open, so that no undo starts while it is still applying changes.
    RequestProcess(const Request& request, const std::string& connection, Nanoseconds timeout,
                   int guard);

    static bool serves(const Request& request);

    [[nodiscard]] LineStream& stream() { return m_stream; }
    /// The encoded reply, once there is one.
    std::optional<std::string> reply();

private:
    std::int64_t m_requestId;
    Descriptor m_socket;
    Descriptor m_childSocket;
    ProcessTree m_child;
    LineStream m_stream;
};

} // namespace latlab::agent
