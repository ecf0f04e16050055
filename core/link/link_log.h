// What the log says about one link, without the secrets that may pass over it.
#pragma once

#include "agent/common/wire/messages.h"
#include "core/model/target.h"
#include "core/util/log.h"

namespace latlab {

class LinkLog {
public:
    explicit LinkLog(const Target& target);

    /// The target's own command is taken out of the text, since it may hold a password.
    void note(std::string text, const QLoggingCategory& (*category)() = linkLog) const;
    /// The kind of a request, and what a message reports. Heartbeats and samples are left out.
    void note(const Request& request) const;
    void note(const AgentMessage& message) const;

private:
    std::string m_name;
    std::string m_command;
};

/// Sends libssh's log on this thread to ours: each step, or only its warnings.
void logLibssh(bool eachStep);
std::string libsshVersion();

} // namespace latlab
