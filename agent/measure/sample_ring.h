// Carries raw samples from a measuring thread to the supervisor, in shared memory. The thread never
// waits: a sample that finds the ring full is left out.
#pragma once

#include "agent/common/stats/raw_samples.h"
#include <atomic>

namespace latlab::agent {

class SampleRing {
public:
    /// The number of slots must be a power of two.
    void attach(std::span<RawSample> storage) { m_slots = storage; }

    /// For the measuring thread alone. Returns false if there is no room.
    [[gnu::always_inline]] bool add(const RawSample& sample) {
        const std::uint32_t added = m_added.load(std::memory_order_relaxed);
        if (added - m_taken.load(std::memory_order_acquire) == m_slots.size()) {
            return false;
        }
        m_slots[added & (m_slots.size() - 1)] = sample;
        m_added.store(added + 1, std::memory_order_release);
        return true;
    }

    /// For the supervisor alone.
    void moveTo(RawSamples& samples) {
        const std::uint32_t added = m_added.load(std::memory_order_acquire);
        for (std::uint32_t i = m_taken.load(std::memory_order_relaxed); i != added; ++i) {
            samples.push_back(m_slots[i & (m_slots.size() - 1)]);
        }
        m_taken.store(added, std::memory_order_release);
    }

private:
    std::span<RawSample> m_slots;
    std::atomic<std::uint32_t> m_added{0};
    std::atomic<std::uint32_t> m_taken{0};
};

} // namespace latlab::agent
