// The release of the running kernel.
#pragma once

namespace latlab::agent {

bool kernelIsAtLeast(int major, int minor);

} // namespace latlab::agent
