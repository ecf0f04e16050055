#include "agent/run/connection.h"

#include "agent/load/load_set.h"
#include "agent/protocol/availability.h"
#include "agent/protocol/catalog.h"
#include "agent/protocol/text.h"
#include "agent/protocol/wire.h"
#include "agent/run/errand.h"
#include "agent/run/supervisor.h"
#include "agent/system/clock.h"
#include "agent/system/cpus.h"
#include "agent/system/facts.h"
#include "agent/trace/tracing.h"
#include "agent/tune/tuner.h"

#include "agent/run/replay.h"
#include "agent/run/state_folder.h"
#include <cerrno>
#include <deque>
#include <memory>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

namespace latlab::agent {
namespace {

/// The connection's end of the socket to a supervisor.
struct RunLink {
    RunLink(pid_t supervisor, std::string detached, Descriptor connected)
        : supervisor(supervisor), detached(std::move(detached)), socket(std::move(connected)),
          stream(socket.get(), socket.get(), maxMessageBytes) {}

    pid_t supervisor;
    std::string detached; ///< The run's UUID, if its supervisor may outlast this link.
    Descriptor socket;
    LineStream stream;
};

RunPlan checkedPlan(const RunPlan& plan) {
    RunPlan checked{plan.test, completeSettings(findTest(plan.test), plan.settings), {}};
    for (const LoadPlan& load : plan.loads) {
        checked.loads.push_back(checkedLoad(load));
    }
    return checked;
}

/// A supervisor keeps off the CPUs that it measures, and so should its relay.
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
        // A desktop that writes but never reads is as gone as a silent one.
        while (!m_desktop.ended() && m_desktop.unsentBytes() < 4 * maxMessageBytes) {
            LineStream::pump({&m_desktop, m_run ? &m_run->stream : nullptr,
                              m_errand ? &m_errand->stream() : nullptr},
                             nsPerSecond);
            relay();
            std::erase_if(m_detached,
                          [](pid_t pid) { return waitpid(pid, nullptr, WNOHANG) != 0; });
            while (const auto line = m_desktop.take()) {
                heardAtNs = nowNs();
                take(*line);
            }
            serveWaiting();
            // A supervisor has its own clock, and last words that are worth relaying.
            if (m_patience && nowNs() - heardAtNs > m_patience->count() * (m_run ? 2 : 1)) {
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

    /// Requests are served in order: only heartbeats overtake an errand.
    void serveWaiting() {
        if (const auto reply = m_errand ? m_errand->reply() : std::nullopt) {
            m_desktop.send(*reply);
            m_errand.reset();
        }
        for (; !m_errand && !m_waiting.empty(); m_waiting.pop_front()) {
            answer(m_waiting.front());
        }
    }

    void answer(const Request& request) {
        Reply reply{request.id};
        try {
            if (const auto* probe = std::get_if<Probe>(&request.body)) {
                m_patience = probe->patience;
                recover();
                reply.facts = collectFacts();
                reply.facts->emplace("clock_ns", std::to_string(nowNs()));
            } else if (Errand::serves(request)) {
                startErrand(request);
                return;
            } else if (const auto* start = std::get_if<Start>(&request.body)) {
                startRun(request.id, {checkedPlan(start->plan), start->ticket, start->pairing});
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
                throw usageFailure("no-run", "No run is going on.", "Start one first.");
            }
        } catch (const Failure& failure) {
            reply.failure = failure;
        }
        m_desktop.send(encodeMessage(reply));
    }

    static void recover() {
        try {
            undoAbandonedTracing();
            undoAbandonedTrials();
        } catch (const Failure&) {
            return; // measuring needs no journal, and a survey reports the trouble
        }
    }

    [[nodiscard]] Nanoseconds knownPatience() const {
        if (!m_patience) {
            throw protocolError("A request came before the target was probed.");
        }
        return *m_patience;
    }

    void startErrand(const Request& request) {
        if (!m_guard && std::holds_alternative<Apply>(request.body)) {
            m_guard = forkGuard([this] { undoAbandonedTrials(m_id); }).lifeline;
        }
        m_errand = std::make_unique<Errand>(request, m_id, knownPatience(), m_guard.get());
    }

    /// The child is not bound to us: it learns of our end from the socket, of which this returns
    /// our end.
    static std::pair<pid_t, Descriptor> forkRun(std::vector<int> keep,
                                                const std::function<void(Descriptor)>& body) {
        Descriptor ours;
        Descriptor theirs = pairWith(ours);
        const pid_t child = theirs ? fork() : -1;
        if (child < 0) {
            throw noProcess(errno);
        }
        if (child > 0) {
            return {child, std::move(ours)};
        }
        setsid();
        prctl(PR_SET_NAME, "latlab-run");
        keep.push_back(theirs.get());
        keepOnly(keep);
        try {
            body(std::move(theirs));
        } catch (...) {
            _exit(1);
        }
        _exit(0);
    }

    void startRun(std::int64_t requestId, const Start& start) {
        const Nanoseconds patience = knownPatience();
        const RunPlan& plan = start.plan;
        const CpuList measured = chosenCpus(plan.settings.text("cpus"));
        if (const auto reason = whyUnavailable(plan.test, collectFacts(), plan.settings)) {
            throw Failure(*reason);
        }
        const bool detached = start.ticket.detached;
        if (detached && !hasEnd(plan)) {
            throw protocolError("A detached run was asked for without an end.");
        }
        BusyLock lock =
            start.pairing && start.pairing->sharesMachine ? BusyLock() : BusyLock(patience);
        undoAbandonedTracing(); // a tracer that is left over would spoil any test
        dropRun();              // it has ended, or we would not have the lock
        keepOff(measured);
        auto [supervisor, socket] = forkRun(lock.descriptors(), [&](Descriptor own) {
            if (fchdir(openStateFolder().get()) == 0) { // a run must keep no user's folder busy
                supervise(std::move(own), std::move(lock), requestId, start, patience);
            }
        });
        if (detached) {
            m_detached.push_back(supervisor);
        }
        m_run = std::make_unique<RunLink>(supervisor, detached ? start.ticket.uuid : "",
                                          std::move(socket));
    }

    /// Links up with a detached run's supervisor, if there is a socket, and lets it answer.
    bool pass(const Request& request, const std::string& uuid, Descriptor socket) {
        if (!socket) {
            return false;
        }
        dropRun();
        m_run = std::make_unique<RunLink>(0, uuid, std::move(socket));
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
    std::unique_ptr<RunLink> m_run;
    std::vector<pid_t> m_detached; ///< Children to reap whenever they end.
    std::unique_ptr<Errand> m_errand;
    std::deque<Request> m_waiting;
    std::optional<Nanoseconds> m_patience;
};

} // namespace

void serveConnection() {
    Connection().serve();
}

} // namespace latlab::agent
