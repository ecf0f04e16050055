// A run's updates as they are sent, kept in bounded memory so that they can be sent again.
#pragma once

#include "agent/common/wire/messages.h"

#include <deque>

namespace latlab::agent {

struct LogLimits {
    /// At most this many updates, and a quarter of the bytes, may be unacknowledged.
    std::size_t window = 256;
    /// Beyond this size, adjacent updates are merged, which loses only time resolution.
    std::size_t bytes = std::size_t{4} << 20U;
    /// Merging stops at this many updates, whatever their size.
    std::size_t fewest = 64;
    /// Updates with raw samples are not merged. Beyond this size, a new one loses its raw samples.
    std::size_t sampleBytes = std::size_t{4} << 20U;
};

class UpdateLog {
public:
    struct Entry {
        std::int64_t from = 0;
        std::int64_t to = 0;
        std::int64_t startNs = 0;
        std::string line;
        std::string plainLine{}; ///< If the line has raw samples, the same without them.

        [[nodiscard]] bool hasSamples() const { return !plainLine.empty(); }
    };

    /// A log that keeps the whole run can serve a reader that has lost what it acknowledged.
    explicit UpdateLog(bool keepsWholeRun, LogLimits limits = {})
        : m_keepsWholeRun(keepsWholeRun), m_limits(limits) {}

    /// Gives the update its cursors, unless it has them, and returns it as a line.
    std::string append(Update update);

    /// The next line to send, valid until the log changes, or null.
    const std::string* next();

    /// The reader has stored everything up to this cursor.
    void acknowledge(std::int64_t cursor);

    /// Makes next() go on from this cursor. False if no update begins or ends there any more.
    bool resume(std::int64_t cursor);

    [[nodiscard]] bool allStored() const { return m_stored == m_last; }
    [[nodiscard]] std::int64_t last() const { return m_last; }
    [[nodiscard]] std::size_t bytes() const { return m_bytes + m_sampleBytes; }
    [[nodiscard]] const std::deque<Entry>& entries() const { return m_entries; }

private:
    void thin();
    /// Returns the number of entries that may merge further.
    std::size_t mergeOnGrid();

    bool m_keepsWholeRun;
    LogLimits m_limits;
    std::deque<Entry> m_entries;
    std::size_t m_bytes = 0; ///< Of the entries without raw samples.
    std::size_t m_sampleBytes = 0;
    std::size_t m_thinAboveBytes = m_limits.bytes;
    std::int64_t m_widthNs = 125'000'000;
    std::int64_t m_last = 0;
    /// Updates between these two cursors are never merged, since the reader may be at any of them.
    std::int64_t m_stored = 0;
    std::int64_t m_sent = 0;
};

} // namespace latlab::agent
