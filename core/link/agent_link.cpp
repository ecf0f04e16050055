#include "core/link/agent_link.h"

#include "agent/protocol/text.h"
#include "agent/protocol/wire.h"
#include "core/link/agent_files.h"
#include "core/link/agent_install.h"
#include "core/link/child_process.h"
#include "core/link/ssh_transport.h"
#include "core/link/via_transport.h"

#include <thread>

namespace latlab {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view sudoPrompt = "LATLAB-SUDO-PASSWORD";
/// Each one costs the target CPU time, so there are no more than its time-out needs.
Nanoseconds heartbeatPeriod(Nanoseconds patience) {
    return std::clamp<Nanoseconds>(patience / 10, 250ms, 1s);
}
/// pkexec asks in a window of its own, so its wait is for a person.
constexpr auto pkexecPatience = 5min;

Command agentCommand(const Target& target, const std::string& path) {
    if (target.rootAccess == RootAccess::None) {
        return {path};
    }
    if (target.rootAccess == RootAccess::Pkexec) {
        return {"pkexec", "--disable-internal-agent", path};
    }
    return {"sh", "-c", R"sh([ "$(id -u)" = 0 ] && exec "$1"; exec sudo -S -p "$2" -- "$1")sh",
            "sh", path, std::string(sudoPrompt)};
}

Failure rootRefused(const std::string& reason) {
    return targetFailure("root-refused", "Cannot start the agent as root: " + reason + ".",
                         "Check that this user may become root, or connect without root access.");
}

} // namespace

AgentLink::AgentLink(const Target& target, const Dialogue& dialogue) : m_patience(target.patience) {
    std::string path;
    if (target.isLocal()) {
        m_transport = std::make_unique<LocalTransport>();
        path = localAgent(target);
    } else {
        dialogue.enter(Step::Reach);
        if (target.isVia()) {
            m_transport = std::make_unique<ViaTransport>(target.viaCommand());
            m_transport->run({"true"}, {}, m_patience, dialogue); // so that this step can fail
        } else {
            m_transport = connectBySsh(target, dialogue);
        }
        dialogue.enter(Step::Install);
        path = installAgent(*m_transport, target, dialogue);
    }
    dialogue.enter(Step::Probe);
    m_channel = m_transport->start(agentCommand(target, path));
    awaitMarker(target, dialogue);
    probe(target.isLocal() ? m_patience : agentPatience(dialogue), dialogue);
}

void AgentLink::fill(std::chrono::milliseconds wait) {
    constexpr std::size_t keptErrorBytes = 4096;
    const Received received = m_channel->read(wait);
    m_lines.append(received.output);
    m_errors += received.errors;
    if (m_errors.size() > keptErrorBytes) {
        m_errors.erase(0, m_errors.size() - keptErrorBytes);
    }
    m_ended = received.ended;
}

void AgentLink::awaitMarker(const Target& target, const Dialogue& dialogue) {
    const Nanoseconds patience =
        target.rootAccess == RootAccess::Pkexec ? pkexecPatience : m_patience;
    auto limit = Clock::now() + patience;
    int passwordsGiven = 0;
    std::string banner;
    while (!m_ended && Clock::now() < limit) {
        dialogue.throwIfCancelled();
        fill(20ms);
        while (const auto line = m_lines.take()) {
            if (*line == std::string(startMarker) + std::to_string(protocolVersion)) {
                m_errors.clear();
                return;
            }
            if (line->starts_with(startMarker)) {
                throw targetFailure(
                    "agent-version",
                    "The agent speaks protocol " + inQuotes(line->substr(startMarker.size())) +
                        ", and this program " + std::to_string(protocolVersion) + ".",
                    "Build the agent from this version of Latency Lab.");
            }
            banner = printable(*line, 200);
        }
        if (target.rootAccess == RootAccess::Sudo && contains(m_errors, sudoPrompt)) {
            giveSudoPassword(target, dialogue, passwordsGiven++);
            limit = Clock::now() + patience;
        }
    }
    const std::string how = m_ended ? m_channel->howItEnded().value_or("lost its link")
                                    : "did not answer within " + exactTime(patience);
    const std::string words = lastWords(m_errors.empty() ? banner : m_errors);
    if (target.rootAccess != RootAccess::None) {
        throw rootRefused((target.rootAccess == RootAccess::Sudo ? "sudo " : "pkexec ") + how +
                          words);
    }
    throw targetFailure("agent-failed", "The agent " + how + " instead of starting" + words + ".",
                        "Check that it is built for this target's processor and kernel.");
}

