// The memory into which a measuring thread counts, and from which the supervisor collects.
//
// Each series has two banks. The thread counts into the active one and never waits. The supervisor
// makes the other bank active, and empties the first once the thread has left it. A late
// supervisor gets a longer slice; no sample is lost.
#pragma once

#include "agent/common/stats/buckets.h"
#include "agent/common/stats/miss_counter.h"
#include "agent/common/stats/tally.h"
#include "agent/measure/sample_ring.h"
#include "agent/measure/semaphore.h"
#include "agent/measure/spike_notes.h"
#include "agent/system/shared_memory.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <optional>
#include <span>
#include <utility>

namespace latlab::agent {

class SeriesCounter {
public:
    /// The number of counts that it needs for both banks.
    static std::size_t storageFor(bool isSigned) {
        return 2 * (buckets::count * (isSigned ? 2U : 1U) + 2);
    }
    /// An unsigned series counts all negative values in one slot.
    void attach(std::span<std::uint64_t> storage, bool isSigned);

    /// Only the measuring thread may call this. `task` is the task that waited, if it was another.
    /// With `isMissed`, the cycle is a miss whatever its latency.
    [[gnu::always_inline]] void record(std::int64_t latencyNs, std::int64_t atNs,
                                       std::uint64_t missedPeriods, int task = 0,
                                       bool isMissed = false) {
        if (missedPeriods > 0) [[unlikely]] {
            countMisses(missedPeriods);
        }
        if (latencyNs > spikes.aboveNs.load(std::memory_order_relaxed)) [[unlikely]] {
            spikes.add(latencyNs, atNs, task); // first, so that no collected spike lacks its note
        }
        const std::uint32_t sequence = m_sequence.load(std::memory_order_relaxed);
        m_sequence.store(sequence + 1); // odd while inside a bank
        Bank& bank = m_banks[m_active.load()];
        bank.moments.add(latencyNs, atNs);
        bank.moments.missedPeriods += missedPeriods;
        ++bank.counts[slotOf(latencyNs)];
        if (latencyNs > m_lowerLimitNs) [[unlikely]] { // one test for both, in the usual case
            isMissed = isMissed || latencyNs > m_missAboveNs;
            if (latencyNs > m_keptAboveNs) {
                ++bank.raw.due;
                bank.raw.kept += ring.add({atNs, latencyNs}) ? 1 : 0;
            }
        }
        if (isMissed) [[unlikely]] {
            countMisses(1);
        } else {
            misses.hit();
        }
        m_sequence.store(sequence + 2, std::memory_order_release);
    }

    /// Also only for the measuring thread. Counts missed periods that no later sample will report.
    void skip(std::uint64_t missedPeriods);

    /// Returns what was recorded since the last call. If the thread is stalled inside the bank, the
    /// result is empty and a later call returns the samples.
    Tally collect();
    /// Returns all remaining samples. Call it only when the thread will never run again.
    Tally collectRest();

    static constexpr std::int64_t nothingDue = INT64_MAX;
    /// When the thread should next wake, from the start of the run. It lets the supervisor see
    /// a stall that outlasts the run.
    std::atomic<std::int64_t> dueAtNs{nothingDue};
    std::atomic<int> dueTask{0}; ///< The task that is due, if it is not the measuring thread.
    SpikeNotes spikes;

    struct RawCount {
        std::uint64_t due = 0;
        std::uint64_t kept = 0; ///< Those that went into the ring.
    };
    /// The raw samples among all that has been collected since the last call.
    RawCount takeRawCount() { return std::exchange(m_collected, {}); }
    /// Call these two before the run starts.
    void keepAbove(std::int64_t ns) {
        m_keptAboveNs = ns;
        m_lowerLimitNs = std::min(ns, m_missAboveNs);
    }
    void missAbove(std::int64_t ns) {
        m_missAboveNs = ns;
        m_lowerLimitNs = std::min(ns, m_keptAboveNs);
    }
    [[nodiscard]] std::int64_t missAboveNs() const { return m_missAboveNs; }
    SampleRing ring;

    MissCounter misses; ///< After the start, only the measuring thread uses it.
    void countMisses(std::uint64_t count);
    /// The counter's results, for the supervisor.
    std::atomic<std::int64_t> longestMissRun{0};
    std::atomic<std::int64_t> mostMissesInWindow{0};

private:
    /// The buckets, between a slot for underflows and one for overflows.
    [[nodiscard, gnu::always_inline]] std::size_t slotOf(std::int64_t ns) const {
        if (ns >= 0 && ns < buckets::limitNs) [[likely]] { // lets indexOf skip its sign checks
            return static_cast<unsigned>(buckets::indexOf(ns) - m_firstBucket) + std::size_t{1};
        }
        if (ns < m_floorNs) {
            return 0;
        }
        const int index = ns < buckets::limitNs ? buckets::indexOf(ns) : buckets::count;
        return static_cast<std::size_t>(index - m_firstBucket) + 1;
    }

    struct alignas(128) Bank { // found by a shift, and on cache lines of its own
        Moments moments;
        std::span<std::uint64_t> counts;
        RawCount raw;
    };

    std::int64_t m_keptAboveNs = INT64_MAX;
    std::int64_t m_missAboveNs = INT64_MAX;
    std::int64_t m_lowerLimitNs = INT64_MAX; ///< The lower of those two.
    Tally drain(Bank& bank);

    RawCount m_collected;
    std::int64_t m_floorNs = 0;
    int m_firstBucket = 0;
    std::atomic<std::uint32_t> m_sequence{0};
    std::atomic<std::uint32_t> m_active{0};
    std::uint32_t m_sequenceAtSwitch = 0;
    bool m_switched = false;
    std::array<Bank, 2> m_banks;
};

#ifndef __arm__ // 32-bit ARM has old_arm_atomics.cpp
static_assert(std::atomic<std::int64_t>::is_always_lock_free, "processes share these atomics");
#endif

/// All that a run's workers share with its supervisor.
class SharedCounters {
public:
    explicit SharedCounters(std::size_t seriesCount, bool isSigned = false);

    struct alignas(64) Control {
        std::atomic<std::int64_t> startNs{0}; ///< On the monotonic clock.
        std::atomic<std::uint32_t> stop{0};
        std::atomic<std::uint32_t> tasksEnded{0}; ///< Counts only measuring tasks.
        std::atomic<std::uint32_t> tasksMoved{0}; ///< Those that ended with another affinity.
        std::atomic<std::int64_t> pageFaults{0};  ///< Added by each of those tasks as it ends.
        Semaphore started{true}; ///< Posted once for each task, when the start time is set.
        /// The test's own metrics, named by its plan. They avoid the cache line that all poll.
        alignas(64) std::array<std::atomic<std::int64_t>, 8> metrics{};

        [[nodiscard]] bool stopped() const { return stop.load(std::memory_order_relaxed) != 0; }
    };

    [[nodiscard]] Control& control() const { return m_control[0]; }
    [[nodiscard]] std::span<SeriesCounter> series() const { return m_series.items(); }

    /// Gives each series a ring for its samples above this time.
    void keepSamples(std::int64_t aboveNs, std::size_t slotsEach);

    void touch() const;

private:
    std::optional<SharedArray<RawSample>> m_slots;
    SharedArray<Control> m_control{1};
    SharedArray<SeriesCounter> m_series;
    SharedArray<std::uint64_t> m_counts;
};

} // namespace latlab::agent
