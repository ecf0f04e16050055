#include "agent/trace/ring.h"

#include "agent/common/util/kernel_text.h"
#include "agent/common/util/text.h"
#include "agent/system/clock.h"
#include "agent/system/files.h"

#include <algorithm>
#include <fcntl.h>

namespace latlab::agent {

TraceRing::TraceRing(const TraceInstance& instance, int cpu)
    : m_cpu(cpu), m_folder(instance.path() + "/per_cpu/cpu" + std::to_string(cpu)),
      m_pipe(open(systemPath(m_folder + "/trace_pipe_raw").c_str(),
                  O_RDONLY | O_NONBLOCK | O_CLOEXEC)) {
    if (!m_pipe) {
        throw tracerRefused("reading the trace", errno);
    }
    const EventFormat header(readText(instance.path() + "/events/header_page").value_or(""));
    m_longBytes = header.field("commit").size;
    m_page.resize(header.field("data").offset + header.field("data").size);
}

void TraceRing::drain(std::int64_t untilNs, const std::function<void(std::string_view)>& take) {
    for (bool caughtUp = false; !caughtUp;) {
        const ssize_t size = read(m_pipe.get(), m_page.data(), m_page.size());
        if (size <= 0) {
            return;
        }
        take({m_page.data(), static_cast<std::size_t>(size)});
        caughtUp = PageCursor::startOf(m_page) > untilNs;
    }
}

std::int64_t TraceRing::lostEvents() const {
    const std::string stats = readText(m_folder + "/stats").value_or("");
    std::int64_t lost = 0;
    for (const char* name : {"overrun", "commit overrun", "dropped events"}) {
        lost += parseInteger(fieldIn(stats, name).value_or("")).value_or(0);
    }
    return lost;
}

std::vector<TraceRecord> TraceMemory::recall(std::int64_t fromNs, std::int64_t toNs,
                                             std::ptrdiff_t pagesBefore) {
    if (toNs >= m_readUntilNs) {
        m_readUntilNs = nowNs();
        m_ring.drain(m_readUntilNs, [this](std::string_view page) {
            m_pages.emplace_back(page);
            if (m_pages.size() > m_maxPages) {
                m_pages.pop_front();
            }
        });
    }
    const auto after = [this](std::int64_t ns) {
        return std::ranges::upper_bound(m_pages, ns, {}, &PageCursor::startOf) - m_pages.begin();
    };
    std::vector<TraceRecord> records;
    const std::ptrdiff_t end = std::min(after(toNs) + 1, std::ssize(m_pages));
    for (auto i = std::max<std::ptrdiff_t>(after(fromNs) - pagesBefore, 0); i < end; ++i) {
        if (PageCursor::followsLoss(m_pages[i]) && !records.empty()) {
            records.push_back({records.back().timeNs, {}});
        }
        PageCursor cursor(m_pages[i], m_ring.longBytes());
        while (const auto record = cursor.next()) {
            records.push_back(*record);
        }
    }
    return records;
}

} // namespace latlab::agent
