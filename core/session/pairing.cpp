#include "core/session/pairing.h"

#include "agent/common/catalog/pair_settings.h"
#include "agent/common/util/descriptor.h"
#include "agent/common/util/text.h"
#include "core/link/ssh_config.h"
#include "core/model/target_facts.h"

#include <netdb.h>

namespace latlab {
namespace {

using Addresses = std::unique_ptr<addrinfo, void (*)(addrinfo*)>;

Addresses addressesOf(const std::string& host) {
    addrinfo hints{};
    hints.ai_socktype = SOCK_DGRAM;
    addrinfo* found = nullptr;
    if (const int error = getaddrinfo(host.c_str(), "9", &hints, &found); error != 0) {
        throw targetFailure("bad-address",
                            "Cannot find the address of " + inQuotes(host) + ": " +
                                gai_strerror(error) + ".",
                            "Set the test's address to the target's numeric IP address.");
    }
    return {found, freeaddrinfo};
}

/// Boards are more often without IPv6 than without IPv4.
const addrinfo& preferred(const Addresses& addresses) {
    for (const addrinfo* one = addresses.get(); one != nullptr; one = one->ai_next) {
        if (one->ai_family == AF_INET) {
            return *one;
        }
    }
    return *addresses;
}

std::string inDigits(const sockaddr* address, socklen_t size) {
    std::array<char, NI_MAXHOST> text{};
    getnameinfo(address, size, text.data(), text.size(), nullptr, 0, NI_NUMERICHOST);
    return text.data();
}

/// Connecting a UDP socket chooses the route, and sends nothing.
std::string ownAddressToward(const addrinfo& host) {
    const Descriptor udp(socket(host.ai_family, SOCK_DGRAM | SOCK_CLOEXEC, 0));
    sockaddr_storage own{};
    socklen_t size = sizeof own;
    if (connect(udp.get(), host.ai_addr, host.ai_addrlen) != 0 ||
        getsockname(udp.get(), reinterpret_cast<sockaddr*>(&own), &size) != 0) {
        throw targetFailure(
            "bad-address", "This computer has no direct route to the peer.",
            "Set the test's address to one of this computer's that the peer can reach.");
    }
    return inDigits(reinterpret_cast<sockaddr*>(&own), size);
}

std::string sshHostOf(const Target& target) {
    return resolveHost(target.address, target, {}).host;
}

} // namespace

Target peerOf(const Target& target, const std::string& name, const std::vector<Target>& saved) {
    const std::string wanted = name.empty() || name == displayName(std::string(localTargetName))
                                   ? std::string(localTargetName)
                                   : name;
    Target peer{.timeout = target.timeout};
    if (const auto known = std::ranges::find(saved, wanted, &Target::name); wanted == target.name) {
        peer = target;
    } else if (wanted != localTargetName && known != saved.end()) {
        peer = *known;
    } else if (wanted != localTargetName) {
        checkAddress(wanted);
        peer = {wanted, wanted, target.identityFile, target.knownHostsFile, target.sshConfigFile};
        peer.timeout = target.timeout;
    }
    if (target.isPractice() || peer.isPractice()) {
        throw usageFailure(
            "no-network",
            "A practice board is cut off from other machines, so it cannot take part in this test.",
            "Use this computer at both ends to try it out.");
    }
    return peer;
}

std::string meetingAddress(const Settings& settings, const Target& target, const Target& peer) {
    if (linkOf(settings) != "udp") {
        return {};
    }
    std::string host = settings.get(key::address);
    if (host.empty() && target.isLocal() && peer.usesSsh()) {
        return ownAddressToward(preferred(addressesOf(sshHostOf(peer))));
    }
    if (host.empty() && target.isConsole()) {
        throw usageFailure("bad-setting",
                           "The lab does not know the address of a board behind a console.",
                           "Set the test's address.");
    }
    host = !host.empty() ? host : target.usesSsh() ? sshHostOf(target) : "127.0.0.1";
    const Addresses addresses = addressesOf(host);
    std::string address = inDigits(preferred(addresses).ai_addr, preferred(addresses).ai_addrlen);
    if (address == "0.0.0.0" || address == "::") {
        throw usageFailure("bad-setting",
                           inQuotes(host) + " stands for all addresses, and not for one.",
                           "Set address to the target's on the network to be measured.");
    }
    return address;
}

bool isOneMachine(const Facts& target, const Facts& peer) {
    return !fact(target, "boot_id").empty() && fact(target, "boot_id") == fact(peer, "boot_id");
}

RunPlan planOfEnd(RunPlan plan, bool isPeer) {
    Settings& settings = plan.settings;
    if (isPeer != peerTimes(plan.settings)) { // it serves until it is stopped
        settings.set(key::duration, Nanoseconds(0));
        settings.set(key::loops, 0);
        settings.set(key::keepSamples, "");
    }
    if (isPeer) {
        plan.loads.clear();
        settings.set(key::cpus, plan.settings.get(key::peerCpu));
        settings.set(key::policy, "fifo");
        settings.set(key::priority, 90);
        settings.set(key::fallback, true);
        settings.set(key::mlockall, true);
        settings.set(key::sensors, false);
    }
    return plan;
}

RunSetup jointSetup(const Settings& settings, const std::string& address, const RunSetup& target,
                    const RunSetup& peer, const Facts& targetFacts, const Facts& peerFacts) {
    RunSetup joint{(peerTimes(settings) ? peer : target).series, target.effective, target.warnings};
    for (SeriesInfo& series : joint.series) {
        series.cpu = target.series.front().cpu;
        series.effective = target.series.front().effective;
    }
    const Settings& peerThread = peer.series.front().effective;
    joint.effective.values.insert(
        {{"address", address},
         {"peer_cpu", peerThread.valueOr(key::cpus, "")},
         {"peer_policy", peerThread.valueOr(key::policy, "")},
         {"peer_mlockall", peer.effective.valueOr(key::mlockall, false)}});
    if (std::ranges::count(peer.warnings, "not-realtime", &Warning::id) > 0) {
        joint.warnings.push_back(
            {"peer-not-realtime",
             "The peer's thread is a normal thread, so the peer's own delays may be included in "
             "the results. Allow its user to use real-time priorities."});
    }
    if (isOneMachine(targetFacts, peerFacts)) {
        joint.warnings.push_back(
            {"one-machine", "Both ends are on one machine, so this is not an external measurement. "
                            "Choose another machine as the peer."});
    } else if (!hypervisorOf(peerFacts).empty()) {
        joint.warnings.push_back({"peer-virtual", "The peer is a virtual machine, so its host's "
                                                  "delays may be included in the results."});
    }
    return joint;
}

void foldIn(Update& update, const Update& other, std::int64_t aheadNs) {
    const auto moved = [&](std::int64_t ns) {
        return std::clamp<std::int64_t>(ns - aheadNs, 0, update.endNs);
    };
    for (Event event : other.events) {
        event.atNs = moved(event.atNs);
        update.events.push_back(std::move(event));
    }
    for (Reading reading : other.readings) {
        reading.startNs = moved(reading.startNs);
        reading.endNs = moved(reading.endNs);
        if (reading.endNs > reading.startNs) {
            update.readings.push_back(std::move(reading));
        }
    }
    update.warnings.insert(update.warnings.end(), other.warnings.begin(), other.warnings.end());
    for (const auto& [name, count] : other.metrics) {
        constexpr std::int64_t most = INT64_MAX / 2;
        update.metrics[name] =
            std::clamp(update.metrics[name], -most, most) + std::clamp(count, -most, most);
    }
}

Failure onPeer(Failure failure, const Target& peer) {
    failure.message = "On the peer, " +
                      (peer.isLocal() ? "this computer" : printable(peer.name, 100)) + ": " +
                      failure.message;
    return failure;
}

} // namespace latlab
