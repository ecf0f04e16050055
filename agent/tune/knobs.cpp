#include "agent/tune/knobs.h"

#include "agent/common/util/text.h"
#include "agent/system/files.h"
#include "agent/system/threads.h"

#include <cerrno>

namespace latlab::agent {

Failure refusal(const std::string& reason) {
    return targetFailure("change-refused", reason, "");
}

void demand(int error, const std::string& what) {
    if (error != 0) {
        const bool needsRoot = (error == EACCES || error == EPERM) && geteuid() != 0;
        throw refusal((what.empty() ? "" : what + ": ") + errorText(error) +
                      (needsRoot ? " (it needs root)" : ""));
    }
}

void refuseLockUp(const ThreadFacts& thread, const std::string& cpus) {
    if (thread.isRealTime() && split(split(cpus, ',').front(), '-').front() == "0" &&
        neverSleeps(thread)) {
        throw refusal("The real-time thread " + thread.name +
                      " never sleeps, and could then lock up CPU 0");
    }
}

void requireRealSystem() {
    if (isFakeSystem()) {
        throw refusal("Only the files of a simulated system can be changed");
    }
}

} // namespace latlab::agent
