// A TCP proxy on loopback that breaks its connections to order.
#pragma once

#include "agent/common/util/descriptor.h"

#include <list>
#include <mutex>
#include <thread>

namespace latlab::test {

class FaultProxy {
public:
    explicit FaultProxy(int serverPort);

    [[nodiscard]] int port() const { return m_port; }

    /// Closes each connection after so many more bytes from the server, even within a packet.
    void cut(std::size_t afterBytes = 0);

    /// The present connections stay open and carry nothing more, not even their end.
    void silence();

    /// While the cable is out, new connections are silent too.
    void setUnplugged(bool unplugged);

    /// Limits what goes to the server. 250 bytes in each round of 2 ms are 1 Mbit/s.
    void limitUpload(std::size_t bytesPerRound);

private:
    struct Pair {
        Descriptor client;
        Descriptor server;
        bool isSilent = false;
        std::size_t allowance = SIZE_MAX;
    };

    void serve();
    /// False once the pair is over.
    bool carry(Pair& pair) const;

    int m_serverPort;
    int m_port = 0;
    Descriptor m_listener;
    std::mutex m_mutex;
    std::list<Pair> m_pairs;
    bool m_unplugged = false;
    std::size_t m_uploadPerRound = SIZE_MAX;
    std::jthread m_thread;
};

} // namespace latlab::test
