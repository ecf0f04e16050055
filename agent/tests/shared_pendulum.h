// What one pendulum's worker shares with the supervisor.
#pragma once

#include "agent/common/wire/messages.h"
#include "agent/measure/semaphore.h"

#include <array>
#include <atomic>

namespace latlab::agent {

/// The newest cycles. The controller never waits: a reader that is too late loses some animation
/// frames, but no sample and no fall.
class CycleRing {
public:
    struct Cycle {
        std::int64_t atNs = 0;
        std::int64_t lateNs = 0;
        std::int64_t falls = 0;
        PoleState state;
    };

    void add(const Cycle& cycle) {
        const std::uint64_t number = m_written.load(std::memory_order_relaxed);
        std::atomic_thread_fence(std::memory_order_release);
        m_cycles[number % size] = cycle;
        m_written.store(number + 1, std::memory_order_release);
    }

    /// Returns the cycles after the cursor, and advances the cursor.
    std::vector<Cycle> takeFrom(std::uint64_t& cursor) const {
        std::vector<Cycle> cycles;
        for (const std::uint64_t end = m_written.load(); cursor < end; ++cursor) {
            const Cycle cycle = m_cycles[cursor % size];
            std::atomic_thread_fence(std::memory_order_acquire);
            if (m_written.load() < cursor + size) { // it was not being overwritten
                cycles.push_back(cycle);
            }
        }
        return cycles;
    }

private:
    static constexpr std::uint64_t size = 8192;

    std::atomic<std::uint64_t> m_written{0};
    std::array<Cycle, size> m_cycles{};
};

enum class MemoryAction { None, Lock, Unlock };

struct SharedPendulum {
    CycleRing cycles;
    std::atomic<int> pid{0};
    std::atomic<int> tid{0};
    std::atomic<int> nudge{0};         ///< Its sign is the direction. The controller clears it.
    std::atomic<bool> inherits{false}; ///< Which mutex the inversion scene uses.

    /// A process can lock only its own memory, so a thread of the worker waits for requests.
    Semaphore requested{true};
    /// Whoever clears it first carries it out or drops it.
    std::atomic<MemoryAction> pendingAction{MemoryAction::None};
    std::atomic<bool> over{false};
    std::atomic<int> actionError{0}; ///< An errno value, or -1 until it is done.
};

} // namespace latlab::agent
