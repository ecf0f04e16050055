// The log: what the lab, libssh and the agents did, for a bug report.
//
// Never log an answer to a question, a message as it goes over the wire, or a command that the user
// typed. Each can hold a password, a key or a token.
#pragma once

#include <QLoggingCategory>
#include <string>

namespace latlab {

Q_DECLARE_LOGGING_CATEGORY(appLog)
Q_DECLARE_LOGGING_CATEGORY(linkLog)
Q_DECLARE_LOGGING_CATEGORY(sshLog)
Q_DECLARE_LOGGING_CATEGORY(agentLog)
Q_DECLARE_LOGGING_CATEGORY(runLog)
Q_DECLARE_LOGGING_CATEGORY(storeLog)

/// From any thread. The text may be untrusted.
void logInfo(const QLoggingCategory& (*category)(), std::string_view text);

/// Keeps all lines from now on, Qt's included. If verbose, also prints them to standard error.
void startLog(bool verbose);
bool isLogVerbose();

/// The last 10,000 lines.
std::string logText();

} // namespace latlab
