// What loads share: their processes, their pace and their size.
#pragma once

#include "agent/load/loads.h"
#include "agent/system/clock.h"

namespace latlab::agent {

/// Runs the work, and puts any failure of it into the gauge.
void withComplaint(Gauge& gauge, const std::function<void()>& work);
void forkMember(Gauge& gauge, const std::function<void()>& work);

/// One for each CPU, unless the setting "workers" says otherwise.
std::int64_t crewSize(const LoadOrder& order);

/// A job whose workers are dealt out to the CPUs. It ends when any of them does, since what is left
/// is no longer the load that was asked for.
LoadJob crewJob(const LoadOrder& order, const std::function<void(Gauge&)>& work);

/// Keeps a worker to the setting "percent" of the time.
class Duty {
public:
    explicit Duty(const LoadOrder& order) : m_percent(order.settings.number("percent")) {}

    /// Call it between pieces of work. It returns true, so that it can head a loop.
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
    std::string name; ///< Of what is free.
};
Room memoryRoom();

struct LoadSize {
    std::int64_t mib = 0;
    std::vector<Warning> warnings{};

    /// Puts it among the job's effective settings.
    void noteIn(LoadJob& job) const;
};

/// The setting "size" for each of `count` users of the room. The default is `usualMib` as far as a
/// sixth of the total allows, so it is the same from run to run. Only if that would take more
/// than half of what is free does it shrink, with a warning. Throws if no size fits.
LoadSize fittingSize(const LoadOrder& order, std::int64_t usualMib, std::int64_t count,
                     const Room& room);

/// Throws if this many more processes would take over half of the available memory.
void refuseCrowd(std::int64_t processes);

/// Forks a child that exits at once, and waits for it.
void passThroughProcess();

/// The supervisor itself works in the state folder.
std::string homeFolder();

/// For a system call that failed with errno.
Failure loadError(const std::string& what);

} // namespace latlab::agent