void AgentLink::giveSudoPassword(const Target& target, const Dialogue& dialogue, int attempt) {
    m_errors.clear();
    const Answer password =
        attempt >= 3 ? std::nullopt
                     : dialogue.ask({Question::Kind::Secret,
                                     std::string(attempt > 0 ? "That was wrong. " : "") +
                                         "Password for sudo on " + displayName(target.name) + ":"});
    if (!password) {
        Failure failure = rootRefused(attempt > 0 ? "the password for sudo was wrong"
                                                  : "sudo wants a password, and none was given");
        failure.fix = "Type it in the window or on a terminal. A script needs NOPASSWD in sudoers.";
        throw Failure(failure);
    }
    m_channel->write(*password + '\n');
}

/// The agent times out by the target's clock. An emulated board's can run hundreds of times too
/// fast while it is idle, and its agent then has to wait for the connection itself to end.
Nanoseconds AgentLink::agentPatience(const Dialogue& dialogue) {
    constexpr Nanoseconds longest = 24h;
    const auto begin = Clock::now();
    const Nanoseconds first = probe(longest, dialogue);
    std::this_thread::sleep_for(50ms);
    const Nanoseconds passed = probe(longest, dialogue) - first;
    return passed > (Clock::now() - begin) * 3 / 2 ? longest : m_patience;
}

Nanoseconds AgentLink::probe(Nanoseconds patience, const Dialogue& dialogue) {
    m_heardAt = m_beatAt = Clock::now();
    send({0, Probe{patience}});
    for (const auto limit = Clock::now() + m_patience * 2; Clock::now() < limit;) {
        dialogue.throwIfCancelled();
        const auto message = receive(20ms);
        const auto* reply = message ? std::get_if<Reply>(&*message) : nullptr;
        if (reply != nullptr && reply->facts) {
            m_facts = *reply->facts;
            const auto clock = m_facts.extract("clock_ns");
            return Nanoseconds(
                std::max<std::int64_t>(parseInteger(clock ? clock.mapped() : "").value_or(0), 0));
        }
    }
    throw protocolError("The agent did not describe its target.");
}

void AgentLink::send(const Request& request) {
    m_channel->write(encodeRequest(request) + '\n');
}

std::optional<AgentMessage> AgentLink::receive(std::chrono::milliseconds wait) {
    if (Clock::now() - m_beatAt >= heartbeatPeriod(m_patience)) {
        m_beatAt = Clock::now();
        send({0, Heartbeat{}});
    }
    // A little early, so that it is noticed within the time-out.
    const auto silentAt = m_heardAt + m_patience - m_patience / 25;
    auto line = m_lines.take();
    if (!line && !m_ended) {
        const auto dutyAt = std::min(silentAt, m_beatAt + heartbeatPeriod(m_patience));
        fill(std::clamp(std::chrono::ceil<std::chrono::milliseconds>(dutyAt - Clock::now()), 0ms,
                        wait));
        line = m_lines.take();
    }
    if (line) {
        m_heardAt = Clock::now();
        return decodeMessage(*line);
    }
    if (m_ended) {
        throw endFailure();
    }
    if (Clock::now() > silentAt) {
        throw brokenFailure("link-silent",
                            "The link is cut or the target hangs: nothing has come from it for " +
                                exactTime(m_patience) + ".",
                            "Check the cable and the board. If it is only slow under load, "
                            "lengthen the target's time-out (--timeout).");
    }
    return std::nullopt;
}

Failure AgentLink::endFailure() {
    const auto how = m_channel->howItEnded();
    if (how == "exited with status 0") {
        return brokenFailure(
            "agent-died",
            "The agent ended, because it had heard nothing from this computer for " +
                exactTime(m_patience) + " by its own clock.",
            "Connect again. If the link or this computer is slow, lengthen the "
            "target's time-out (--timeout).");
    }
    if (how) {
        return brokenFailure("agent-died", "The agent " + *how + lastWords(m_errors) + ".",
                             "Look in the target's kernel log (dmesg) for a lack of memory, then "
                             "connect again.");
    }
    return brokenFailure("link-lost", "The SSH connection to the target was lost.",
                         "Check the cable and the board, then connect again.");
}

} // namespace latlab
