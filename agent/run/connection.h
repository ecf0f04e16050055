// The connection, which the desktop starts: it does the handshake, starts runs and relays them.
#pragma once

namespace latlab::agent {

/// Speaks the protocol on standard input and output until the desktop leaves or falls silent.
void serveConnection();

} // namespace latlab::agent
