// The tracefs instances of a run, and the global settings that they need.
//
// Both outlive a crash, and hwlat goes on spinning with interrupts off. So each is written to the
// state folder first, and undone by this object, by its guard or by the next connection.
#pragma once

#include "agent/system/process.h"
#include "agent/trace/instance.h"

namespace latlab::agent {

inline constexpr const char* tracefsRoot = "/sys/kernel/tracing";

/// "ready", "denied", "unmounted" or "absent".
std::string tracefsState();

class Tracing {
public:
    Tracing();
    Tracing(const Tracing&) = delete;
    Tracing& operator=(const Tracing&) = delete;
    ~Tracing();

    /// Adds an instance on the monotonic clock. Its name ends with the role.
    TraceInstance addInstance(const std::string& role);
    /// Adds an instance that is read as text. It is refused while another latency tracer runs,
    /// since those tracers share their settings.
    TraceInstance addTextInstance();

    /// These take a path inside tracefs. A missing file is skipped only if it is optional.
    void setGlobal(const std::string& file, const std::string& value, bool optional = false);
    /// Defines a synthetic event, whose name all instances share.
    void addSynthetic(const std::string& definition);
    void addTrigger(const TraceInstance& instance, const std::string& event,
                    const std::string& trigger);

    [[nodiscard]] pid_t guard() const { return m_guard.pid; }

private:
    using Writes = std::vector<std::pair<std::string, std::string>>;

    void save() const;
    void append(Writes& record, const std::string& path, const std::string& line);

    std::string m_root = tracefsRoot;
    std::string m_owner = ownIdentity();
    std::vector<std::string> m_instances;
    Writes m_oldValues;
    Writes m_triggers;
    Writes m_synthetics;
    Guard m_guard;
};

/// Undoes the tracing of a run that has ended, or that of the owner given.
void undoAbandonedTracing(const std::string& ended = {});

} // namespace latlab::agent
