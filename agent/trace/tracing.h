// A tracefs instance of the run's own, and the global settings that its tracer needs.
//
// Both outlive a crash, and hwlat goes on spinning with interrupts off. So each is written to the
// state folder first, and undone by this object, by its guard or by the next connection.
#pragma once

#include "agent/system/process.h"

namespace latlab::agent {

struct Tracefs {
    std::string state; ///< "ready", "denied", "unmounted" or "absent".
    std::string root{};
};
Tracefs findTracefs();

class Tracing {
public:
    /// Refuses while somebody else's latency tracer runs, since its settings are shared.
    Tracing();
    Tracing(const Tracing&) = delete;
    Tracing& operator=(const Tracing&) = delete;
    ~Tracing();

    /// These take a path inside tracefs and inside the instance. A missing file is passed over
    /// only if it is optional.
    void setGlobal(const std::string& file, const std::string& value, bool optional = false);
    void set(const std::string& file, const std::string& value) const;

    [[nodiscard]] const std::string& instance() const { return m_instance; }
    [[nodiscard]] pid_t guard() const { return m_guard.pid; }

private:
    void save() const;

    std::string m_root = findTracefs().root;
    std::string m_owner = ownIdentity();
    std::string m_instance;
    std::vector<std::pair<std::string, std::string>> m_oldValues;
    Guard m_guard;
};

/// Undoes the tracing of a run that has ended, or that of the owner given.
void undoAbandonedTracing(const std::string& ended = {});

} // namespace latlab::agent
