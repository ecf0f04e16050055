#include "core/session/udp_traffic.h"

#include "agent/common/util/descriptor.h"
#include "agent/common/wire/datagrams.h"
#include "core/link/ssh_config.h"

#include <array>
#include <netdb.h>
#include <poll.h>
#include <thread>

namespace latlab {
namespace {

using namespace std::chrono_literals;

std::int64_t steadyNs() {
    return Nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

/// One of the addresses that the target's name stands for.
struct UdpRoute {
    Descriptor socket;
    const addrinfo* address;

    /// The socket is not connected, since a target with several addresses may answer from another.
    void send(const std::string& datagram) const {
        sendto(socket.get(), datagram.data(), datagram.size(), 0, address->ai_addr,
               address->ai_addrlen);
    }

    /// Discards the received data, and returns whether there was an answer among it.
    [[nodiscard]] bool hearsAnswer(std::int64_t token) const {
        bool answered = false;
        std::array<char, datagramHeaderBytes> head{};
        for (int count = 0; count < 1024; ++count) {
            const ssize_t size = recv(socket.get(), head.data(), head.size(), 0);
            if (size < 0) {
                break;
            }
            answered = answered || kindOfDatagram({head.data(), static_cast<std::size_t>(size)},
                                                  token) == DatagramKind::Answer;
        }
        return answered;
    }
};

void exchange(const std::vector<UdpRoute>& routes, const Settings& settings, std::int64_t token,
              const std::stop_token& stop) {
    constexpr std::int64_t greetingGapNs = Nanoseconds(100ms).count();
    constexpr std::int64_t silenceNs = Nanoseconds(3s).count();
    const bool sends = settings.get(key::direction) != "out";
    const std::string data =
        makeDatagram(token, DatagramKind::Data, static_cast<std::size_t>(settings.get(key::bytes)));
    DatagramPace pace(settings.get(key::rate), settings.get(key::bytes));
    const UdpRoute* chosen = nullptr;
    std::int64_t answeredAtNs = 0;
    for (std::int64_t greetAtNs = 0; !stop.stop_requested();) {
        const bool greeting = steadyNs() >= greetAtNs;
        greetAtNs = greeting ? steadyNs() + greetingGapNs : greetAtNs;
        std::vector<pollfd> watched;
        for (const UdpRoute& route : routes) {
            if (greeting && (chosen == nullptr || chosen == &route)) {
                route.send(makeDatagram(token, DatagramKind::Greeting));
            }
            if (route.hearsAnswer(token)) {
                chosen = chosen == nullptr ? &route : chosen;
                answeredAtNs = steadyNs();
            }
            watched.push_back({route.socket.get(), POLLIN, 0});
        }
        const bool sending = sends && chosen != nullptr && steadyNs() - answeredAtNs < silenceNs;
        for (std::int64_t due = sending ? pace.take(steadyNs()) : 0; due > 0; --due) {
            chosen->send(data);
        }
        const std::int64_t waitNs = (sending ? pace.nextNs() : greetAtNs) - steadyNs();
        const timespec wait{0,
                            static_cast<long>(std::clamp<std::int64_t>(waitNs, 0, greetingGapNs))};
        ppoll(watched.data(), watched.size(), &wait, nullptr);
    }
}

std::string hostToSendTo(const Target& target, const Settings& settings,
                         const std::stop_token& stop) {
    if (target.isLocal()) {
        return "127.0.0.1";
    }
    return settings.get(key::address).empty()
               ? resolveHost(target.address, target, {{}, {}, stop}).host
               : settings.get(key::address);
}

/// Whatever goes wrong here, the agent reports that nothing reached it.
void driveTraffic(const Target& target, const Settings& settings, const Settings& reported,
                  const std::stop_token& stop) {
    addrinfo hints{};
    hints.ai_socktype = SOCK_DGRAM;
    addrinfo* found = nullptr;
    try {
        if (getaddrinfo(hostToSendTo(target, settings, stop).c_str(),
                        std::to_string(reported.valueOr(key::port, 0)).c_str(), &hints,
                        &found) != 0) {
            return;
        }
    } catch (const Failure&) {
        return;
    }
    const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(found, freeaddrinfo);
    std::vector<UdpRoute> routes;
    for (const addrinfo* address = found; address != nullptr; address = address->ai_next) {
        routes.push_back(
            {Descriptor(socket(address->ai_family, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)),
             address});
    }
    exchange(routes, settings, reported.valueOr(key::token, 0), stop);
}

} // namespace

LoadPlan routed(LoadPlan load, const Target& target) {
    if (!load.traits().needsDesktop || !load.settings.has(key::port)) {
        return load;
    }
    if (target.isPractice()) {
        throw usageFailure(
            "no-network",
            "A practice board is cut off from the network, so it cannot take this load.",
            "Use the interrupts load instead.");
    }
    if (target.isLocal()) {
        load.settings.set(key::loopback, true);
    } else if (!target.usesSsh()) {
        if (load.settings.get(key::address).empty()) {
            throw usageFailure(
                "no-network",
                "The lab does not know the address of a board behind a command or a console.",
                "Set the network load's address.");
        }
    } else if (const int port = parseAddress(target.address).port.value_or(0);
               port > 1023 && load.settings.get(key::port) == 0) {
        load.settings.set(key::port, port);
    }
    return load;
}

UdpTraffic::UdpTraffic(const Target& target, const LoadPlan& asked, const Settings& reported) {
    // The address and the rate come from the user, never from the target. The thread is not joined,
    // since a name lookup may block it for a long time.
    std::thread(driveTraffic, target, asked.settings, reported, m_stop.get_token()).detach();
}

LoadPlan TrafficLoads::request(const LoadPlan& load, const Target& target) {
    LoadPlan forAgent = routed(load, target);
    if (load.traits().needsDesktop) {
        m_requested.push_back(load);
    }
    return forAgent;
}

void TrafficLoads::noteRefusal(const std::string& load) {
    if (traitsOfLoad(load).needsDesktop && !m_requested.empty()) {
        m_requested.pop_back();
    }
}

void TrafficLoads::follow(const Event& event, const Target& target) {
    if (!traitsOfLoad(event.subject).needsDesktop) {
        return;
    }
    if (event.kind == Event::Kind::LoadOn && !m_requested.empty()) {
        m_running.emplace_back(target, m_requested.front(), event.settings);
        m_requested.pop_front();
    } else if (event.kind == Event::Kind::LoadOff ||
               (event.kind == Event::Kind::LoadDied && m_running.size() == 1)) {
        m_running.clear();
    }
}

} // namespace latlab
