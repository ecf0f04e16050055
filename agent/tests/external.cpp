// The external test: the peer sends stimuli and times the answers of the target's responder.
#include "agent/common/catalog/pair_settings.h"
#include "agent/common/util/text.h"
#include "agent/measure/metronome.h"
#include "agent/pair/answer_tracker.h"
#include "agent/pair/line.h"
#include "agent/pair/pair_parameters.h"
#include "agent/pair/udp_end.h"

namespace latlab::key {
constexpr Key<std::string> peerDevice{"peer_device"};
constexpr Key<std::string> lines{"lines"};
constexpr Key<std::string> peerLines{"peer_lines"};
} // namespace latlab::key

namespace latlab::agent {
namespace {

using namespace describe;

/// A stimulus and an answer are the run's token, a letter of their own, and the number.
class UdpLine final : public Line {
public:
    explicit UdpLine(const Pairing& pairing)
        : m_end(pairing), m_sent(pattern(pairing.token, pairing.isPeer)),
          m_heard(pattern(pairing.token, !pairing.isPeer)) {}

    [[nodiscard]] UdpEnd& end() { return m_end; }
    [[nodiscard]] int descriptor() const override { return m_end.descriptor(); }
    [[nodiscard]] std::uint32_t mask() const override { return UINT32_MAX; }

    void send(std::uint32_t number) override {
        putBigEndian(&m_sent[datagramHeaderBytes], number, 4);
        m_end.send(m_sent);
    }

    std::optional<Signal> take() override {
        const auto datagram = m_end.take();
        if (!datagram) {
            return std::nullopt;
        }
        const std::string_view bytes = datagram->bytes;
        if (bytes.size() != m_heard.size() ||
            !bytes.starts_with(std::string_view(m_heard).substr(0, datagramHeaderBytes))) {
            return Signal{};
        }
        return Signal{bigEndianIn(bytes.substr(datagramHeaderBytes)), datagram->atNs};
    }

private:
    static std::string pattern(std::int64_t token, bool isStimulus) {
        return makeDatagram(token, isStimulus ? DatagramKind::Data : DatagramKind::Answer,
                            datagramHeaderBytes + 4);
    }

    UdpEnd m_end;
    std::string m_sent;
    std::string m_heard;
};

void respond(Line& line, std::int64_t delayNs, SharedCounters::Control& control) {
    PacketErrors mishaps;
    FloodLimiter limiter;
    while (!control.stopped()) {
        const auto signal = line.take();
        if (!signal) {
            limiter.await(line.descriptor());
            continue;
        }
        if (signal->number) {
            if (delayNs > 0) {
                sleepNs(delayNs);
            }
            line.send(*signal->number);
        } else {
            ++mishaps.foreign;
            mishaps.publish(control);
        }
        limiter.work();
    }
}

class MeasuringBox {
public:
    MeasuringBox(Line& line, const Settings& settings)
        : m_line(line), m_metronome(settings, settings.nsOf(key::interval)), m_tracker(line.mask()),
          m_timeoutNs(settings.nsOf(key::timeout)) {}

    /// Wrong wiring should give an error at once, not a run full of misses. The first answer also
    /// absorbs one-time costs, such as finding the neighbour's hardware address.
    void requireResponder() {
        for (int tries = 0; tries < 3; ++tries) {
            const std::uint32_t number = m_tracker.ask();
            m_line.send(number);
            if (awaitAnswer(nowNs() + nsPerSecond, nullptr)) {
                return m_tracker.startOver();
            }
            m_tracker.giveUp(number);
        }
        throw targetFailure("no-answer", "The target's responder does not answer.",
                            "Check that each end's output is wired to the other's input, that they "
                            "share a ground, and that no console uses the line.");
    }

