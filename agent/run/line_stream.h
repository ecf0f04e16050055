// Lines in both directions over descriptors, without ever blocking.
#pragma once

#include "agent/common/util/descriptor.h"
#include "agent/common/util/line_buffer.h"

#include <cstdint>
#include <initializer_list>

namespace latlab::agent {

class LineStream {
public:
    /// The caller still owns the descriptors.
    LineStream(int input, int output, std::size_t maxLineBytes);
    /// The stream owns the socket.
    LineStream(Descriptor socket, std::size_t maxLineBytes);

    void send(std::string_view line);
    std::optional<std::string> take() { return m_incoming.take(); }

    /// True once the other side has closed. Lines may still be waiting to be taken.
    [[nodiscard]] bool ended() const { return m_ended; }
    [[nodiscard]] std::size_t unsentBytes() const { return m_outgoing.size(); }

    /// Waits until one of the streams can move bytes or the time is up, and moves them.
    /// Null streams are skipped.
    static void pump(std::initializer_list<LineStream*> streams, std::int64_t timeoutNs);

private:
    void flush();
    void fill();

    Descriptor m_socket;
    int m_input;
    int m_output;
    LineBuffer m_incoming;
    std::string m_outgoing;
    bool m_ended = false;
};

} // namespace latlab::agent
