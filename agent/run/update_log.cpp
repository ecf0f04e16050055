#include "agent/run/update_log.h"

#include "agent/common/wire/wire.h"

#include <algorithm>
#include <utility>

namespace latlab::agent {

std::string UpdateLog::append(Update update) {
    update.from = m_last;
    m_last = update.to = std::max(update.to, m_last + 1);
    std::string line = encodeMessage(update);
    Entry& entry = m_entries.emplace_back(Entry{update.from, update.to, update.startNs, line});
    if (!update.samples.empty()) {
        update.samples.clear();
        const bool fits =
            m_sampleBytes + line.size() <= m_limits.sampleBytes && line.size() < maxMessageBytes;
        (fits ? entry.plainLine : entry.line) = encodeMessage(update);
        line = entry.line;
    }
    (entry.hasSamples() ? m_sampleBytes : m_bytes) += line.size();
    if (m_bytes > m_thinAboveBytes) {
        thin();
    }
    return line;
}

void UpdateLog::thin() {
    // Leave an eighth of the limit free, so that most passes decode only new updates.
    const std::size_t spare = m_limits.bytes / 8;
    while (mergeOnGrid() > m_limits.fewest && m_bytes > m_limits.bytes - spare) {
        m_widthNs *= 2;
    }
    m_thinAboveBytes = std::max(m_limits.bytes, m_bytes + spare);
}

std::size_t UpdateLog::mergeOnGrid() {
    const auto mayJoin = [this](const Entry& later) {
        return !later.hasSamples() && (later.from < m_stored || later.from > m_sent);
    };
    std::deque<Entry> merged;
    std::size_t joinable = 0;
    m_bytes = 0;
    while (!m_entries.empty()) {
        Entry& cell = merged.emplace_back(std::move(m_entries.front()));
        std::optional<Update> sum;
        for (m_entries.pop_front();
             !m_entries.empty() && !cell.hasSamples() && mayJoin(m_entries.front()) &&
             m_entries.front().startNs / m_widthNs == cell.startNs / m_widthNs;
             m_entries.pop_front()) {
            if (!sum) {
                sum = std::get<Update>(decodeMessage(cell.line));
            }
            sum->absorb(std::get<Update>(decodeMessage(m_entries.front().line)));
        }
        if (sum) {
            sum->frames.clear();
            mergeReadings(sum->readings, m_widthNs);
            cell.to = sum->to;
            cell.line = encodeMessage(*sum);
            cell.line.shrink_to_fit();
        }
        m_bytes += cell.hasSamples() ? 0 : cell.line.size();
        joinable += mayJoin(cell) && merged.size() > 1 && !merged.end()[-2].hasSamples() ? 1 : 0;
    }
    m_entries = std::move(merged);
    return joinable;
}

const std::string* UpdateLog::next() {
    const auto entry = std::ranges::lower_bound(m_entries, m_sent, {}, &Entry::from);
    const auto oldest = std::ranges::lower_bound(m_entries, m_stored, {}, &Entry::from);
    if (entry == m_entries.end() || std::cmp_greater_equal(entry - oldest, m_limits.window)) {
        return nullptr;
    }
    std::size_t outBytes = 0;
    std::for_each(oldest, entry, [&](const Entry& out) { outBytes += out.line.size(); });
    if (outBytes > m_limits.bytes / 4) {
        return nullptr;
    }
    m_sent = entry->to;
    return &entry->line;
}

void UpdateLog::acknowledge(std::int64_t cursor) {
    if (cursor > m_stored && cursor <= m_sent) {
        m_stored = cursor;
    }
    for (auto entry = m_entries.begin();
         m_sampleBytes > 0 && entry != m_entries.end() && entry->to <= m_stored; ++entry) {
        if (entry->hasSamples()) {
            m_sampleBytes -= entry->line.size();
            entry->line = std::exchange(entry->plainLine, {});
            m_bytes += entry->line.size();
        }
    }
    if (m_keepsWholeRun && m_bytes > m_thinAboveBytes) {
        thin();
    }
    while (!m_keepsWholeRun && !m_entries.empty() && m_entries.front().to <= m_stored) {
        m_bytes -= m_entries.front().line.size();
        m_entries.pop_front();
    }
}

bool UpdateLog::resume(std::int64_t cursor) {
    if (cursor != m_last && !std::ranges::binary_search(m_entries, cursor, {}, &Entry::from)) {
        return false;
    }
    m_stored = m_sent = cursor;
    return true;
}

} // namespace latlab::agent
