#include "agent/trace/merger.h"

#include <algorithm>
#include <utility>

namespace latlab::agent {

void TraceMerger::add(const TraceInstance& instance, const CpuList& cpus) {
    for (const int cpu : cpus) {
        m_sources.push_back({TraceRing(instance, cpu)});
    }
}

void TraceMerger::readRing(Source& source, std::int64_t untilNs) {
    const int cpu = source.ring.cpu();
    source.ring.drain(untilNs, [&](std::string_view bytes) {
        if (PageCursor::followsLoss(bytes)) {
            source.lostUntilNs = PageCursor::startOf(bytes);
            m_entries.push_back({{source.lastSeenNs, {}}, cpu, PageCursor::startOf(bytes)});
        }
        Page& page = m_pages.emplace_back(Page{std::string(bytes)});
        PageCursor cursor(page.bytes, source.ring.longBytes());
        while (auto record = cursor.next()) {
            // An interrupt can write its event between another's time stamp and its record.
            source.lastSeenNs = record->timeNs = std::max(record->timeNs, source.lastSeenNs);
            m_entries.push_back({*record, cpu});
        }
        page.lastNs = source.lastSeenNs;
    });
}

std::span<const TraceMerger::Entry> TraceMerger::take(std::int64_t untilNs) {
    m_entries.erase(m_entries.begin(), m_entries.begin() + static_cast<std::ptrdiff_t>(m_taken));
    m_pages.remove_if([this](const Page& page) { return page.lastNs <= m_takenUntilNs; });
    std::vector<std::ptrdiff_t> starts{0, std::ssize(m_entries)}; // of the runs that are sorted
    for (Source& source : m_sources) {
        readRing(source, untilNs);
        starts.push_back(std::ssize(m_entries));
    }
    const std::size_t runs = starts.size() - 1;
    for (std::size_t width = 1; width < runs; width *= 2) {
        for (std::size_t first = 0; first + width < runs; first += 2 * width) {
            const auto at = [&](std::size_t run) {
                return m_entries.begin() + starts[std::min(run, runs)];
            };
            std::inplace_merge(
                at(first), at(first + width), at(first + 2 * width),
                [](const Entry& one, const Entry& other) { return one.timeNs() < other.timeNs(); });
        }
    }
    m_takenUntilNs = untilNs;
    m_taken = static_cast<std::size_t>(
        std::ranges::upper_bound(m_entries, untilNs, {}, &Entry::timeNs) - m_entries.begin());
    return std::span(m_entries).first(m_taken);
}

std::int64_t TraceMerger::takeLost(std::int64_t sinceNs) {
    std::int64_t count = 0;
    for (Source& source : m_sources) {
        if (const auto untilNs = std::exchange(source.lostUntilNs, std::nullopt)) {
            const std::int64_t lost = std::max(source.ring.lostEvents(), source.lost + 1);
            const std::int64_t more = lost - std::exchange(source.lost, lost);
            count += *untilNs > sinceNs ? more : 0;
        }
    }
    return count;
}

} // namespace latlab::agent
