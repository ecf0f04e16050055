// The datagrams of the network load and of the tests between two machines.
//
// Each begins with a token, which is exchanged through SSH, and a letter. The desktop or the peer
// sends a greeting, and the target answers. Data flows only after that, so neither end can be made
// to flood another host.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

namespace latlab {

enum class DatagramKind : char { Foreign = 0, Greeting = 'G', Answer = 'A', Data = 'D' };

inline constexpr std::size_t datagramHeaderBytes = 9;

inline std::string makeDatagram(std::int64_t token, DatagramKind kind,
                                std::size_t bytes = datagramHeaderBytes) {
    std::string datagram(bytes, static_cast<char>(kind));
    for (std::size_t i = 0; i < 8; ++i) {
        datagram[i] = static_cast<char>(static_cast<std::uint64_t>(token) >> (8 * i));
    }
    return datagram;
}

inline DatagramKind kindOfDatagram(std::string_view datagram, std::int64_t token) {
    for (const auto kind : {DatagramKind::Data, DatagramKind::Greeting, DatagramKind::Answer}) {
        if (datagram.starts_with(makeDatagram(token, kind))) {
            return kind;
        }
    }
    return DatagramKind::Foreign;
}

/// Writes the low bytes of a number in network byte order.
inline void putBigEndian(char* place, std::uint32_t number, std::size_t bytes) {
    for (; bytes > 0; number >>= 8U) {
        place[--bytes] = static_cast<char>(number);
    }
}

inline std::uint32_t bigEndianIn(std::string_view bytes) {
    std::uint32_t number = 0;
    for (const char byte : bytes) {
        number = number << 8U | static_cast<unsigned char>(byte);
    }
    return number;
}

/// Paces datagrams at a given rate.
class DatagramPace {
public:
    DatagramPace(std::int64_t megabitsPerSecond, std::int64_t bytes)
        : m_gapNs(std::max<std::int64_t>(bytes * 8000 / megabitsPerSecond, 1)) {}

    /// How many datagrams are due now. A delayed sender catches up by at most 10 ms.
    std::int64_t take(std::int64_t nowNs) {
        m_nextNs = std::max(m_nextNs, nowNs - 10'000'000);
        const std::int64_t due =
            nowNs < m_nextNs ? 0 : std::min<std::int64_t>((nowNs - m_nextNs) / m_gapNs + 1, 256);
        m_nextNs += due * m_gapNs;
        return due;
    }

    [[nodiscard]] std::int64_t nextNs() const { return m_nextNs; }

private:
    std::int64_t m_gapNs;
    std::int64_t m_nextNs = 0;
};

} // namespace latlab
