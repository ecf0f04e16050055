// Helpers for loads: starting workers, pacing them and choosing a size.
#pragma once

#include "agent/loads/load_job.h"
#include "agent/system/clock.h"

namespace latlab::agent {

/// Runs the work, and puts any failure of it into the gauge.
void reportingErrors(Gauge& gauge, const std::function<void()>& work);
void forkMember(Gauge& gauge, const std::function<void()>& work);

/// One for each CPU, unless the setting "workers" says otherwise.
std::int64_t numberOfWorkers(const LoadOrder& order);

/// A job whose workers are spread over the CPUs. It ends when any worker ends, since the rest are
/// no longer the load that was asked for.
LoadJob workersJob(const LoadOrder& order, const std::function<void(Gauge&)>& work);

/// Limits a worker's busy time to the setting "percent".
class Duty {
public:
    explicit Duty(const LoadOrder& order) : m_percent(order.settings.get(key::percent)) {}

    /// Call it between pieces of work. It returns true, so that it can be a loop condition.
    bool pace();

private:
    std::int64_t m_percent;
    std::int64_t m_busySinceNs = nowNs();
};

inline constexpr std::int64_t bytesPerMib = 1 << 20;

/// The memory or the disk that a load takes its size from.
struct Room {
    std::int64_t totalBytes = 0;
    std::int64_t freeBytes = 0;
    std::string name; ///< What messages call the free space.
};
Room memoryRoom();

struct LoadSize {
    std::int64_t mib = 0;
    std::vector<Warning> warnings{};

    /// Adds the size to the job's effective settings.
    void noteIn(LoadJob& job) const;
};

/// The setting "size" for each of `count` users of the space. The default is `usualMib`, limited to
/// a sixth of the total, so it is the same in every run. It shrinks, with a warning, only if it
/// would take more than half of the free space. Throws if no size fits.
LoadSize fittingSize(const LoadOrder& order, std::int64_t usualMib, std::int64_t count,
                     const Room& room);

/// Throws if this many more processes would take over half of the available memory.
void requireMemoryFor(std::int64_t processes);

/// Forks a child that exits at once, and waits for it.
void passThroughProcess();

/// For a system call that failed with errno.
Failure loadError(const std::string& what, const std::string& fix = {});

} // namespace latlab::agent
