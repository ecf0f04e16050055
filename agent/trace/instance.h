// One tracefs instance: its files, its buffers and its events.
#pragma once

#include "agent/common/util/failure.h"
#include "agent/common/util/units.h"
#include "agent/trace/records.h"

namespace latlab::agent {

Failure tracerRefused(const std::string& what, int error);

/// Does not own the instance: the Tracing that made it removes it. Events are named like
/// "sched/sched_switch".
class TraceInstance {
public:
    explicit TraceInstance(std::string path) : m_path(std::move(path)) {}

    [[nodiscard]] const std::string& path() const { return m_path; }
    [[nodiscard]] bool has(const std::string& event) const;

    /// These throw if the kernel refuses.
    void set(const std::string& file, const std::string& value) const;
    [[nodiscard]] EventFormat format(const std::string& event) const;
    EventFormat enable(const std::string& event, const std::string& filter = {}) const;
    /// Skips the options that an old kernel lacks.
    void setOptions(std::initializer_list<const char*> options) const;

    /// Prepares it for reading pages from these CPUs only, with tracing still off. Each CPU gets a
    /// buffer of the wanted size, or less on a small board. Returns that size.
    std::size_t prepareBuffers(const CpuList& cpus, std::size_t wantedKib) const;

private:
    std::string m_path;
};

/// sched_waking, which fires in the waker, or sched_wakeup before Linux 4.3.
inline std::string wakingEventOf(const TraceInstance& instance) {
    return instance.has("sched/sched_waking") ? "sched/sched_waking" : "sched/sched_wakeup";
}

/// The bits of sched_switch's prev_state that say that a task went to sleep or ended. Linux 4.14.64
/// to 4.19 may have them all one place too high, with 1 for a task that is still runnable.
std::int64_t sleepingStates(const TraceInstance& instance);
/// The same, found from the printed trace of a thread that had an interruptible sleep.
std::int64_t sleepingStatesIn(std::string_view trace);
/// Sleeps once under this instance, which must be empty, and returns the printed trace.
std::string traceOfSleep(const TraceInstance& instance);

} // namespace latlab::agent
