// Chooses how an SSH target is reached: with libssh, which can ask the user questions, or with ssh
// itself where the configuration needs something that libssh lacks.
#pragma once

#include "core/model/target.h"
#include "core/util/channel.h"

namespace latlab {

/// Returns a transport that is logged in, or throws.
std::unique_ptr<Transport> connectBySsh(const Target& target, const Dialogue& dialogue);

} // namespace latlab
