#include "agent/pair/rtp.h"

#include "agent/common/wire/datagrams.h"

namespace latlab::agent {
namespace {

constexpr std::size_t rtpHeaderBytes = 12;
constexpr std::uint32_t versionAndType = 0x8000;
constexpr std::int64_t endless = std::int64_t{1} << 50U;

} // namespace

RtpStreams::RtpStreams(const Settings& settings, std::int64_t token)
    : count(settings.get(key::streams)), intervalNs(settings.nsOf(key::interval)),
      // A stream's first packet has none before it to be compared with.
      trimmed(std::max<std::int64_t>(settings.nsOf(key::trim) / intervalNs, 1)),
      endPacket(trimmed * count + (settings.get(key::loops) > 0 ? settings.get(key::loops)
                                   : settings.nsOf(key::duration) > 0
                                       ? settings.nsOf(key::duration) / intervalNs * count
                                       : endless)),
      firstSource(static_cast<std::uint32_t>(token)) {}

std::int64_t RtpStreams::ticks() const {
    return intervalNs / rtpTickNs;
}

std::string RtpStreams::blank() const {
    std::string packet(rtpHeaderBytes + static_cast<std::size_t>(ticks()), '\xff');
    putBigEndian(packet.data(), versionAndType, 2);
    return packet;
}

void RtpStreams::stamp(std::string& packet, std::int64_t stream, std::int64_t index) const {
    putBigEndian(&packet[2], static_cast<std::uint32_t>(index), 2);
    putBigEndian(&packet[4], static_cast<std::uint32_t>(index * ticks()), 4);
    putBigEndian(&packet[8], firstSource + static_cast<std::uint32_t>(stream), 4);
}

std::int64_t RtpStreams::counted(std::int64_t stream, std::int64_t from, std::int64_t to) const {
    const std::int64_t end = (endPacket - stream + count - 1) / count;
    return std::max<std::int64_t>(std::min(to, end) - std::max(from, trimmed), 0);
}

RtpReception::RtpReception(const RtpStreams& streams)
    : m_shape(streams), m_streams(static_cast<std::size_t>(streams.count)) {}

/// Makes `index - 1` the stream's highest index, and counts the skipped packets as missing.
void RtpReception::skipTo(std::int64_t stream, std::int64_t index) {
    Stream& own = m_streams[static_cast<std::size_t>(stream)];
    m_mishaps.lost += m_shape.counted(stream, own.highest + 1, index);
    for (std::int64_t gap = std::max(own.highest + 1, index - memory); gap < index; ++gap) {
        own.missing[static_cast<std::size_t>(gap % memory)] = true;
    }
    own.highest = std::max(own.highest, index - 1);
}

void RtpReception::giveUpBelow(std::int64_t index) {
    for (std::int64_t stream = 0; stream < m_shape.count; ++stream) {
        skipTo(stream, index);
    }
}

std::optional<RtpReception::Sample> RtpReception::take(std::string_view packet, std::int64_t atNs) {
    const bool isOurs = std::ssize(packet) == std::int64_t{rtpHeaderBytes} + m_shape.ticks() &&
                        bigEndianIn(packet.substr(0, 2)) == versionAndType;
    const std::int64_t stream =
        isOurs ? bigEndianIn(packet.substr(8, 4)) - m_shape.firstSource : m_shape.count;
    if (stream >= m_shape.count) {
        ++m_mishaps.foreign;
        return std::nullopt;
    }
    Stream& own = m_streams[static_cast<std::size_t>(stream)];
    // The time stamp wraps after days, and the sequence number after minutes.
    const auto ticksAhead =
        static_cast<std::int32_t>(bigEndianIn(packet.substr(4, 4)) -
                                  static_cast<std::uint32_t>(own.highest * m_shape.ticks()));
    const std::int64_t index = own.highest + ticksAhead / m_shape.ticks();
    if (index < 0 || ticksAhead % m_shape.ticks() != 0 ||
        bigEndianIn(packet.substr(2, 2)) != static_cast<std::uint16_t>(index)) {
        ++m_mishaps.foreign;
        return std::nullopt;
    }
    const std::int64_t counts = m_shape.counted(stream, index, index + 1);
    const auto slot = static_cast<std::size_t>(index % memory);
    if (index <= own.highest) {
        if (own.highest - index < memory && own.missing[slot]) {
            own.missing[slot] = false;
            m_mishaps.late += counts;
            m_mishaps.lost -= counts;
        } else {
            m_mishaps.duplicated += counts;
        }
        return std::nullopt;
    }
    skipTo(stream, index);
    own.highest = index;
    own.missing[slot] = false;
    m_highest = std::max(m_highest, index);
    const std::int64_t transitNs = atNs - index * m_shape.intervalNs;
    const auto beforeNs = std::exchange(own.transitNs, transitNs);
    if (!beforeNs) {
        return std::nullopt;
    }
    const std::int64_t variationNs = std::abs(transitNs - *beforeNs);
    own.jitterTimes16 += variationNs - (own.jitterTimes16 + 8) / 16;
    // A trimmed packet that is delayed into the measured time must still give a sample.
    const bool reachesIn = index < m_shape.trimmed &&
                           transitNs - *beforeNs > (m_shape.trimmed - index) * m_shape.intervalNs;
    return counts > 0 || reachesIn ? std::optional(Sample{variationNs, own.jitterTimes16 / 16})
                                   : std::nullopt;
}

} // namespace latlab::agent
