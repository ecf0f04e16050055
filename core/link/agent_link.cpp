#include "core/link/agent_link.h"

#include "agent/common/util/text.h"
#include "agent/common/wire/wire.h"
#include "core/link/agent_files.h"
#include "core/link/agent_install.h"
#include "core/link/console_transport.h"
#include "core/link/ssh_transport.h"
#include "core/link/via_transport.h"
#include "core/model/target_facts.h"
#include "core/util/child_process.h"

#include <thread>

namespace latlab {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view sudoPrompt = "LATLAB-SUDO-PASSWORD";
/// Each heartbeat costs the target CPU time, so there are no more than its timeout needs.
Nanoseconds heartbeatPeriod(Nanoseconds timeout) {
    return std::clamp<Nanoseconds>(timeout / 10, 250ms, 1s);
}
/// pkexec asks for a password in its own window, so this timeout must allow for a person.
constexpr auto pkexecTimeout = 5min;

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

AgentLink::AgentLink(const Target& target, const Dialogue& dialogue)
    : m_log(target), m_timeout(target.timeout) {
    std::string path;
    if (target.isLocal()) {
        m_transport = std::make_unique<LocalTransport>();
        path = localAgent(target);
    } else if (const auto line = consoleAt(target.address)) {
        m_slow.emplace(*line);
        dialogue.enter(Step::Reach);
        auto console = std::make_unique<ConsoleTransport>(*line, m_timeout, dialogue);
        dialogue.enter(Step::Install);
        path = console->agentPath = installAgent(
            *console, target, dialogue, std::bind_front(&ConsoleTransport::upload, console.get()));
        m_transport = std::move(console);
    } else {
        dialogue.enter(Step::Reach);
        if (target.isVia()) {
            m_log.note("Asking the target's command for a shell");
            m_transport = std::make_unique<ViaTransport>(target.viaCommand());
            m_transport->run({"true"}, {}, m_timeout, dialogue); // so that errors show at this step
        } else {
            logLibssh(true);
            m_transport = connectBySsh(target, dialogue);
            logLibssh(false);
        }
        dialogue.enter(Step::Install);
        path = installAgent(*m_transport, target, dialogue);
    }
    dialogue.enter(Step::Handshake);
    m_log.note("Starting " + path + (target.rootAccess == RootAccess::None ? "" : " as root"));
    m_channel = m_transport->start(agentCommand(target, path));
    awaitMarker(target, dialogue);
    shakeHands(target.isLocal() ? m_timeout : agentTimeout(dialogue), dialogue);
    for (const auto& [label, value] : describeTarget(m_facts)) {
        m_log.note(label + ": " + value, agentLog);
    }
}

void AgentLink::fill(std::chrono::milliseconds wait) {
    constexpr std::size_t keptErrorBytes = 4096;
    const Received received = m_channel->read(wait);
    m_lines.append(received.output);
    m_errors += received.errors;
    if (!received.errors.empty()) {
        m_log.note("Standard error: " + received.errors, agentLog);
    }
    if (m_errors.size() > keptErrorBytes) {
        m_errors.erase(0, m_errors.size() - keptErrorBytes);
    }
    m_ended = received.ended;
}

void AgentLink::awaitMarker(const Target& target, const Dialogue& dialogue) {
    const Nanoseconds timeout = target.rootAccess == RootAccess::Pkexec ? pkexecTimeout : m_timeout;
    auto limit = Clock::now() + timeout;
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
            limit = Clock::now() + timeout;
        }
    }
    const std::string how = m_ended ? m_channel->howItEnded().value_or("lost its link")
                                    : "did not answer within " + exactTime(timeout);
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

/// The agent times out by the target's clock. An emulated board's clock can run hundreds of times
/// too fast while it is idle, and its agent then has to wait for the connection itself to end.
Nanoseconds AgentLink::agentTimeout(const Dialogue& dialogue) {
    constexpr Nanoseconds longest = 24h;
    const auto begin = Clock::now();
    const Nanoseconds first = shakeHands(longest, dialogue);
    std::this_thread::sleep_for(50ms);
    const Nanoseconds passed = shakeHands(longest, dialogue) - first;
    return passed > (Clock::now() - begin) * 3 / 2 ? longest : m_timeout;
}

Nanoseconds AgentLink::shakeHands(Nanoseconds timeout, const Dialogue& dialogue) {
    m_heardAt = m_beatAt = Clock::now();
    send({0, Handshake{timeout}});
    for (const auto limit = Clock::now() + m_timeout * 2; Clock::now() < limit;) {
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
    if (m_slow && !std::holds_alternative<Heartbeat>(request.body)) {
        m_slow->add(request);
        writeWaiting();
    } else {
        write(request);
    }
}

void AgentLink::writeWaiting() {
    while (const auto request = m_slow->next()) {
        write(*request);
    }
}

void AgentLink::write(const Request& request) {
    m_log.note(request);
    m_channel->write(encodeRequest(request) + '\n');
}

std::optional<AgentMessage> AgentLink::receive(std::chrono::milliseconds wait) {
    m_heardAt = std::max(m_heardAt, m_channel->progressAt());
    if (m_channel->isSilent()) {
        m_heardAt = m_beatAt = Clock::now();
    }
    if (Clock::now() - m_beatAt >= heartbeatPeriod(m_timeout)) {
        m_beatAt = Clock::now();
        send({0, Heartbeat{}});
    }
    // A little early, so that the silence is noticed within the timeout.
    const auto silentAt = m_heardAt + m_timeout - m_timeout / 25;
    auto line = m_lines.take();
    if (!line && !m_ended) {
        const auto dutyAt = std::min(silentAt, m_beatAt + heartbeatPeriod(m_timeout));
        fill(std::clamp(std::chrono::ceil<std::chrono::milliseconds>(dutyAt - Clock::now()), 0ms,
                        wait));
        line = m_lines.take();
    }
    if (line) {
        m_heardAt = Clock::now();
        AgentMessage message = decodeMessage(*line);
        m_log.note(message);
        if (m_slow) {
            m_slow->complete(message);
            writeWaiting();
        }
        return message;
    }
    if (m_ended) {
        throw endFailure();
    }
    if (Clock::now() > silentAt) {
        throw brokenFailure(
            "link-silent",
            "The connection is lost or the target hangs: nothing has come from it for " +
                exactTime(m_timeout) + ".",
            "Check the cable and the board. If it is only slow under load, "
            "lengthen the target's time-out (--timeout, or More settings on the Connection page).");
    }
    return std::nullopt;
}

Failure AgentLink::endFailure() {
    const auto how = m_channel->howItEnded();
    if (how == "exited with status 0") {
        return brokenFailure(
            "agent-died",
            "The agent ended, because it had received nothing from this computer for " +
                exactTime(m_timeout) + " by its own clock.",
            "Connect again. If the link or this computer is slow, lengthen the "
            "target's time-out (--timeout, or More settings on the Connection page).");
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
