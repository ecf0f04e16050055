// Joins the caller's network namespace, as 10.9.0.1, to a new one with the host 10.9.0.2.
// usage: slow_wire DELAY_US [FATES]. Each letter of FATES is for one answer from that host:
// "." passes it, "x" drops it, "2" doubles it, and "l" holds it for 0.9 s.
#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <fcntl.h>
#include <linux/if_tun.h>
#include <map>
#include <net/if.h>
#include <poll.h>
#include <sched.h>
#include <string>
#include <sys/ioctl.h>
#include <unistd.h>

namespace {

using Clock = std::chrono::steady_clock;

int openTunnel(const std::string& address) {
    const int tunnel = open("/dev/net/tun", O_RDWR);
    ifreq request{};
    std::string("wire").copy(request.ifr_name, IFNAMSIZ - 1);
    request.ifr_flags = IFF_TUN | IFF_NO_PI;
    const std::string setUp =
        "ip address add " + address + "/24 broadcast + dev wire && ip link set wire up";
    // NOLINTNEXTLINE(cert-env33-c): the text is our own
    if (ioctl(tunnel, TUNSETIFF, &request) != 0 || std::system(setUp.c_str()) != 0) {
        std::exit(1);
    }
    return tunnel;
}

} // namespace

int main(int argc, char** argv) {
    const std::chrono::microseconds delay(std::stoi(argv[1]));
    const std::string fates = argc > 2 ? argv[2] : "";
    const int near = openTunnel("10.9.0.1");
    unshare(CLONE_NEWNET);
    const int far = openTunnel("10.9.0.2");
    std::puts("ready");
    std::fflush(stdout);
    std::multimap<Clock::time_point, std::string> held;
    for (std::size_t answers = 0;;) {
        const auto waitNs = held.empty()
                                ? 999'999'999
                                : std::max<long>((held.begin()->first - Clock::now()).count(), 0);
        const timespec wait{0, waitNs};
        std::array ends{pollfd{near, POLLIN, 0}, pollfd{far, POLLIN, 0}};
        ppoll(ends.data(), ends.size(), &wait, nullptr);
        for (const pollfd& end : ends) {
            std::string packet(2048, '\0');
            packet.resize(end.revents != 0
                              ? std::max<ssize_t>(read(end.fd, packet.data(), packet.size()), 0)
                              : 0);
            if (packet.empty() || packet[0] != 0x45) { // only IPv4
                continue;
            }
            const char fate = end.fd == far && answers < fates.size() ? fates[answers++] : '.';
            if (end.fd == near) {
                [[maybe_unused]] const auto written = write(far, packet.data(), packet.size());
            }
            for (int copies = end.fd == near || fate == 'x' ? 0
                              : fate == '2'                 ? 2
                                                            : 1;
                 copies > 0; --copies) {
                held.emplace(Clock::now() + (fate == 'l' ? std::chrono::milliseconds(900) : delay),
                             packet);
            }
        }
        for (; !held.empty() && held.begin()->first <= Clock::now(); held.erase(held.begin())) {
            [[maybe_unused]] const auto written =
                write(near, held.begin()->second.data(), held.begin()->second.size());
        }
    }
}
