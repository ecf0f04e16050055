#include "agent/run/line_stream.h"

#include "agent/system/clock.h"

#include <algorithm>
#include <array>
#include <fcntl.h>
#include <poll.h>
#include <vector>

namespace latlab::agent {

LineStream::LineStream(int input, int output, std::size_t maxLineBytes)
    : m_input(input), m_output(output), m_incoming(maxLineBytes) {
    for (const int fd : {input, output}) {
        fcntl(fd, F_SETFL, fcntl(fd, F_GETFL) | O_NONBLOCK);
    }
}

LineStream::LineStream(Descriptor socket, std::size_t maxLineBytes)
    : LineStream(socket.get(), socket.get(), maxLineBytes) {
    m_socket = std::move(socket);
}

void LineStream::send(std::string_view line) {
    m_outgoing.append(line).push_back('\n');
    flush();
}

void LineStream::flush() {
    while (!m_outgoing.empty()) {
        const ssize_t size = write(m_output, m_outgoing.data(), m_outgoing.size());
        if (size < 0) {
            if (errno != EAGAIN && errno != EINTR) {
                m_outgoing.clear(); // the reading side detects the end, after the remaining input
            }
            return;
        }
        m_outgoing.erase(0, static_cast<std::size_t>(size));
    }
}

void LineStream::fill() {
    std::array<char, 16384> block; // NOLINT(cppcoreguidelines-pro-type-member-init): read fills it
    const ssize_t size = read(m_input, block.data(), block.size());
    if (size > 0) {
        m_incoming.append({block.data(), static_cast<std::size_t>(size)});
    } else if (size == 0 || (errno != EAGAIN && errno != EINTR)) {
        m_ended = true;
    }
}

void LineStream::pump(std::initializer_list<LineStream*> streams, std::int64_t timeoutNs) {
    std::vector<pollfd> watched;
    for (const LineStream* stream : streams) {
        if (stream != nullptr) {
            watched.push_back({stream->m_ended ? -1 : stream->m_input, POLLIN, 0});
            watched.push_back({stream->m_outgoing.empty() ? -1 : stream->m_output, POLLOUT, 0});
        }
    }
    const timespec timeout = toTimespec(std::max<std::int64_t>(timeoutNs, 0));
    ppoll(watched.data(), watched.size(), &timeout, nullptr);
    std::size_t next = 0;
    for (LineStream* stream : streams) {
        if (stream != nullptr) {
            if (watched[next].revents != 0) {
                stream->fill();
            }
            stream->flush();
            next += 2;
        }
    }
}

} // namespace latlab::agent
