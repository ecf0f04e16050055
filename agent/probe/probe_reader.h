// Reads the cycles out of one probe's memory. That is mapped read-only, and the program may have
// written anything into it.
#pragma once

#include "agent/common/util/descriptor.h"

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

struct latlab_probe_head;

namespace latlab::agent {

class ProbeReader {
public:
    struct Cycle {
        std::optional<std::int64_t> dueNs;
        std::int64_t beginNs = 0;
        std::int64_t endNs = 0;
        std::uint64_t missedPeriods = 0; ///< Since the previous cycle.

        [[nodiscard]] std::int64_t fromNs() const { return dueNs.value_or(beginNs); }
    };
    struct Losses {
        std::int64_t overwritten = 0; ///< Cycles overwritten before they could be read.
        std::int64_t impossible = 0;
    };

    /// Null unless the file is a probe that is ready. Cycles that ended before `sinceNs` do not
    /// count.
    static std::unique_ptr<ProbeReader> of(const Descriptor& file, std::int64_t sinceNs);
    ProbeReader(const ProbeReader&) = delete;
    ProbeReader& operator=(const ProbeReader&) = delete;
    ~ProbeReader();

    /// Passes on the cycles that have ended since the last call.
    Losses read(const std::function<void(const Cycle&)>& take);

    /// The cycle that had not ended by the last read, if its due time is known. Its end is zero,
    /// and so is its beginning until it has begun.
    [[nodiscard]] std::optional<Cycle> pending() const;
    [[nodiscard]] bool isClosed() const;
    [[nodiscard]] int thread() const;
    /// Zero if the loop has no period.
    [[nodiscard]] std::int64_t periodNs() const { return m_periodNs; }

private:
    ProbeReader(const latlab_probe_head* head, std::size_t bytes) : m_head(head), m_bytes(bytes) {}

    [[nodiscard]] std::uint32_t step() const;
    [[nodiscard]] Cycle cycleAt(std::uint32_t step) const;
    [[nodiscard]] std::uint64_t missedBefore(std::int64_t dueNs);

    const latlab_probe_head* m_head;
    std::size_t m_bytes;
    std::uint32_t m_cycles = 0;
    std::int64_t m_periodNs = 0;
    std::int64_t m_sinceNs = 0;
    std::uint32_t m_readStep = 0;
    std::int64_t m_lastEndNs = 0;
    std::optional<std::int64_t> m_lastDueNs;
    bool m_followsOn = false;
};

} // namespace latlab::agent
