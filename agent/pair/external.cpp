// The external test: the peer stimulates and times, and the target's responder answers.
#include "agent/measure/metronome.h"
#include "agent/pair/answer_ledger.h"
#include "agent/pair/line.h"
#include "agent/pair/udp_end.h"
#include "agent/protocol/catalog_outside.h"

#include <poll.h>

namespace latlab::agent {
namespace {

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
    Mishaps mishaps;
    Breather breather;
    while (!control.stopped()) {
        const auto signal = line.take();
        if (!signal) {
            breather.await(line.descriptor());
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
        breather.work();
    }
}

class MeasuringBox {
public:
    MeasuringBox(Line& line, const Settings& settings)
        : m_line(line), m_metronome(settings, settings.nsOf("interval")), m_ledger(line.mask()),
          m_timeoutNs(settings.nsOf("timeout")) {}

    /// Wrong wiring should be an error at once, and not a run full of misses. The first answer also
    /// pays for what happens only once, such as finding the neighbour's hardware address.
    void requireResponder() {
        for (int tries = 0; tries < 3; ++tries) {
            m_line.send(m_ledger.ask());
            if (awaitAnswer(nowNs() + nsPerSecond, nullptr)) {
                return m_ledger.startOver();
            }
            m_ledger.giveUp();
        }
        throw targetFailure("no-answer", "The target's responder does not answer.",
                            "Check that each end's output is wired to the other's input, that they "
                            "share a ground, and that no console uses the line.");
    }

    void run(SharedCounters::Control& control, SeriesCounter& counter) {
        for (m_metronome.begin(control); m_metronome.goesOn();) {
            const std::uint64_t skipped = m_metronome.await(m_ownBeat).missed;
            while (const auto stale = control.stopped() ? std::nullopt : m_line.take()) {
                m_ledger.hear(stale->number);
                m_breather.work();
            }
            const std::uint32_t number = m_ledger.ask();
            const std::int64_t sentNs = nowNs();
            m_line.send(number);
            if (const auto atNs = awaitAnswer(sentNs + m_timeoutNs, &control)) {
                // A stamp can be early if the wall clock was set meanwhile.
                const std::int64_t endNs = *atNs >= sentNs ? *atNs : nowNs();
                counter.record(endNs - sentNs, endNs - control.startNs, skipped);
            } else {
                m_ledger.giveUp();
                counter.skip(skipped + 1);
            }
            m_ledger.mishaps().publish(control);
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
            if (signal && m_ledger.hear(signal->number)) {
                return signal->atNs;
            }
            // If we were held up ourselves, the answer may be waiting behind something else.
            if (lookedNs >= limitNs + (signal ? m_timeoutNs : 0)) {
                return std::nullopt;
            }
            signal ? m_breather.work() : m_breather.await(m_line.descriptor(), limitNs);
        }
    }

    SeriesCounter m_ownBeat; ///< Takes the metronome's notes, which are of no interest here.
    Line& m_line;
    Metronome m_metronome;
    AnswerLedger m_ledger;
    Breather m_breather;
    std::int64_t m_timeoutNs;
};

void watchDevice(const std::weak_ptr<Line>& watched, const std::string& name, TestPlan& plan) {
    plan.noteEvents = [=, others = plan.noteEvents,
                       warnings = FirstWarnings()](Update& update) mutable {
        const auto line = watched.lock();
        if (pollfd state{line ? line->descriptor() : -1, 0, 0}; poll(&state, 1, 0) > 0) {
            warnings.add(update, "device-gone", name + " has gone, as if it was unplugged.");
        }
        if (others) {
            others(update);
        }
    };
}

std::shared_ptr<Line> openLine(const Settings& settings, const Pairing& pairing) {
    const std::string side = pairing.isPeer ? "peer_" : "";
    if (linkOf(settings) == "serial") {
        return openSerialLine(settings.text(side + "device"), settings.text("baud"),
                              pairing.isPeer);
    }
    if (linkOf(settings) == "gpio") {
        const auto [input, output] = gpioLines(settings, side + "lines");
        return openGpioLine(settings.text(side + "device"), input, output);
    }
    return std::make_shared<UdpLine>(pairing);
}

} // namespace

TestPlan planExternal(const Settings& settings, const CpuList& cpus, const Pairing& pairing) {
    const std::shared_ptr<Line> line = openLine(settings, pairing);
    const std::string link = linkOf(settings);
    const auto asResponder = [&settings, &line = *line]() -> Loop {
        return [&line, delayNs = settings.nsOf("delay")](const SharedCounters& counters) {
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
    plan.extraNs = settings.nsOf("interval") + settings.nsOf("timeout");
    if (!pairing.isPeer) {
        warnOfPlantedDelay(settings, plan);
    }
    if (link != "udp") {
        watchDevice(line,
                    pairing.isPeer ? "The peer's " + settings.text("peer_device")
                                   : "The target's " + settings.text("device"),
                    plan);
    } else if (!pairing.isPeer) {
        plan.inForce.values["port"] = portOf(line->descriptor());
    }
    return plan;
}

} // namespace latlab::agent
