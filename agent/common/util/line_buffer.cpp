#include "agent/common/util/line_buffer.h"

#include "agent/common/util/failure.h"

#include <algorithm>

namespace latlab {

void LineBuffer::append(std::string_view bytes) {
    m_bytes.erase(0, m_start);
    m_searched -= m_start;
    m_start = 0;
    m_bytes += bytes;
}

std::optional<std::string> LineBuffer::take() {
    m_searched = std::min(m_bytes.find('\n', m_searched), m_bytes.size());
    if (m_searched - m_start > m_maxLineBytes) {
        throw protocolError("A line on the link to the agent is too long: it passed the limit of " +
                            std::to_string(m_maxLineBytes >> 10U) + " KiB.");
    }
    if (m_searched == m_bytes.size()) {
        return std::nullopt;
    }
    std::string line = m_bytes.substr(m_start, m_searched - m_start);
    m_start = ++m_searched;
    return line;
}

} // namespace latlab
