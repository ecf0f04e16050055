#include "agent/run/connection.h"

#include "agent/common/catalog/availability.h"
#include "agent/common/catalog/catalog.h"
#include "agent/common/util/text.h"
#include "agent/common/wire/wire.h"
#include "agent/loads/load_set.h"
#include "agent/run/replay.h"
#include "agent/run/request_process.h"
#include "agent/run/supervisor.h"
#include "agent/system/clock.h"
#include "agent/system/cpus.h"
#include "agent/system/state_folder.h"
#include "agent/trace/facts.h"
#include "agent/trace/tracing.h"
#include "agent/tune/tuner.h"

#include <deque>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

namespace latlab::agent {
namespace {

/// The connection's end of the socket to a supervisor.
struct SupervisorLink {
    pid_t supervisor;
    std::string detached; ///< The run's UUID, if its supervisor may outlast this link.
    LineStream stream;
};

RunPlan checkedPlan(const RunPlan& plan) {
    RunPlan checked{plan.test, completeSettings(findTest(plan.test), plan.settings), {}};
    for (const LoadPlan& load : plan.loads) {
        checked.loads.push_back(checkedLoad(load));
    }
    return checked;
}

/// A supervisor avoids the measured CPUs, so this process, which relays for it, avoids them too.
void keepBeside(const Descriptor& supervisor) {
    ucred peer{};
    socklen_t size = sizeof peer;
    if (getsockopt(supervisor.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0) {
        setAffinity(affinity(peer.pid));
    }
}

class Connection {
public:
    void serve() {
        // The empty line ends whatever a login script left unfinished.
        m_desktop.send('\n' + std::string(startMarker) + std::to_string(protocolVersion));
        std::int64_t heardAtNs = nowNs();
        // A desktop that writes but never reads counts as gone, like a silent one.
        while (!m_desktop.ended() && m_desktop.unsentBytes() < 4 * maxMessageBytes) {
            LineStream::pump({&m_desktop, m_run ? &m_run->stream : nullptr,
                              m_requestProcess ? &m_requestProcess->stream() : nullptr},
                             nsPerSecond);
            relay();
            std::erase_if(m_detached,
                          [](pid_t pid) { return waitpid(pid, nullptr, WNOHANG) != 0; });
            while (const auto line = m_desktop.take()) {
                heardAtNs = nowNs();
                take(*line);
            }
            serveWaiting();
            // A supervisor has its own timeout. Wait longer, so that its last messages are relayed.
            if (m_timeout && nowNs() - heardAtNs > m_timeout->count() * (m_run ? 2 : 1)) {
                return;
            }
        }
    }

private:
    void relay() {
        if (!m_run) {
            return;
        }
        while (const auto line = m_run->stream.take()) {
            m_desktop.send(*line);
        }
        if (m_run->stream.ended()) {
            const std::string detached = m_run->detached;
            if (const int status = dropRun(); status != 0 || !detached.empty()) {
                m_desktop.send(encodeMessage(
                    RunLost{detached.empty() ? describeExit(status) : "hung up", detached}));
            }
        }
    }

    /// Returns the status of an attached run's supervisor, which ends with its link.
    int dropRun() {
        const pid_t attached = m_run && m_run->detached.empty() ? m_run->supervisor : 0;
        int status = 0;
        m_run.reset();
        if (attached != 0) {
            waitpid(attached, &status, 0);
        }
        return status;
    }

    void take(const std::string& line) {
        constexpr std::size_t maxWaiting = 64;
        Request request = decodeRequest(line);
        if (std::holds_alternative<Heartbeat>(request.body)) {
            answer(request);
        } else if (m_waiting.size() < maxWaiting) {
            m_waiting.push_back(std::move(request));
            serveWaiting();
        } else {
            throw protocolError("Too many requests are waiting.");
        }
    }

    /// Requests are served in order. Only heartbeats are answered while a subprocess is busy.
    void serveWaiting() {
        if (const auto reply = m_requestProcess ? m_requestProcess->reply() : std::nullopt) {
            m_desktop.send(*reply);
            m_requestProcess.reset();
        }
        for (; !m_requestProcess && !m_waiting.empty(); m_waiting.pop_front()) {
            answer(m_waiting.front());
        }
    }

    void answer(const Request& request) {
        Reply reply{request.id};
        try {
            if (const auto* handshake = std::get_if<Handshake>(&request.body)) {
                m_timeout = handshake->timeout;
                recover();
                reply.facts = collectFacts();
                reply.facts->emplace("clock_ns", std::to_string(nowNs()));
            } else if (RequestProcess::serves(request)) {
                startRequestProcess(request);
                return;
            } else if (const auto* start = std::get_if<Start>(&request.body)) {
                startRun(request.id, {checkedPlan(start->plan), start->ticket, start->pairing,
                                      start->executable});
                return; // the supervisor replies
            } else if (const auto* attach = std::get_if<Attach>(&request.body)) {
                takeUp(request, *attach);
                return;
            } else if (const auto* stop = std::get_if<Stop>(&request.body);
                       stop != nullptr && !stop->uuid.empty()) {
                if (pass(request, stop->uuid, callRun(stop->uuid))) {
                    return;
                }
            } else if (std::holds_alternative<Unknown>(request.body)) {
                throw targetFailure("unknown-request", "The agent does not know this request.",
                                    "Use the agent from the same version of Latency Lab.");
            } else if (m_run) {
                m_run->stream.send(encodeRequest(request));
                // A slow board needs many seconds to read or merge a long run's record.
                if (!m_run->detached.empty() && std::holds_alternative<Heartbeat>(request.body)) {
                    m_desktop.send(encodeMessage(Heartbeat{}));
                }
                return;
            } else if (std::holds_alternative<Heartbeat>(request.body)) {
                m_desktop.send(encodeMessage(Heartbeat{}));
                return;
            } else {
                throw usageFailure("no-run", "No run is in progress.", "Start one first.");
            }
        } catch (const Failure& failure) {
            reply.failure = failure;
        }
        m_desktop.send(encodeMessage(reply));
    }

    static void recover() {
        try {
            undoAbandonedTracing();
            undoAbandonedChanges();
        } catch (const Failure&) {
            return; // measuring needs no journal, and a survey reports the trouble
        }
    }

    [[nodiscard]] Nanoseconds knownTimeout() const {
        if (!m_timeout) {
            throw protocolError("A request came before the target was probed.");
        }
        return *m_timeout;
    }

    void startRequestProcess(const Request& request) {
        if (!m_guard && std::holds_alternative<Apply>(request.body)) {
            m_guard = forkGuard([this] { undoAbandonedChanges(m_id); }).lifeline;
        }
        m_requestProcess.emplace(request, m_id, knownTimeout(), m_guard.get());
    }

    /// The child does not die with this process: it sees the socket close instead. Returns the
    /// child's pid and this process's end of the socket.
    static std::pair<pid_t, Descriptor> forkRun(std::vector<int> keep,
                                                const std::function<void(Descriptor)>& body) {
        Descriptor ours;
        Descriptor theirs = pairWith(ours);
        if (!theirs) {
            throw noProcess(errno);
        }
        keep.push_back(theirs.get());
        const pid_t child = forkChild([&] {
            setsid();
            prctl(PR_SET_NAME, "latlab-run");
            keepOnly(keep);
            body(std::move(theirs));
        });
        return {child, std::move(ours)};
    }

    void startRun(std::int64_t requestId, const Start& start) {
        const Nanoseconds timeout = knownTimeout();
        const RunPlan& plan = start.plan;
        const CpuList measured = chosenCpus(plan.settings.get(key::cpus));
        if (const auto reason = whyUnavailable(plan.test, collectFacts(), plan.settings)) {
            throw Failure(*reason);
        }
        const bool detached = start.ticket.detached;
        if (detached && !hasEnd(plan)) {
            throw protocolError("A detached run was requested without a duration or a loop count.");
        }
        BusyLock lock =
            start.pairing && start.pairing->sharesMachine ? BusyLock() : BusyLock(timeout);
        undoAbandonedTracing(); // a leftover tracer would disturb any test
        dropRun();              // the previous run has ended, or we would not have the lock
        keepOff(measured);
        auto [supervisor, socket] = forkRun(lock.descriptors(), [&](Descriptor own) {
            if (fchdir(openStateFolder().get()) == 0) { // a run must keep no user's folder busy
                supervise(std::move(own), std::move(lock), requestId, start, timeout);
            }
        });
        if (detached) {
            m_detached.push_back(supervisor);
        }
        m_run = SupervisorLink{
            supervisor, detached ? start.ticket.uuid : "", {std::move(socket), maxMessageBytes}};
    }

    /// Connects to a detached run's supervisor, if there is a socket, and lets it answer.
    bool pass(const Request& request, const std::string& uuid, Descriptor socket) {
        if (!socket) {
            return false;
        }
        dropRun();
        m_run = SupervisorLink{0, uuid, {std::move(socket), maxMessageBytes}};
        m_run->stream.send(encodeRequest(request));
        return true;
    }

    void takeUp(const Request& request, const Attach& attach) {
        if (Descriptor call = callRun(attach.uuid)) {
            keepBeside(call);
            pass(request, attach.uuid, std::move(call));
            return;
        }
        auto [replay, socket] =
            forkRun({}, [&](Descriptor own) { replayRecord(std::move(own), request.id, attach); });
        m_detached.push_back(replay);
        pass(request, attach.uuid, std::move(socket));
    }

    LineStream m_desktop{STDIN_FILENO, STDOUT_FILENO, maxRequestBytes};
    std::string m_id = ownIdentity();
    Descriptor m_guard;
    std::optional<SupervisorLink> m_run;
    std::vector<pid_t> m_detached; ///< Children to reap whenever they end.
    std::optional<RequestProcess> m_requestProcess;
    std::deque<Request> m_waiting;
    std::optional<Nanoseconds> m_timeout;
};

} // namespace

void serveConnection() {
    Connection().serve();
}

} // namespace latlab::agent
