// The stream test: one end sends paced RTP streams until it is stopped, and the other times them.
#include "agent/pair/rtp.h"
#include "agent/pair/udp_end.h"
#include "agent/protocol/catalog_outside.h"
#include "agent/system/clock.h"

namespace latlab::agent {
namespace {

class RtpSender {
public:
    RtpSender(UdpEnd& end, const RtpStreams& streams, std::int64_t delayNs)
        : m_end(end), m_streams(streams), m_delayNs(delayNs), m_packet(streams.blank()) {}

    void run(SharedCounters::Control& control) {
        while (!m_end.hasPartner() && !control.stopped()) {
            m_breather.await(m_end.descriptor());
            hearStrangers(control);
        }
        const std::int64_t intervalNs = m_streams.intervalNs;
        const std::int64_t perSecond = nsPerSecond / intervalNs;
        const std::int64_t originNs = nowNs() + intervalNs;
        for (std::int64_t index = 0; !control.stopped(); ++index) {
            const bool planted = (index - m_streams.trimmed) % perSecond == perSecond / 4;
            sendRound(index, originNs + index * intervalNs, planted ? m_delayNs : 0);
            hearStrangers(control);
            // One more round shows the length of a very long stall. The rest of it is lost.
            if (const std::int64_t due = (nowNs() - originNs) / intervalNs;
                due - index > 2 * perSecond) {
                sendRound(index + 1, 0, 0);
                index = due;
            }
        }
    }

private:
    void sendRound(std::int64_t index, std::int64_t dueNs, std::int64_t delayNs) {
        for (std::int64_t stream = 0; stream < m_streams.count; ++stream) {
            m_streams.stamp(m_packet, stream, index);
            const std::int64_t atNs =
                dueNs + std::max(delayNs, stream * m_streams.intervalNs / m_streams.count);
            if (nowNs() < atNs) {
                sleepUntilNs(atNs);
                m_breather.rest();
            }
            m_end.send(m_packet);
            m_breather.work();
        }
    }

    void hearStrangers(SharedCounters::Control& control) {
        for (int count = 0; count < 16 && m_end.take(); ++count) {
            ++m_mishaps.foreign;
        }
        m_mishaps.publish(control);
    }

    UdpEnd& m_end;
    RtpStreams m_streams;
    std::int64_t m_delayNs;
    std::string m_packet;
    Breather m_breather;
    Mishaps m_mishaps;
};

class RtpReceiver {
public:
    RtpReceiver(UdpEnd& end, const RtpStreams& streams)
        : m_end(end), m_streams(streams), m_reception(streams) {}

    /// It goes by the sender's count, since the two clocks drift apart.
    void run(const SharedCounters& counters) {
        SharedCounters::Control& control = counters.control();
        const std::int64_t endIndex = (m_streams.endPacket - 1) / m_streams.count + 1;
        const std::int64_t lastIndex = endIndex + m_streams.trimmed;
        Breather breather;
        while (!control.stopped() && m_reception.highest() < lastIndex) {
            const std::int64_t highest = m_reception.highest();
            if (const auto datagram = m_end.take()) {
                count(m_reception.take(datagram->bytes, datagram->atNs), datagram->atNs, counters);
                breather.work();
            } else if (m_end.hasPartner() && m_advancedNs > 0 && dueIndex() > lastIndex) {
                break;
            } else {
                breather.await(m_end.descriptor());
            }
            if (m_reception.highest() > highest || (m_advancedNs == 0 && m_end.hasPartner())) {
                m_advancedNs = nowNs();
            }
        }
        m_reception.giveUpBelow(!control.stopped() ? endIndex : m_advancedNs > 0 ? dueIndex() : 0);
        count(std::nullopt, 0, counters);
    }

private:
    /// The packets below it should have come half a second ago.
    [[nodiscard]] std::int64_t dueIndex() const {
        return m_reception.highest() +
               (nowNs() - m_advancedNs - nsPerSecond / 2) / m_streams.intervalNs;
    }

    void count(std::optional<RtpReception::Sample> sample, std::int64_t atNs,
               const SharedCounters& counters) {
        const Mishaps& mishaps = m_reception.mishaps();
        const std::int64_t untimed = mishaps.lost + mishaps.late;
        const auto missed = static_cast<std::uint64_t>(untimed - std::exchange(m_untimed, untimed));
        for (std::size_t i = 0; i < 2; ++i) {
            if (sample) {
                counters.series()[i].record(i == 0 ? sample->variationNs : sample->jitterNs,
                                            atNs - counters.control().startNs, missed);
            } else if (missed > 0) {
                counters.series()[i].skip(missed);
            }
        }
        mishaps.publish(counters.control());
    }

    UdpEnd& m_end;
    RtpStreams m_streams;
    RtpReception m_reception;
    std::int64_t m_advancedNs = 0; ///< When the highest index last rose, or the two ends met.
    std::int64_t m_untimed = 0;
};

Loop prepareStreamEnd(UdpEnd& end, const Settings& settings, const Pairing& pairing) {
    if (pairing.isPeer) {
        end.greet();
    }
    const RtpStreams streams(settings, pairing.token);
    if (pairing.isPeer == peerTimes(settings)) {
        return [receiver = std::make_shared<RtpReceiver>(end, streams)](
                   const SharedCounters& counters) { receiver->run(counters); };
    }
    return [sender = std::make_shared<RtpSender>(end, streams, settings.nsOf("delay"))](
               const SharedCounters& counters) { sender->run(counters.control()); };
}

} // namespace

TestPlan planStream(const Settings& settings, const CpuList& cpus, const Pairing& pairing) {
    const auto end = std::make_shared<UdpEnd>(pairing);
    const bool receives = pairing.isPeer == peerTimes(settings);
    ThreadPlan thread = endThread(settings, cpus, pairing);
    thread.intervalNs /= settings.number("streams");
    thread.workNs = measureCycleCostNs() / 2; // for the packet itself
    TestPlan plan;
    try {
        plan = planEnd(
            receives ? "latlab-receive" : "latlab-send", thread,
            {"variation", "Each packet", "delay_variation", std::nullopt, {}}, receives, "packets",
            [&end = *end, &settings, pairing] { return prepareStreamEnd(end, settings, pairing); });
    } catch (const Failure& failure) {
        throw usageFailure(failure.id,
                           "A packet every " + roundedTime(static_cast<double>(thread.intervalNs)) +
                               " would take more than 80% of a CPU.",
                           "Use fewer streams, or a longer interval.");
    }
    if (receives) {
        plan.series.push_back({{"jitter", "RFC 3550 jitter", "interarrival_jitter", std::nullopt,
                                plan.series[0].info.inForce},
                               0});
    }
    plan.line = end;
    plan.lineDescriptor = end->descriptor();
    plan.extraNs = 2 * settings.nsOf("trim") + 60 * nsPerSecond; // the peer starts later
    if (!pairing.isPeer) {
        warnOfPlantedDelay(settings, plan);
        plan.inForce.values["port"] = portOf(end->descriptor());
    }
    return plan;
}

} // namespace latlab::agent
