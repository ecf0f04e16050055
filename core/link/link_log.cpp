#include "core/link/link_log.h"

#include "agent/common/util/text.h"

#include <libssh/callbacks.h>

namespace latlab {

LinkLog::LinkLog(const Target& target)
    : m_name(target.name.starts_with(viaPrefix) ? "via" : target.name),
      m_command(target.viaCommand()) {}

void LinkLog::note(std::string text, const QLoggingCategory& (*category)()) const {
    if (!m_command.empty()) { // messages quote it, whole or cut short
        text = QString::fromStdString(text)
                   .replace(QString::fromStdString(inQuotes(m_command)), "The target's command")
                   .toStdString();
    }
    logInfo(category, m_name + ": " + text);
}

void LinkLog::note(const Request& request) const {
    constexpr std::array names{"unknown", "heartbeat", "probe", "start",  "load",
                               "stop",    "survey",    "apply", "undo",   "keep",
                               "mark",    "adjust",    "nudge", "attach", "boot"};
    static_assert(names.size() == std::variant_size_v<Request::Body>);
    if (!std::holds_alternative<Heartbeat>(request.body)) {
        note("Request " + std::to_string(request.id) + ": " + names.at(request.body.index()));
    }
}

void LinkLog::note(const AgentMessage& message) const {
    const auto say = [this](const std::string& text) { note(text, agentLog); };
    const auto sayAll = [&](const std::vector<Warning>& warnings) {
        for (const Warning& warning : warnings) { // these may quote the user's load command
            say("Warning " + warning.id +
                (warning.id.starts_with("load-") ? "" : ": " + warning.message));
        }
    };
    if (const auto* reply = std::get_if<Reply>(&message)) {
        say("Reply " + std::to_string(reply->id) + ": " +
            (reply->failure ? reply->failure->id + ": " + reply->failure->message : "done"));
        sayAll(reply->setup ? reply->setup->warnings : std::vector<Warning>());
    } else if (const auto* update = std::get_if<Update>(&message)) {
        for (const Event& event : update->events) {
            if (event.kind != Event::Kind::Output && event.kind != Event::Kind::Mark) {
                say(std::string("Event ") + nameIn(eventKindNames, event.kind) + ' ' +
                    event.subject);
            }
        }
        sayAll(update->warnings);
        if (const auto& ending = update->ending) {
            say("The run is over, as " + stateName(ending->state) +
                (ending->failure ? ": " + ending->failure->message : ""));
        }
    } else if (const auto* lost = std::get_if<RunLost>(&message)) {
        say("The run is lost: " + lost->reason);
    }
}

void logLibssh(bool eachStep) {
    ssh_set_log_callback([](int /*priority*/, const char* /*function*/, const char* text,
                            void* /*data*/) { logInfo(sshLog, text); });
    ssh_set_log_level(eachStep ? SSH_LOG_PROTOCOL : SSH_LOG_WARNING); // higher levels dump packets
}

std::string libsshVersion() {
    return ssh_version(0);
}

} // namespace latlab
