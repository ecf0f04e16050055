// The ping test: the round trip from a real-time thread to a device that runs no agent.
#include "agent/common/catalog/pair_settings.h"
#include "agent/common/util/kernel_text.h"
#include "agent/common/util/text.h"
#include "agent/pair/pair_parameters.h"
#include "agent/pair/pinger.h"

#include <charconv>

namespace latlab::key {
constexpr Key<std::string> request{"request"};
constexpr Key<std::int64_t> replyBytes{"reply_bytes"};
} // namespace latlab::key

namespace latlab::agent {
namespace {

using namespace describe;

constexpr int echoPort = 7;

/// Reads bytes in hexadecimal, as "01 03 00", "010300" or "0x01, 0x03, 0x00".
std::string requestBytes(const Settings& settings) {
    std::string bytes;
    for (const std::string& word : wordsOf(join(itemsOf(settings.get(key::request)), " "))) {
        for (std::size_t at = word.starts_with("0x") ? 2 : 0; at < word.size(); at += 2) {
            unsigned byte = 0;
            const std::string digits = word.substr(at, 2);
            if (std::from_chars(digits.data(), digits.data() + digits.size(), byte, 16).ptr !=
                digits.data() + 2) {
                throw settingFailure(
                    "The request cannot be " + inQuotes(settings.get(key::request)) + '.',
                    "Write each byte as two hexadecimal digits, such as 01 03 00 0a.");
            }
            bytes += static_cast<char>(byte);
        }
    }
    return bytes;
}

std::shared_ptr<Line> openEcho(const Settings& settings) {
    if (linkOf(settings) == "serial") {
        return openSerialEcho(settings.get(key::device), settings.get(key::baud),
                              requestBytes(settings),
                              static_cast<std::size_t>(settings.get(key::replyBytes)));
    }
    return openNetworkEcho(settings.get(key::address),
                           linkOf(settings) == "udp" ? static_cast<int>(settings.get(key::port))
                                                     : 0,
                           static_cast<std::size_t>(settings.get(key::bytes)));
}

Failure silentDevice(const Settings& settings, int refusal) {
    const std::string link = linkOf(settings);
    const bool hasRequest = !settings.get(key::request).empty();
    return targetFailure(
        "no-answer",
        "Nothing answers " +
            (link == "serial" ? "on " + printable(settings.get(key::device), 200)
                              : "from " + inQuotes(settings.get(key::address))) +
            (link == "udp" ? ", UDP port " + std::to_string(settings.get(key::port)) : "") +
            (refusal != 0 ? ": " + errorText(refusal) : "") + '.',
        link == "icmp"
            ? "Check the cable, the address and the firewall. Some devices do not answer ping."
        : link == "udp" ? "Check the address, and that an echo service listens on that port."
        : hasRequest    ? "Check the wiring, the speed and the request."
                        : "Put a loopback plug on the port, or give the device's request.");
}

TestPlan planPing(const Settings& settings, const CpuList& cpus) {
    const bool isSerial = linkOf(settings) == "serial";
    ThreadPlan thread = planThreads(settings, {cpus.front()}).front();
    const std::int64_t cycleCostNs = measureCycleCostNs();
    thread.workNs = 2 * cycleCostNs; // for the two packets, and the second wake-up
    TestPlan plan;
    plan.realTimeFraction = refuseStarvation({thread}, cycleCostNs);
    const std::shared_ptr<Line> line = openEcho(settings);
    const auto pinger = std::make_shared<Pinger>(*line, settings, isSerial);
    const std::optional<bool> isSplit = pinger->greet();
    if (!isSplit) {
        throw silentDevice(settings, line->refusal());
    }
    plan.addMeasuring("latlab-ping", thread, "round_trip", [&settings, pinger]() -> Loop {
        const auto metronome = std::make_shared<Metronome>(settings, settings.nsOf(key::interval));
        return [=](const SharedCounters& counters) { pinger->run(*metronome, counters); };
    });
    plan.addHoldUps();
    for (const auto& [quantity, suffix] : {std::pair("send_time", " sending"),
                                           {"wire_time", " wire and device"},
                                           {"receive_time", " receiving"}}) {
        if (*isSplit) {
            plan.series.push_back({.info = {quantity, suffix, quantity, std::nullopt, {}},
                                   .timesWaking = false,
                                   .companionOf = 0});
        }
    }
    countMishaps("answers", plan);
    if (isSerial) {
        watchDevice(line, settings.get(key::device), plan);
    }
    plan.line = line;
    plan.lineDescriptor = line->descriptor();
    plan.drainsBuffer = plan.awaitsAnswers = true;
    plan.extraNs = settings.nsOf(key::timeout);
    return plan;
}

void checkPing(const Settings& settings) {
    checkCycles(settings);
    const std::string link = linkOf(settings);
    if (link != "serial" && !(settings.get(key::device) + settings.get(key::request)).empty()) {
        throw settingFailure("A device and a request have no meaning over " + link + '.',
                             "Set link to serial.");
    }
    if (link != "udp" && settings.get(key::port) != echoPort) {
        throw settingFailure("The setting port has no meaning over " + link + '.',
                             "Set link to udp.");
    }
    if (link == "serial" &&
        (!settings.get(key::device).starts_with('/') || !settings.get(key::address).empty())) {
        throw settingFailure("A serial line needs the full path of a port, and no address.",
                             "Set device, such as device=/dev/ttyUSB0.");
    }
    if (link != "serial" && (wordsOf(settings.get(key::address)).size() != 1 ||
                             contains(settings.get(key::address), ","))) {
        throw settingFailure("The ping test needs the address of one device.",
                             "Set address, such as address=192.168.1.10.");
    }
    if (link != "serial" &&
        settings.get(key::timeout) > settings.get(key::interval) * Pinger::mostAwaited) {
        throw settingFailure("The time-out can be at most 4,000 intervals.", "Shorten it.");
    }
    requestBytes(settings);
}

Parameters pingLinks() {
    const std::vector<std::string> network{"icmp", "udp"};
    return {
        prominent(choice(key::link, "Link", {"icmp", "udp", "serial"},
                         "How to ask the device: with an ICMP echo as ping does, through a UDP "
                         "echo service, or over a serial line.")),
        prominent(onlyOver(network, line(key::address, "Address", "address or name",
                                         "The one host to send to, as the target knows it. "
                                         "Broadcast and multicast are refused."))),
        prominent(onlyOver(
            {"udp"}, number(key::port, "Port", echoPort, 1, 65535,
                            "The port of a service that sends each datagram back unchanged."))),
        prominent(
            onlyOver({"serial"}, line(key::device, "Device", "a path in /dev",
                                      "The target's serial port, on which no console may run."))),
        prominent(
            onlyOver({"serial"}, baudChoice("The port's speed. Each sample includes the time of "
                                            "its bytes on the wire: 87 µs for each at 115200."))),
        prominent(onlyOver({"serial"},
                           line(key::request, "Request", "none: a loopback plug",
                                "The bytes to send in each period, in hexadecimal, such as 01 03 "
                                "00 00 00 01 84 0a. Choose a request that only reads."))),
        onlyOver({"serial"}, unset("as the first answer",
                                   number(key::replyBytes, "Reply bytes", 0, 0, 4096,
                                          "The length of the device's answer to the request."))),
        onlyOver(network,
                 number(key::bytes, "Bytes", 56, 12, 1400, "The size of each packet's payload."))};
}

TestDescription describePing() {
    return {{"ping", "Round trip to a device",
             "A real-time thread sends a request to a drive, an I/O card or a robot arm in each "
             "period, and times the answer. The device needs no agent. An answer that never "
             "arrives is a deadline miss.",
             pingLinks() +
                 Parameters{oneCpu("The one CPU of the thread that sends and receives."),
                            realTimePriority(), cycleInterval(1ms, 100us), runDuration(),
                            span(key::timeout, "Time-out", 200ms, 1ms, 10s,
                                 "An answer that takes longer counts as lost. On a serial line, no "
                                 "further request is sent while one is awaited.")} +
                 threadBasics(),
             checkPing},
            {"round trip",
             "the thread sending a request",
             {"the driver sends it", "the device answers"},
             "the thread having the answer"},
            {.summary = Summary::LostPackets,
             .usesOneCpu = true,
             .canBeExplained = true,
             .asksDevice = true}};
}

const RegisteredTest pingTest(125, describePing(), planPing);

} // namespace
} // namespace latlab::agent
