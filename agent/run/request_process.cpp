#include "agent/run/request_process.h"

#include "agent/common/util/text.h"
#include "agent/common/wire/wire.h"
#include "agent/run/busy_lock.h"
#include "agent/survey/survey.h"
#include "agent/system/clock.h"
#include "agent/tune/kexec.h"
#include "agent/tune/tuner.h"

namespace latlab::agent {
namespace {

Reply followRequestProcess(const Request& request, const std::string& connection,
                           Nanoseconds timeout) {
    Reply reply{request.id};
    if (const auto* survey = std::get_if<Survey>(&request.body)) {
        Snapshot snapshot = takeSnapshot(*survey);
        try {
            snapshot.journal = journalledChanges(connection);
        } catch (const Failure& failure) {
            snapshot.unreadable["journal"] = failure.message;
        }
        reply.snapshot = std::make_shared<Snapshot>(std::move(snapshot));
    } else if (const auto* keep = std::get_if<Keep>(&request.body)) {
        reply.outcomes = keepChanges(*keep, connection);
    } else if (const auto* boot = std::get_if<Boot>(&request.body)) {
        const BusyLock lock(timeout); // a reboot would end someone else's run
        bootOnce(*boot);
    } else {
        const BusyLock lock(timeout); // tuning must not change during a run
        const auto* apply = std::get_if<Apply>(&request.body);
        reply.outcomes = apply != nullptr ? applyChanges(*apply, connection)
                                          : undoChanges(std::get<Undo>(request.body), connection);
    }
    return reply;
}

void serveRequest(const Request& request, const std::string& connection, Nanoseconds timeout,
                  int socket) {
    std::string line;
    try {
        line = encodeMessage(followRequestProcess(request, connection, timeout));
        if (line.size() > maxMessageBytes) {
            throw targetFailure("too-large", "The target's description passes the limit of 16 MiB.",
                                "Try again when it runs fewer threads.");
        }
    } catch (const Failure& failure) {
        line = encodeMessage(Reply{request.id, failure});
    }
    LineStream parent(socket, socket, maxRequestBytes);
    for (parent.send(line); parent.unsentBytes() > 0;) {
        LineStream::pump({&parent}, nsPerSecond);
    }
}

} // namespace

RequestProcess::RequestProcess(const Request& request, const std::string& connection,
                               Nanoseconds timeout, int guard)
    : m_requestId(request.id), m_childSocket(pairWith(m_socket)),
      m_child("latlab-errand", {m_childSocket.get(), guard},
              [&] { serveRequest(request, connection, timeout, m_childSocket.get()); }),
      m_stream(m_socket.get(), m_socket.get(), maxMessageBytes) {
    m_childSocket.close();
}

bool RequestProcess::serves(const Request& request) {
    const auto& body = request.body;
    return std::holds_alternative<Survey>(body) || std::holds_alternative<Apply>(body) ||
           std::holds_alternative<Undo>(body) || std::holds_alternative<Keep>(body) ||
           std::holds_alternative<Boot>(body);
}

std::optional<std::string> RequestProcess::reply() {
    auto line = m_stream.take();
    if (line || !m_stream.ended()) {
        return line;
    }
    m_child.waitFor(500);
    return encodeMessage(Reply{
        m_requestId,
        brokenFailure("agent-died",
                      "The agent's helper " + describeExit(m_child.exitStatus().value_or(0)) + ".",
                      "Changes that it made are temporary: undo them, or disconnect.")});
}

} // namespace latlab::agent
