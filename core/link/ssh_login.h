// Logs in with whatever the server and the user have in common.
#pragma once

#include "core/link/ssh_config.h"

#include <libssh/libssh.h>

namespace latlab {

/// Tries the methods that the configuration allows, as ssh would. Secrets are not kept after use.
void logIn(ssh_session session, const SshHost& host, Nanoseconds timeout, const Dialogue& dialogue);

} // namespace latlab
