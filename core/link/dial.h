// Opens a TCP connection that can be cancelled, and names the reason when it cannot.
#pragma once

#include "agent/common/util/descriptor.h"
#include "core/link/ssh_config.h"

#include <chrono>

namespace latlab {

Descriptor dial(const SshHost& host, std::chrono::nanoseconds timeout, const Dialogue& dialogue);

} // namespace latlab
