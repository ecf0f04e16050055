// The login session that the agent runs in, and what happens to its processes at logout.
#pragma once

#include <string>
#include <sys/types.h>

namespace latlab::agent {

/// From /etc/passwd, or else "user 1000".
std::string userName(uid_t uid);

/// What systemd would end at logout: "session" if logind kills sessions, "user" for a user's
/// services that do not linger, or the name of the service of one SSH connection. Empty if nothing.
std::string endedAtLogout();

/// Makes SIGTERM, SIGINT and SIGHUP (which logind also sends) set a flag in this process. These
/// signals still kill the children that it forks.
void catchTermination();
bool toldToEnd();
/// The signal that set the flag, or zero.
int endingSignal();

/// The home folder is needed because the supervisor's working directory is the state folder.
std::string homeFolder();

} // namespace latlab::agent