    void run(SharedCounters::Control& control, SeriesCounter& counter) {
        for (m_metronome.begin(control); m_metronome.goesOn();) {
            const std::uint64_t skipped = m_metronome.await(m_ownBeat).missed;
            while (const auto stale = control.stopped() ? std::nullopt : m_line.take()) {
                m_tracker.hear(stale->number);
                m_limiter.work();
            }
            const std::uint32_t number = m_tracker.ask();
            const std::int64_t sentNs = nowNs();
            m_line.send(number);
            if (const auto atNs = awaitAnswer(sentNs + m_timeoutNs, &control)) {
                // A stamp can be early if the wall clock was set meanwhile.
                const std::int64_t endNs = *atNs >= sentNs ? *atNs : nowNs();
                counter.record(endNs - sentNs, endNs - control.startNs, skipped);
            } else {
                m_tracker.giveUp(number);
                counter.skip(skipped + 1);
            }
            m_tracker.mishaps().publish(control);
        }
    }

private:
    /// Once the run is stopped it waits only a little longer, since its worker is about to be
    /// killed.
    std::optional<std::int64_t> awaitAnswer(std::int64_t limitNs,
                                            const SharedCounters::Control* control) {
        for (;;) {
            const std::int64_t lookedNs = nowNs();
            if (control != nullptr && control->stopped()) {
                limitNs = std::min(limitNs, lookedNs + 600 * nsPerMs);
            }
            const auto signal = m_line.take();
            if (signal && m_tracker.hear(signal->number)) {
                return signal->atNs;
            }
            // If this thread was delayed, the answer may be queued behind another message.
            if (lookedNs >= limitNs + (signal ? m_timeoutNs : 0)) {
                return std::nullopt;
            }
            signal ? m_limiter.work() : m_limiter.await(m_line.descriptor(), limitNs);
        }
    }

