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

#include <cerrno>
#include <deque>
#include <memory>
#include <sys/prctl.h>
#include <sys/wait.h>

namespace latlab::agent {
namespace {

/// The connection's end of the socket to a supervisor.
struct RunLink {
    RunLink(pid_t supervisor, Descriptor connected)
        : supervisor(supervisor), socket(std::move(connected)),
          stream(socket.get(), socket.get(), maxMessageBytes) {}

    pid_t supervisor;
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
            int status = 0;
            waitpid(m_run->supervisor, &status, 0);
            m_run.reset();
            if (status != 0) {
                m_desktop.send(encodeMessage(RunLost{describeExit(status)}));
            }
        }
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
            } else if (Errand::serves(request)) {
                startErrand(request);
                return;
            } else if (const auto* start = std::get_if<Start>(&request.body)) {
                startRun(request.id, checkedPlan(start->plan));
                return; // the supervisor replies
            } else if (std::holds_alternative<Unknown>(request.body)) {
                throw targetFailure("unknown-request", "The agent does not know this request.",
                                    "Use the agent from the same version of Latency Lab.");
            } else if (m_run) {
                m_run->stream.send(encodeRequest(request));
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

    void startRun(std::int64_t requestId, const RunPlan& plan) {
        const Nanoseconds patience = knownPatience();
        const CpuList measured = chosenCpus(plan.settings.text("cpus"));
        if (const auto reason = whyUnavailable(plan.test, collectFacts(), plan.settings)) {
            throw Failure(*reason);
        }
        RunSlot slot = claimRunSlot(patience);
        undoAbandonedTracing(); // a tracer that is left over would spoil any test
        if (m_run) {            // it has ended, or we would not have the lock
            const pid_t previous = m_run->supervisor;
            m_run.reset();
            waitpid(previous, nullptr, 0);
        }
        keepOff(measured);
        Descriptor client = std::move(slot.client);
        const pid_t supervisor = fork();
        if (supervisor < 0) {
            throw noProcess(errno);
        }
        if (supervisor == 0) {
            // Not bound to us: it learns of our end from the socket, and then ends the run.
            setsid();
            prctl(PR_SET_NAME, "latlab-run");
            keepOnly({slot.lock.inFolder.get(), slot.lock.onMachine.get(), slot.listener.get()});
            try {
                supervise(std::move(slot), requestId, plan, patience);
            } catch (...) {
                _exit(1);
            }
            _exit(0);
        }
        m_run = std::make_unique<RunLink>(supervisor, std::move(client));
    }

    LineStream m_desktop{STDIN_FILENO, STDOUT_FILENO, maxRequestBytes};
    std::string m_id = ownIdentity();
    Descriptor m_guard;
    std::unique_ptr<RunLink> m_run;
    std::unique_ptr<Errand> m_errand;
    std::deque<Request> m_waiting;
    std::optional<Nanoseconds> m_patience;
};

} // namespace

void serveConnection() {
    Connection().serve();
}

} // namespace latlab::agent
