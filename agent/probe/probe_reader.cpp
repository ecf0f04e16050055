#include "agent/probe/probe_reader.h"

#include "agent/probe/latlab_probe.h"
#include "agent/system/clock.h"

#include <algorithm>
#include <atomic>
#include <sys/stat.h>

namespace latlab::agent {
namespace {

constexpr std::uint32_t mostCycles = 1U << 20U;
constexpr std::int64_t dayNs = std::int64_t{24} * 3600 * nsPerSecond;

static_assert(sizeof(latlab_probe_head) == 64 && sizeof(latlab_probe_cycle) == 32,
              "programs that were built with this layout are out there");

/// A due time that is far off comes from another clock. One in the future is the next cycle's.
bool hasBegun(const ProbeReader::Cycle& cycle, std::int64_t byNs) {
    return cycle.beginNs > 0 && cycle.beginNs <= byNs && cycle.fromNs() > 0 &&
           cycle.fromNs() >= cycle.beginNs - dayNs && cycle.fromNs() <= cycle.beginNs;
}

} // namespace

std::unique_ptr<ProbeReader> ProbeReader::of(const Descriptor& file, std::int64_t sinceNs) {
    struct stat status {};
    if (fstat(file.get(), &status) != 0 ||
        std::cmp_less(status.st_size, latlab_probe_bytes_(256)) ||
        std::cmp_greater(status.st_size, latlab_probe_bytes_(mostCycles))) {
        return nullptr;
    }
    const auto bytes = static_cast<std::size_t>(status.st_size);
    const void* memory = mmap(nullptr, bytes, PROT_READ, MAP_SHARED, file.get(), 0);
    if (memory == MAP_FAILED) {
        return nullptr;
    }
    const auto* head = static_cast<const latlab_probe_head*>(memory);
    std::unique_ptr<ProbeReader> reader(new ProbeReader(head, bytes)); // a private constructor
    const bool ready = __atomic_load_n(&head->magic, __ATOMIC_ACQUIRE) == LATLAB_PROBE_MAGIC;
    const std::uint32_t cycles = __atomic_load_n(&head->cycles, __ATOMIC_RELAXED);
    if (!ready || cycles > mostCycles || (cycles & (cycles - 1)) != 0 ||
        latlab_probe_bytes_(cycles) != bytes) {
        return nullptr;
    }
    const std::int64_t periodNs = static_cast<const volatile latlab_probe_head*>(head)->period_ns;
    reader->m_cycles = cycles;
    reader->m_periodNs = periodNs >= 1000 && periodNs <= dayNs ? periodNs : 0;
    reader->m_sinceNs = sinceNs;
    // Go back to the first cycle that counts. If it was overwritten, read() reports the loss.
    std::uint32_t first = reader->step() & ~1U;
    for (std::uint32_t back = 0; back < cycles && reader->cycleAt(first - 2).endNs >= sinceNs;
         ++back) {
        first -= 2;
    }
    reader->m_readStep = first;
    if (const Cycle before = reader->cycleAt(first - 2); hasBegun(before, sinceNs)) {
        reader->m_lastDueNs = before.dueNs;
    }
    return reader;
}

ProbeReader::~ProbeReader() {
    munmap(const_cast<latlab_probe_head*>(m_head), m_bytes);
}

std::uint32_t ProbeReader::step() const {
    return __atomic_load_n(&m_head->step, __ATOMIC_ACQUIRE);
}

bool ProbeReader::isClosed() const {
    return __atomic_load_n(&m_head->closed, __ATOMIC_ACQUIRE) != 0;
}

int ProbeReader::thread() const {
    return __atomic_load_n(&m_head->thread, __ATOMIC_RELAXED);
}

ProbeReader::Cycle ProbeReader::cycleAt(std::uint32_t step) const {
    const volatile latlab_probe_cycle& slot =
        reinterpret_cast<const latlab_probe_cycle*>(m_head + 1)[(step / 2) & (m_cycles - 1)];
    const std::int64_t dueNs = slot.due_ns;
    return {dueNs == LATLAB_PROBE_NOT_DUE ? std::nullopt : std::optional(dueNs), slot.begin_ns,
            slot.end_ns};
}

std::uint64_t ProbeReader::missedBefore(std::int64_t dueNs) {
    // The due time never goes back here, so that no more periods are missed than have passed.
    const std::int64_t lastNs = m_lastDueNs.value_or(dueNs);
    m_lastDueNs = std::max(lastNs, dueNs);
    if (!std::exchange(m_followsOn, true) || m_periodNs == 0) {
        return 0;
    }
    return static_cast<std::uint64_t>(
        std::max<std::int64_t>((dueNs - lastNs + m_periodNs / 2) / m_periodNs - 1, 0));
}

ProbeReader::Losses ProbeReader::read(const std::function<void(const Cycle&)>& take) {
    Losses losses;
    const std::uint32_t endStep = step() & ~1U;
    const std::int64_t readAtNs = nowNs();
    if (const std::uint32_t waiting = (endStep - m_readStep) / 2; waiting > m_cycles) {
        losses.overwritten = waiting - m_cycles;
        m_readStep = endStep - 2 * m_cycles;
    }
    for (; m_readStep != endStep; m_readStep += 2) {
        Cycle cycle = cycleAt(m_readStep);
        std::atomic_thread_fence(std::memory_order_acquire);
        if ((step() - m_readStep) / 2 >= m_cycles) { // the writer has wrapped around to this slot
            ++losses.overwritten;
            m_followsOn = false;
        } else if (cycle.endNs > readAtNs || !hasBegun(cycle, cycle.endNs) ||
                   cycle.beginNs < std::max(m_lastEndNs, m_sinceNs - dayNs)) {
            ++losses.impossible;
            m_followsOn = false;
        } else if (const std::int64_t lastEndNs = std::exchange(m_lastEndNs, cycle.endNs);
                   cycle.endNs >= m_sinceNs) {
            const std::int64_t expectedNs =
                std::max(m_lastDueNs.value_or(0), lastEndNs) + m_periodNs;
            cycle.missedPeriods = cycle.dueNs ? missedBefore(*cycle.dueNs) : 0;
            // A loop that was held up between two cycles may move its due time past the stall.
            if (cycle.missedPeriods > 0) {
                cycle.dueNs = std::min(*cycle.dueNs, std::max(expectedNs, m_sinceNs));
            }
            take(cycle);
        }
    }
    return losses;
}

std::optional<ProbeReader::Cycle> ProbeReader::pending() const {
    const std::uint32_t now = step();
    if (isClosed() || (now & ~1U) != m_readStep) {
        return std::nullopt;
    }
    if (const Cycle cycle = cycleAt(now); now % 2 == 1 && hasBegun(cycle, nowNs())) {
        return Cycle{cycle.dueNs, cycle.beginNs};
    }
    if (m_periodNs == 0 || !m_lastDueNs) {
        return std::nullopt;
    }
    // After an overrun, a loop may skip ahead, but only to within a period of its last end.
    return Cycle{std::max(*m_lastDueNs, m_lastEndNs) + m_periodNs};
}

} // namespace latlab::agent
