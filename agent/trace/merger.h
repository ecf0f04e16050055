// Reads all records of several buffers, and passes them on in the order of their times.
#pragma once

#include "agent/trace/ring.h"
#include <list>
#include <span>

namespace latlab::agent {

/// For this long, another CPU may still be writing an event that already has its time stamp.
inline constexpr std::int64_t unsettledNs = 2'000'000;

class TraceMerger {
public:
    struct Entry {
        TraceRecord record;
        int cpu = 0;
        /// If the record has no bytes, events of this CPU are missing from its time until then.
        std::int64_t lostUntilNs = 0;

        [[nodiscard]] std::int64_t timeNs() const { return record.timeNs; }
    };

    void add(const TraceInstance& instance, const CpuList& cpus);

    /// The records since the last call, up to this time. They are valid until the next call.
    std::span<const Entry> take(std::int64_t untilNs);
    /// The records that were read, and lie after that time.
    [[nodiscard]] std::span<const Entry> pending() const {
        return std::span(m_entries).subspan(m_taken);
    }
    /// The number of events that were lost since the last call. Losses that ended before this time
    /// do not count.
    std::int64_t takeLost(std::int64_t sinceNs);

private:
    struct Source {
        TraceRing ring;
        std::int64_t lastSeenNs = 0;
        std::int64_t lost = 0;
        std::optional<std::int64_t> lostUntilNs{};
    };
    struct Page {
        std::string bytes;
        std::int64_t lastNs = 0;
    };

    void readRing(Source& source, std::int64_t untilNs);

    std::vector<Source> m_sources;
    std::list<Page> m_pages;
    std::vector<Entry> m_entries;
    std::size_t m_taken = 0;
    std::int64_t m_takenUntilNs = 0;
};

} // namespace latlab::agent
