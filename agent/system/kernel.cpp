#include "agent/system/kernel.h"

#include "agent/common/util/kernel_text.h"

#include <sys/utsname.h>

namespace latlab::agent {

bool kernelIsAtLeast(int major, int minor) {
    utsname names{};
    uname(&names);
    return releaseIsAtLeast(names.release, major, minor);
}

} // namespace latlab::agent
