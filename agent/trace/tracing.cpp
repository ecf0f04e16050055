#include "agent/trace/tracing.h"

#include "agent/protocol/json.h"
#include "agent/protocol/kernel_text.h"
#include "agent/protocol/text.h"
#include "agent/run/state_folder.h"
#include "agent/system/clock.h"
#include "agent/system/files.h"

#include <fcntl.h>
#include <ranges>
#include <sys/file.h>
#include <sys/stat.h>

namespace latlab::agent {
namespace {

constexpr const char* recordName = "tracing";

std::string bootId() {
    return readText("/proc/sys/kernel/random/boot_id").value_or("");
}

Failure tracerRefused(const std::string& what, int error) {
    return targetFailure("tracer-refused",
                         "The target refused " + what + ": " + errorText(error) + ".",
                         "End any other tracing there, such as rtla, hwlatdetect or trace-cmd.");
}

void refuseOtherTracers(const std::string& root) {
    auto files = pathsMatching(root + "/instances/*/current_tracer");
    files.push_back(root + "/current_tracer");
    for (const std::string& file : files) {
        const std::string tracer = readText(file).value_or("");
        if (tracer == "hwlat" || tracer == "timerlat" || tracer == "osnoise") {
            throw targetFailure(
                "busy", "The " + tracer + " tracer is already running on the target.",
                "End the program that uses it, or write nop to " + printable(file) + ".");
        }
    }
}

/// Removing an instance stops its tracer. It is busy until its reader, who is dying, has gone.
bool removeInstance(const std::string& instance) {
    for (const std::int64_t limitNs = nowNs() + 3 * nsPerSecond;
         rmdir(systemPath(instance).c_str()) != 0; sleepNs(10 * nsPerMs)) {
        if (errno != EBUSY || nowNs() > limitNs) {
            return errno != EBUSY;
        }
    }
    return true;
}

} // namespace

Tracefs findTracefs() {
    Tracefs found{"absent"};
    for (const std::string root : {"/sys/kernel/tracing", "/sys/kernel/debug/tracing"}) {
        if (access(systemPath(root + "/instances").c_str(), W_OK) == 0) {
            return {"ready", root};
        }
        const bool hidden = errno != ENOENT;
        if (exists(root) && found.state == "absent") {
            found.state = hidden ? "denied" : "unmounted";
        }
    }
    return found;
}

Tracing::Tracing() : m_instance(m_root + "/instances/latlab-" + std::to_string(getpid())) {
    refuseOtherTracers(m_root);
    m_guard = forkGuard([this] { undoAbandonedTracing(m_owner); });
    save();
    if (mkdir(systemPath(m_instance).c_str(), 0700) != 0) {
        throw tracerRefused("a tracing instance", errno);
    }
    set("trace_clock", "mono");
    // An instance inherits the options that shape its lines. Old kernels lack some.
    for (const char* option : {"noraw", "nohex", "nobin", "nofields", "nolatency-format",
                               "context-info", "nostacktrace", "nouserstacktrace"}) {
        writeText(m_instance + "/trace_options", option);
    }
}

Tracing::~Tracing() {
    try {
        undoAbandonedTracing(m_owner);
    } catch (...) {
        return; // the guard tries again
    }
}

void Tracing::save() const {
    const Json record = {
        {"owner", m_owner}, {"boot_id", bootId()}, {"instance", m_instance}, {"old", m_oldValues}};
    if (!writeState(openStateFolder(), recordName, dumped(record))) {
        throw targetFailure("no-state-folder",
                            "The agent cannot note how to undo its tracing: " + errorText(errno) +
                                ".",
                            "Free some space in /run on the target.");
    }
}

void Tracing::setGlobal(const std::string& file, const std::string& value, bool optional) {
    const std::string path = m_root + '/' + file;
    const auto old = readText(path);
    if (!old && optional) {
        return;
    }
    if (old) {
        m_oldValues.emplace_back(path, chosenWord(*old));
        save();
    }
    if (const int error = old ? writeText(path, value) : errno; error != 0) {
        throw tracerRefused(value + " for " + file, error);
    }
}

void Tracing::set(const std::string& file, const std::string& value) const {
    if (const int error = writeText(m_instance + '/' + file, value); error != 0) {
        throw tracerRefused(value + " for " + file, error);
    }
}

void undoAbandonedTracing(const std::string& ended) {
    const Descriptor folder = openStateFolder();
    flock(folder.get(), LOCK_EX);
    const auto text = readState(folder, recordName);
    if (!text) {
        return;
    }
    const Json record = Json::parse(*text, nullptr, false);
    if (record.is_object() && record.value("boot_id", "") == bootId()) {
        const std::string owner = record.value("owner", "");
        if (owner != ended && stillLives(owner)) {
            return;
        }
        const std::string instance = record.value("instance", "");
        if (!removeInstance(instance)) {
            throw targetFailure("busy", "An earlier run's tracer cannot be stopped.",
                                "End whatever reads " + printable(instance) + " on the target.");
        }
        // Backwards, since each value was allowed beside those before it.
        const auto old = record.value("old", std::vector<std::pair<std::string, std::string>>());
        for (const auto& [path, value] : std::views::reverse(old)) {
            writeText(path, value);
        }
    }
    unlinkat(folder.get(), recordName, 0);
}

} // namespace latlab::agent
