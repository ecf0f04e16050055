// Opens a character device that a user has named.
#pragma once

#include "agent/protocol/descriptor.h"
#include "agent/protocol/failure.h"

namespace latlab::agent {

/// Throws for one that is not of the kernel's subsystem "tty" or "gpio", since merely opening
/// another, such as a watchdog, can do harm.
Descriptor openDevice(const std::string& path, const std::string& subsystem);

Failure deviceFailure(const std::string& path, const std::string& problem, const std::string& fix);

} // namespace latlab::agent
