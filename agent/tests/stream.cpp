// The stream test: one end sends paced RTP streams until it is stopped, and the other times them.
#include "agent/common/catalog/pair_settings.h"
#include "agent/pair/pair_parameters.h"
#include "agent/pair/rtp.h"
#include "agent/pair/udp_end.h"
#include "agent/system/clock.h"

namespace latlab::agent {
namespace {

using namespace describe;

class RtpSender {
public:
    RtpSender(UdpEnd& end, const RtpStreams& streams, std::int64_t delayNs)
        : m_end(end), m_streams(streams), m_delayNs(delayNs), m_packet(streams.blank()) {}

    void run(SharedCounters::Control& control) {
        while (!m_end.hasPartner() && !control.stopped()) {
            m_limiter.await(m_end.descriptor());
            hearStrangers(control);
        }
        const std::int64_t intervalNs = m_streams.intervalNs;
        const std::int64_t perSecond = nsPerSecond / intervalNs;
        const std::int64_t originNs = nowNs() + intervalNs;
        for (std::int64_t index = 0; !control.stopped(); ++index) {
            const bool planted = (index - m_streams.trimmed) % perSecond == perSecond / 4;
            sendRound(index, originNs + index * intervalNs, planted ? m_delayNs : 0);
            hearStrangers(control);
            // After a very long stall, send one more round to show its length, and skip the rest.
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
                m_limiter.rest();
            }
            m_end.send(m_packet);
            m_limiter.work();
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
    FloodLimiter m_limiter;
    PacketErrors m_mishaps;
};

class RtpReceiver {
public:
    RtpReceiver(UdpEnd& end, const RtpStreams& streams)
        : m_end(end), m_streams(streams), m_reception(streams) {}

    /// Uses the sender's packet count, since the two clocks drift apart.
    void run(const SharedCounters& counters) {
        SharedCounters::Control& control = counters.control();
        const std::int64_t endIndex = (m_streams.endPacket - 1) / m_streams.count + 1;
        const std::int64_t lastIndex = endIndex + m_streams.trimmed;
        FloodLimiter limiter;
        while (!control.stopped() && m_reception.highest() < lastIndex) {
            const std::int64_t highest = m_reception.highest();
            if (const auto datagram = m_end.take()) {
                count(m_reception.take(datagram->bytes, datagram->atNs), datagram->atNs, counters);
                limiter.work();
            } else if (m_end.hasPartner() && m_advancedNs > 0 && dueIndex() > lastIndex) {
                break;
            } else {
                limiter.await(m_end.descriptor());
            }
            if (m_reception.highest() > highest || (m_advancedNs == 0 && m_end.hasPartner())) {
                m_advancedNs = nowNs();
            }
        }
        m_reception.giveUpBelow(!control.stopped() ? endIndex : m_advancedNs > 0 ? dueIndex() : 0);
        count(std::nullopt, 0, counters);
    }

private:
    /// Packets below this index should have arrived half a second ago.
    [[nodiscard]] std::int64_t dueIndex() const {
        return m_reception.highest() +
               (nowNs() - m_advancedNs - nsPerSecond / 2) / m_streams.intervalNs;
    }

    void count(std::optional<RtpReception::Sample> sample, std::int64_t atNs,
               const SharedCounters& counters) {
        const PacketErrors& mishaps = m_reception.mishaps();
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
    std::int64_t m_advancedNs = 0; ///< When the highest index last rose, or the two ends connected.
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
    return [sender = std::make_shared<RtpSender>(end, streams, settings.nsOf(key::delay))](
               const SharedCounters& counters) { sender->run(counters.control()); };
}

TestPlan planStream(const Settings& settings, const CpuList& cpus, const Pairing& pairing) {
    const auto end = std::make_shared<UdpEnd>(pairing);
    const bool receives = pairing.isPeer == peerTimes(settings);
    ThreadPlan thread = endThread(settings, cpus, pairing);
    thread.intervalNs /= settings.get(key::streams);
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
                                plan.series[0].info.effective},
                               0});
    }
    plan.line = end;
    plan.lineDescriptor = end->descriptor();
    plan.extraNs = 2 * settings.nsOf(key::trim) + 60 * nsPerSecond; // the peer starts later
    if (!pairing.isPeer) {
        warnOfPlantedDelay(settings, plan);
        plan.effective.set(key::port, portOf(end->descriptor()));
    }
    return plan;
}

void checkStream(const Settings& settings) {
    checkCycles(settings);
    if (settings.nsOf(key::interval) % rtpTickNs != 0) {
        throw settingFailure("The interval must be a multiple of 125 µs.",
                             "The streams' time stamps count at 8 kHz, as telephone audio's do.");
    }
}

TestDescription describeStream() {
    return {
        {"stream", "RTP streams",
         "Paced streams of telephone audio flow between the target and a peer. Each packet "
         "shows how much its transit time differs from the last one's. RFC 3550's interarrival "
         "jitter is the running mean of that, and is the second series.",
         Parameters{
             peerChoice("The other end: a saved target, or an address as for --target. Loads and "
                        "the checklist still apply to the target."),
             prominent(choice(key::direction, "Direction", {"out", "in"},
                              "With out, the target sends, and the peer's kernel timestamps each "
                              "arrival. With in, the peer sends, and a packet counts as arrived "
                              "when the target's thread has received it.")),
             prominent(number(key::streams, "Streams", 70, 1, 1000,
                              "How many streams flow at once. Their packets are evenly spaced.")),
             oneCpu("The one CPU of the target's sender or receiver."), realTimePriority(),
             runDuration(),
             span(key::interval, "Interval", 20ms, 1ms, 100ms,
                  "The time between the packets of a stream, and the length of the audio in each "
                  "packet."),
             span(key::trim, "Trim", 500ms, 0ns, 60s,
                  "The streams flow this long before the duration, and again after it, without "
                  "being measured. The jitter needs 16 packets or more to settle."),
             plantedDelay("Delays the sender by this time once a second, to verify that the set-up "
                          "measures a known delay correctly.")} +
             pairBasics(),
         checkStream},
        {"delay variation",
         "the last packet's arrival, plus the interval",
         {"the sender, the network or the receiver delays the next one"},
         "that packet's arrival, early or late"},
        {.summary = Summary::LostPackets, .needsPeer = true, .usesOneCpu = true, .isOneWay = true}};
}

const RegisteredTest streamTest(140, describeStream(), planStream);

} // namespace
} // namespace latlab::agent
