// How a measuring thread tells the supervisor of a spike, in shared memory and without waiting.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <vector>

namespace latlab::agent {

struct SpikeNote {
    std::int64_t latencyNs = 0;
    std::int64_t atNs = 0;
    int cpu = -1;
    int task = 0; ///< Zero for the measuring thread itself.
};

class SpikeNotes {
public:
    /// Only samples above this are noted.
    std::atomic<std::int64_t> aboveNs{INT64_MAX};
    /// If set, a spike raises this flag, and writes a zero to each of these files.
    std::atomic<std::uint32_t>* stop = nullptr;
    std::array<int, 2> switches{-1, -1};

    /// For the measuring thread alone.
    void add(std::int64_t latencyNs, std::int64_t atNs, int task);
    /// For the supervisor alone.
    std::vector<SpikeNote> take();

private:
    std::array<SpikeNote, 64> m_notes{};
    std::atomic<std::uint32_t> m_added{0};
    std::atomic<std::uint32_t> m_taken{0};
    std::int64_t m_worstWaitingNs = 0;
};

} // namespace latlab::agent
