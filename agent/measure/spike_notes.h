// How a measuring thread tells the supervisor of a spike, in shared memory and without waiting.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <span>
#include <vector>

namespace latlab::agent {

struct SpikeNote {
    std::int64_t latencyNs = 0;
    std::int64_t atNs = 0;
    int cpu = -1;
    int task = 0; ///< Zero for the measuring thread itself.
};

/// An alarm with this period is as good as off.
inline constexpr std::uint64_t alarmOffNs = std::uint64_t{1} << 50U;

class SpikeNotes {
public:
    /// Only samples above this are noted.
    std::atomic<std::int64_t> aboveNs{INT64_MAX};
    /// If set, a spike raises this flag, and writes a zero to each of these files.
    std::atomic<std::uint32_t>* stop = nullptr;
    std::array<int, 2> switches{-1, -1};
    /// By CPU: a perf clock that takes the kernel's stack when its period ends. The list is made
    /// before the workers are forked, so it is at the same address in each.
    std::span<const int> alarms;
    std::atomic<std::int64_t> alarmAfterNs{0};

    /// For the measuring thread, around a sleep that should end after this time.
    void setAlarm(std::int64_t sleepNs);
    void clearAlarm() const;
    /// For the measuring thread alone.
    void add(std::int64_t latencyNs, std::int64_t atNs, int task);
    /// For the supervisor alone.
    std::vector<SpikeNote> take();

private:
    std::array<SpikeNote, 64> m_notes{};
    std::atomic<std::uint32_t> m_added{0};
    std::atomic<std::uint32_t> m_taken{0};
    std::int64_t m_worstWaitingNs = 0;
    int m_alarm = -1;
};

} // namespace latlab::agent
