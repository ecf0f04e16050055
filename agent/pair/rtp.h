// RTP streams of telephone audio (RFC 3550, and payload type 0 of RFC 3551), and their jitter.
//
// Packets are numbered from zero through all streams, which take turns. A packet's index is its
// place in its own stream.
#pragma once

#include "agent/pair/ends.h"

#include <bitset>

namespace latlab::agent {

/// A tick of the 8 kHz clock of telephone audio.
inline constexpr std::int64_t rtpTickNs = 125'000;

struct RtpStreams {
    RtpStreams(const Settings& settings, std::int64_t token);

    [[nodiscard]] std::int64_t ticks() const;
    /// A packet of silence, whose header stamp() fills in.
    [[nodiscard]] std::string blank() const;
    void stamp(std::string& packet, std::int64_t stream, std::int64_t index) const;
    /// How many of a stream's packets with an index in [from, to) count.
    [[nodiscard]] std::int64_t counted(std::int64_t stream, std::int64_t from,
                                       std::int64_t to) const;

    std::int64_t count;
    std::int64_t intervalNs;
    std::int64_t trimmed;   ///< Packets of each stream, at each end.
    std::int64_t endPacket; ///< The first packet after those that count.
    std::uint32_t firstSource;
};

class RtpReception {
public:
    struct Sample {
        std::int64_t variationNs; ///< |D| in section 6.4.1 of the RFC.
        std::int64_t jitterNs;    ///< J, with this packet.
    };

    explicit RtpReception(const RtpStreams& streams);

    /// Returns nothing for a trimmed, foreign, repeated or reordered packet. Does not allocate.
    std::optional<Sample> take(std::string_view packet, std::int64_t atNs);
    /// Counts the packets below this index as lost, if they have not arrived.
    void giveUpBelow(std::int64_t index);

    [[nodiscard]] const PacketErrors& mishaps() const { return m_mishaps; }
    /// The highest index so far, or -1.
    [[nodiscard]] std::int64_t highest() const { return m_highest; }

private:
    static constexpr std::int64_t memory = 1024;

    struct Stream {
        std::int64_t highest = -1;
        std::optional<std::int64_t> transitNs;
        std::int64_t jitterTimes16 = 0;
        std::bitset<memory> missing;
    };

    void skipTo(std::int64_t stream, std::int64_t index);

    RtpStreams m_shape;
    std::vector<Stream> m_streams;
    std::int64_t m_highest = -1;
    PacketErrors m_mishaps;
};

} // namespace latlab::agent
