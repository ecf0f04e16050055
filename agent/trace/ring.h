// One CPU's buffer in an instance. Reading a page takes it out of the kernel.
#pragma once

#include "agent/common/util/descriptor.h"
#include "agent/trace/instance.h"

#include <deque>

namespace latlab::agent {

class TraceRing {
public:
    TraceRing(const TraceInstance& instance, int cpu);

    [[nodiscard]] int cpu() const { return m_cpu; }
    [[nodiscard]] std::size_t longBytes() const { return m_longBytes; }
    [[nodiscard]] std::size_t pageBytes() const { return m_page.size(); }

    /// Passes on only the pages begun before this time, so that it returns even on a busy CPU.
    void drain(std::int64_t untilNs, const std::function<void(std::string_view page)>& take);
    /// The events that the kernel has overwritten or dropped so far.
    [[nodiscard]] std::int64_t lostEvents() const;

private:
    int m_cpu;
    std::string m_folder;
    std::size_t m_longBytes = 0;
    std::string m_page;
    Descriptor m_pipe;
};

/// A ring buffer that overwrites itself, and is read only when a time range of it is needed.
class TraceMemory {
public:
    TraceMemory(const TraceInstance& instance, int cpu, std::size_t kib)
        : m_ring(instance, cpu), m_maxPages(kib * 1024 / m_ring.pageBytes() + 2) {}

    /// The records of the pages that cover a time range, and of some pages before it. A record with
    /// no bytes marks lost events. The records are valid until the next call.
    std::vector<TraceRecord> recall(std::int64_t fromNs, std::int64_t toNs,
                                    std::ptrdiff_t pagesBefore = 4);
    [[nodiscard]] std::size_t longBytes() const { return m_ring.longBytes(); }

private:
    TraceRing m_ring;
    std::size_t m_maxPages;
    std::deque<std::string> m_pages; ///< Kept, since a later time range may begin in these pages.
    std::int64_t m_readUntilNs = 0;
};

} // namespace latlab::agent
