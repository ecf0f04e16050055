#include "agent/protocol/catalog_outside.h"

#include "agent/protocol/common_parameters.h"
#include "agent/protocol/failure.h"
#include "agent/protocol/text.h"

#include <algorithm>

namespace latlab {
namespace {

using namespace std::chrono_literals;
using namespace describe;

void checkProbe(const Settings& settings) {
    checkCycles(settings);
    const std::vector<std::string> names = probeNames(settings);
    const auto isTooLong = [](const std::string& name) { return name.size() > 31; };
    if (names.size() > maxProbes || std::ranges::any_of(names, isTooLong)) {
        throw usageFailure("bad-setting",
                           "A run reads at most 16 probes, whose names have at most 31 bytes.",
                           "Give the names that the program passes to latlab_probe_open.");
    }
}

void checkExternal(const Settings& settings) {
    checkCycles(settings);
    const std::string link = linkOf(settings);
    for (const std::string side : {"", "peer_"}) {
        if (link != "udp" && !settings.text(side + "device").starts_with('/')) {
            throw usageFailure("bad-setting",
                               "The setting " + side + "device must be the full path of the " +
                                   (side.empty() ? "target's " : "peer's ") +
                                   (link == "gpio" ? "GPIO chip." : "serial port."),
                               link == "gpio"
                                   ? "gpiodetect lists the chips, such as /dev/gpiochip0."
                                   : "It is one such as /dev/ttyS1 or /dev/ttyUSB0.");
        }
        if (link == "udp" && !settings.text(side + "device").empty()) {
            throw usageFailure("bad-setting",
                               "The setting " + side + "device has no meaning over UDP.",
                               "Set link to serial or gpio.");
        }
        if (link == "gpio") {
            gpioLines(settings, side + "lines");
        }
    }
}

void checkStream(const Settings& settings) {
    checkCycles(settings);
    if (settings.nsOf("interval") % rtpTickNs != 0) {
        throw usageFailure("bad-setting", "The interval must be a multiple of 125 µs.",
                           "The streams' time stamps count at 8 kHz, as telephone audio's do.");
    }
}

Parameter peerChoice(const char* help) {
    return prominent(line("peer", "Peer", "this computer", help));
}

Parameter oneCpu(const char* help) {
    Parameter cpu = prominent(cpuList("the first", help));
    cpu.label = "CPU";
    return cpu;
}

Parameter plantedDelay(const char* help) {
    return unset("none", span("delay", "Planted delay", 0ns, 0ns, 500ms, help));
}

/// What ends the list of a test between two machines.
Parameters pairBasics() {
    Parameter peerCpu =
        cpuList("the last", "The CPU of the peer's thread, which asks for fifo at priority 90.");
    peerCpu.name = "peer_cpu";
    peerCpu.label = "Peer's CPU";
    return Parameters{
               onlyOver({"udp"},
                        line("address", "Address", "the one used for SSH",
                             "The target's address on the network to be measured. It listens "
                             "there alone, and only during the run.")),
               onlyOver({"udp"}, unset("any free one", number("port", "Port", 0, 0, 65535,
                                                              "The target's UDP port. Choose one "
                                                              "if a firewall or NAT needs it."))),
               onlyOver({"udp"}, line("listen", "Listen on", "that address",
                                      "Behind NAT: the target's own address, to which the other "
                                      "one and the port are forwarded.")),
               peerCpu} +
           threadBasics();
}

Parameters wireParameters() {
    const auto wired = [](std::vector<std::string> links, const Parameter& parameter) {
        return prominent(onlyOver(std::move(links), parameter));
    };
    return {wired({"serial", "gpio"},
                  line("device", "Device", "a path in /dev",
                       "The target's serial port, on which no console may run, or its GPIO chip.")),
            wired({"gpio"}, line("lines", "Lines", "input,output",
                                 "Two lines of the target's chip, such as 17,27: the one that gets "
                                 "the stimulus, and the one that it drives to answer.")),
            wired({"serial", "gpio"}, line("peer_device", "Peer's device", "a path in /dev",
                                           "The peer's serial port or GPIO chip.")),
            wired({"gpio"}, line("peer_lines", "Peer's lines", "input,output",
                                 "Two lines of the peer's chip: the one that gets the answer, and "
                                 "the one that it drives to stimulate.")),
            wired({"serial"},
                  choice("baud", "Baud",
                         {"115200", "9600", "19200", "38400", "57600", "230400", "460800", "921600",
                          "1000000", "2000000", "3000000"},
                         "The speed of both ports. Each sample includes two characters on the "
                         "wire: 174 µs at 115200."))};
}

} // namespace

Activity probeTest() {
    Parameters around = surroundings();
    around.front().initial = false; // the application is measured as it runs by itself
    return {"probe",
            "Your own loop",
            "Your program times its own main loop, with the header latlab_probe.h, and the lab "
            "reads what it notes. It may start before the run or during it. The deadline applies "
            "to the end of each cycle's work.",
            Parameters{prominent(line("probes", "Probes", "all that are open",
                                      "The names that the program gave its probes, with commas "
                                      "between them. One that is not open yet is waited for.")),
                       prominent(cpuList("those of the loop",
                                         "The CPUs on which the loop runs. The agent keeps off "
                                         "them, and the checklist judges them.")),
                       runDuration(), loopCount()} +
                around,
            checkProbe,
            {"response time",
             "the cycle's due time",
             {"latlab_probe_begin: the wake-up ends, and the work begins"},
             "latlab_probe_end"},
            {},
            Sampling::Probed};
}

Activity externalTest() {
    return {"external",
            "External response",
            "A second machine, the peer, stimulates a responder on the target and times the answer "
            "on its own clock. That covers what the target cannot see of itself: hardware, "
            "firmware and drivers. An answer that never comes is a miss.",
            Parameters{peerChoice("The measuring box: a saved target, or an address as for "
                                  "--target. Loads and the checklist stay with the target."),
                       prominent(choice("link", "Link", {"udp", "serial", "gpio"},
                                        "What joins the two: the network, a serial line, or two "
                                        "wires between GPIO pins."))} +
                wireParameters() +
                Parameters{oneCpu("The one CPU of the target's responder."), realTimePriority(),
                           cycleInterval(2ms, 100us), runDuration(),
                           span("timeout", "Time-out", 500ms, 1ms, 10s,
                                "An answer that takes longer is given up, and is a miss. No "
                                "further stimulus is sent while one is awaited."),
                           plantedDelay("Holds back every answer by this long, to prove that the "
                                        "set-up shows a delay at its size.")} +
                pairBasics(),
            checkExternal,
            {"round trip",
             "the peer sending a stimulus",
             {"the target's interrupt handler runs", "its responder wakes and answers"},
             "the answer reaching the peer"},
            {},
            Sampling::Stimulated};
}

Activity streamTest() {
    return {"stream",
            "RTP streams",
            "Paced streams of telephone audio flow between the target and a peer. Each packet "
            "shows how much its transit time differs from the last one's. RFC 3550's interarrival "
            "jitter is the running mean of that, and is the second series.",
            Parameters{peerChoice("The other end: a saved target, or an address as for --target. "
                                  "Loads and the checklist stay with the target."),
                       prominent(choice("direction", "Direction", {"out", "in"},
                                        "out has the target send, and the peer's kernel note each "
                                        "arrival. in has the peer send, and a packet arrives when "
                                        "the target's thread has it.")),
                       prominent(number("streams", "Streams", 70, 1, 1000,
                                        "How many streams flow at once. They take even turns.")),
                       oneCpu("The one CPU of the target's sender or receiver."),
                       realTimePriority(), runDuration(),
                       span("interval", "Interval", 20ms, 1ms, 100ms,
                            "The time between the packets of a stream, and the sound in each."),
                       span("trim", "Trim", 500ms, 0ns, 60s,
                            "The streams flow this long before the duration, and again after it, "
                            "without counting. The jitter needs 16 packets or more to settle."),
                       plantedDelay("Holds the sender up for this long once a second, to prove "
                                    "that the set-up shows a delay at its size.")} +
                pairBasics(),
            checkStream,
            {"delay variation",
             "the last packet's arrival, plus the interval",
             {"the sender, the network or the receiver delays the next one"},
             "that packet's arrival, early or late"}};
}

std::vector<std::string> probeNames(const Settings& settings) {
    return itemsOf(settings.text("probes"));
}

std::array<unsigned, 2> gpioLines(const Settings& settings, const std::string& name) {
    std::vector<unsigned> lines;
    for (const std::string& item : itemsOf(settings.text(name))) {
        const std::int64_t line = parseInteger(item).value_or(-1);
        lines.push_back(line < 0 || line > 65535 ? UINT32_MAX : static_cast<unsigned>(line));
    }
    if (lines.size() != 2 || lines[0] == lines[1] || std::max(lines[0], lines[1]) == UINT32_MAX) {
        throw usageFailure("bad-setting",
                           "The setting " + name +
                               " must be two different line numbers: the input, then the output.",
                           "Write them like 17,27. gpioinfo lists a chip's lines.");
    }
    return {lines[0], lines[1]};
}

} // namespace latlab
