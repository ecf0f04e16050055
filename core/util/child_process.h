// Commands on this computer.
#pragma once

#include "agent/common/util/descriptor.h"
#include "core/util/channel.h"

namespace latlab {

/// Two connected stream sockets.
std::pair<Descriptor, Descriptor> socketPair();

/// The child has a session of its own, so Ctrl-C on our terminal does not reach it.
class ChildProcess final : public Channel {
public:
    /// A pipeline needs separate streams, or one program's O_NONBLOCK would also affect another.
    enum class Streams { OneSocket, Apart };

    explicit ChildProcess(const Command& command, Streams streams = Streams::OneSocket);
    ChildProcess(const ChildProcess&) = delete;
    ChildProcess& operator=(const ChildProcess&) = delete;
    ~ChildProcess() override;

    bool write(std::string_view bytes) override;
    void closeInput() override;
    Received read(std::chrono::milliseconds wait) override;
    std::optional<std::string> howItEnded() override;

    bool succeeded();
    /// Whether 4 KiB can be written, or the child has gone, within the wait.
    [[nodiscard]] bool hasRoom(std::chrono::milliseconds wait) const;

    /// Hands over the socket that is the child's input and output. Errors can still be read.
    Descriptor takeSocket() { return std::move(m_socket); }

private:
    bool reap(std::chrono::milliseconds wait);

    [[nodiscard]] int input() const { return m_input ? m_input.get() : m_socket.get(); }

    Descriptor m_socket;
    Descriptor m_input; ///< Only with Streams::Apart.
    Descriptor m_errors;
    pid_t m_pid = 0;
    std::optional<int> m_status;
};

class LocalTransport final : public Transport {
public:
    std::unique_ptr<Channel> start(const Command& command) override {
        return std::make_unique<ChildProcess>(command);
    }
};

} // namespace latlab
