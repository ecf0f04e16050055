// Logs in with whatever the server and the user have in common.
#pragma once

#include "core/link/ssh_config.h"

#include <libssh/libssh.h>

namespace latlab {

/// Tries the methods that the configuration allows, as ssh would. Secrets are used at once and not
/// kept.
void logIn(ssh_session session, const SshHost& host, Nanoseconds patience,
           const Dialogue& dialogue);

} // namespace latlab
