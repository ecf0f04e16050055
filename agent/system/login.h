// The login that the agent runs under, and what its end does to the processes that it leaves.
#pragma once

#include <string>
#include <sys/types.h>

namespace latlab::agent {

/// From /etc/passwd, or else "user 1000".
std::string userName(uid_t uid);

/// What systemd would end with the login: "session" if logind kills sessions, "user" for a user's
/// services that do not linger, or the name of the service of one SSH connection. Empty if nothing.
std::string endedAtLogout();

/// Makes SIGTERM, SIGINT and SIGHUP, which logind sends too, set a flag in this process. Children
/// that it forks still die of them.
void catchTermination();
bool toldToEnd();
/// The signal that did, or zero.
int endingSignal();

} // namespace latlab::agent
