// Boots a kernel from /boot once, past the boot loader.
#pragma once

#include "agent/common/wire/messages.h"

namespace latlab::agent {

/// Returns once the kernel is loaded. The target shuts down a moment later.
void bootOnce(const Boot& request);

} // namespace latlab::agent
