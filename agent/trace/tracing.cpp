#include "agent/trace/tracing.h"

#include "agent/common/util/kernel_text.h"
#include "agent/common/util/text.h"
#include "agent/common/wire/json.h"
#include "agent/system/clock.h"
#include "agent/system/files.h"
#include "agent/system/state_folder.h"

#include <ranges>
#include <sys/file.h>
#include <sys/stat.h>

namespace latlab::agent {
namespace {

constexpr const char* recordName = "tracing";

std::string bootId() {
    return readText("/proc/sys/kernel/random/boot_id").value_or("");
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

/// Removing an instance stops its tracer. The instance is busy until its dying reader has exited.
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

std::string tracefsState() {
    if (access(systemPath(tracefsRoot + std::string("/instances")).c_str(), W_OK) == 0) {
        return "ready";
    }
    const bool hidden = errno != ENOENT;
    return !exists(tracefsRoot) ? "absent" : hidden ? "denied" : "unmounted";
}

Tracing::Tracing() {
    m_guard = forkGuard([this] { undoAbandonedTracing(m_owner); });
}

TraceInstance Tracing::addInstance(const std::string& role) {
    TraceInstance instance(
        m_instances.emplace_back(m_root + "/instances/latlab-" + std::to_string(getpid()) + role));
    save();
    if (mkdir(systemPath(instance.path()).c_str(), 0700) != 0) {
        throw tracerRefused("a tracing instance", errno);
    }
    instance.set("trace_clock", "mono");
    // A new instance inherits the options that other users of tracing have set.
    instance.setOptions({"overwrite", "nostacktrace", "nouserstacktrace"});
    return instance;
}

TraceInstance Tracing::addTextInstance() {
    refuseOtherTracers(m_root);
    TraceInstance instance = addInstance("");
    instance.setOptions(
        {"noraw", "nohex", "nobin", "nofields", "nolatency-format", "context-info"});
    return instance;
}

Tracing::~Tracing() {
    try {
        undoAbandonedTracing(m_owner);
    } catch (...) {
        return; // the guard tries again
    }
}

void Tracing::save() const {
    const Json record = {{"owner", m_owner},         {"boot_id", bootId()},
                         {"instances", m_instances}, {"old", m_oldValues},
                         {"triggers", m_triggers},   {"synthetics", m_synthetics}};
    if (!writeState(openStateFolder(), recordName, dumped(record))) {
        throw targetFailure("no-state-folder",
                            "The agent cannot record how to undo its tracing: " + errorText(errno) +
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

void Tracing::append(Writes& record, const std::string& path, const std::string& line) {
    record.emplace_back(path, '!' + line);
    save();
    if (const int error = appendText(path, line); error != 0) {
        throw tracerRefused(inQuotes(line), error);
    }
}

void Tracing::addSynthetic(const std::string& definition) {
    append(m_synthetics, m_root + "/synthetic_events", definition);
}

void Tracing::addTrigger(const TraceInstance& instance, const std::string& event,
                         const std::string& trigger) {
    append(m_triggers, instance.path() + "/events/" + event + "/trigger", trigger);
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
        // Undo in reverse order, since each write was valid together with the earlier ones.
        const auto undo = [&](const char* kind, auto write) {
            const auto list =
                record.value(kind, std::vector<std::pair<std::string, std::string>>());
            for (const auto& [path, text] : std::views::reverse(list)) {
                write(path, text);
            }
        };
        undo("triggers", appendText);
        for (const std::string& instance : record.value("instances", std::vector<std::string>())) {
            if (!removeInstance(instance)) {
                throw targetFailure("busy", "An earlier run's tracer cannot be stopped.",
                                    "End whatever reads " + printable(instance) +
                                        " on the target.");
            }
        }
        undo("synthetics", appendText);
        undo("old", writeText);
    }
    unlinkat(folder.get(), recordName, 0);
}

} // namespace latlab::agent