    SeriesCounter m_ownBeat; ///< The metronome needs a counter; its values are not used.
    Line& m_line;
    Metronome m_metronome;
    AnswerTracker m_tracker;
    FloodLimiter m_limiter;
    std::int64_t m_timeoutNs;
};

/// The input and the output in a setting such as "17,27". Throws if it is not that.
std::array<unsigned, 2> gpioLines(const Settings& settings, Key<std::string> setting) {
    std::vector<unsigned> lines;
    for (const std::string& item : itemsOf(settings.get(setting))) {
        const std::int64_t line = parseInteger(item).value_or(-1);
        lines.push_back(line < 0 || line > 65535 ? UINT32_MAX : static_cast<unsigned>(line));
    }
    if (lines.size() != 2 || lines[0] == lines[1] || std::max(lines[0], lines[1]) == UINT32_MAX) {
        throw settingFailure(std::string("The setting ") + setting.name +
                                 " must be two different line numbers: the input, then the output.",
                             "Write them like 17,27. gpioinfo lists a chip's lines.");
    }
    return {lines[0], lines[1]};
}

std::shared_ptr<Line> openLine(const Settings& settings, const Pairing& pairing) {
    const std::string& device = settings.get(pairing.isPeer ? key::peerDevice : key::device);
    if (linkOf(settings) == "serial") {
        return openSerialLine(device, settings.get(key::baud), pairing.isPeer);
    }
    if (linkOf(settings) == "gpio") {
        const auto [input, output] =
            gpioLines(settings, pairing.isPeer ? key::peerLines : key::lines);
        return openGpioLine(device, input, output);
    }
    return std::make_shared<UdpLine>(pairing);
}

TestPlan planExternal(const Settings& settings, const CpuList& cpus, const Pairing& pairing) {
    const std::shared_ptr<Line> line = openLine(settings, pairing);
    const std::string link = linkOf(settings);
    const auto asResponder = [&settings, &line = *line]() -> Loop {
        return [&line, delayNs = settings.nsOf(key::delay)](const SharedCounters& counters) {
            respond(line, delayNs, counters.control());
        };
    };
    const auto asBox = [&settings, &line = *line]() -> Loop {
        if (linkOf(settings) == "udp") {
            static_cast<UdpLine&>(line).end().greet();
        }
        const auto box = std::make_shared<MeasuringBox>(line, settings);
        box->requireResponder();
        return [box](const SharedCounters& counters) {
            box->run(counters.control(), counters.series()[0]);
        };
    };
    const SeriesInfo series{"round_trip",
                            link == "udp"    ? "UDP"
                            : link == "gpio" ? "GPIO"
                                             : "Serial",
                            "round_trip",
                            std::nullopt,
                            {}};
    TestPlan plan = planEnd(pairing.isPeer ? "latlab-box" : "latlab-respond",
                            endThread(settings, cpus, pairing), series, pairing.isPeer, "answers",
                            pairing.isPeer ? std::function(asBox) : std::function(asResponder));
    plan.line = line;
    plan.lineDescriptor = line->descriptor();
    plan.drainsBuffer = true;
    plan.extraNs = settings.nsOf(key::interval) + settings.nsOf(key::timeout);
    if (!pairing.isPeer) {
        warnOfPlantedDelay(settings, plan);
    }
    if (link != "udp") {
        watchDevice(line,
                    pairing.isPeer ? "The peer's " + settings.get(key::peerDevice)
                                   : "The target's " + settings.get(key::device),
                    plan);
    } else if (!pairing.isPeer) {
        plan.effective.set(key::port, portOf(line->descriptor()));
    }
    return plan;
}

void checkExternal(const Settings& settings) {
    checkCycles(settings);
    const std::string link = linkOf(settings);
    for (const bool isPeer : {false, true}) {
        const auto device = isPeer ? key::peerDevice : key::device;
        const std::string subject = std::string("The setting ") + device.name;
        if (link != "udp" && !settings.get(device).starts_with('/')) {
            throw settingFailure(
                subject + " must be the full path of the " + (isPeer ? "peer's " : "target's ") +
                    (link == "gpio" ? "GPIO chip." : "serial port."),
                link == "gpio" ? "gpiodetect lists the chips, such as /dev/gpiochip0."
                               : "Examples are /dev/ttyS1 and /dev/ttyUSB0.");
        }
        if (link == "udp" && !settings.get(device).empty()) {
            throw settingFailure(subject + " has no meaning over UDP.",
                                 "Set link to serial or gpio.");
        }
        if (link == "gpio") {
            gpioLines(settings, isPeer ? key::peerLines : key::lines);
        }
    }
}

Parameters wireParameters() {
    const auto wired = [](std::vector<std::string> links, const Parameter& parameter) {
        return prominent(onlyOver(std::move(links), parameter));
    };
    return {wired({"serial", "gpio"},
                  line(key::device, "Device", "a path in /dev",
                       "The target's serial port, on which no console may run, or its GPIO chip.")),
            wired({"gpio"}, line(key::lines, "Lines", "input,output",
                                 "Two lines of the target's chip, such as 17,27: the one that gets "
                                 "the stimulus, and the one that it drives to answer.")),
            wired({"serial", "gpio"}, line(key::peerDevice, "Peer's device", "a path in /dev",
                                           "The peer's serial port or GPIO chip.")),
            wired({"gpio"}, line(key::peerLines, "Peer's lines", "input,output",
                                 "Two lines of the peer's chip: the one that gets the answer, and "
                                 "the one that it drives to send the stimulus.")),
            wired({"serial"},
                  baudChoice("The speed of both ports. Each sample includes two characters on the "
                             "wire: 174 µs at 115200."))};
}

TestDescription describeExternal() {
    return {
        {"external", "External response",
         "A second machine, the peer, sends a stimulus to a responder on the target and times the "
         "answer on its own clock. That covers what the target cannot measure itself: hardware, "
         "firmware and drivers. An answer that never arrives is a deadline miss.",
         Parameters{peerChoice("The machine that measures: a saved target, or an address as for "
                               "--target. Loads and the checklist still apply to the target."),
                    prominent(choice(key::link, "Link", {"udp", "serial", "gpio"},
                                     "The connection between the peer and the target: the network, "
                                     "a serial line, or two wires between GPIO pins."))} +
             wireParameters() +
             Parameters{oneCpu("The one CPU of the target's responder."), realTimePriority(),
                        cycleInterval(2ms, 100us), runDuration(),
                        span(key::timeout, "Time-out", 500ms, 1ms, 10s,
                             "An answer that takes longer counts as lost, and as a deadline miss. "
                             "No further stimulus is sent while one is awaited."),
                        plantedDelay("Delays every answer by this time, to verify that the set-up "
                                     "measures a known delay correctly.")} +
             pairBasics(),
         checkExternal},
        {"round trip",
         "the peer sending a stimulus",
         {"the target's interrupt handler runs", "its responder wakes and answers"},
         "the answer reaching the peer"},
        {.sampling = Sampling::Stimulated,
         .summary = Summary::LostPackets,
         .needsPeer = true,
         .usesOneCpu = true}};
}

const RegisteredTest externalTest(130, describeExternal(), planExternal);

} // namespace
} // namespace latlab::agent
