// The round trip to a device, with the real agent. All traffic stays in namespaces of the test's
// own.
#include "agent/common/util/kernel_text.h"
#include "agent/common/util/text.h"
#include "tests/support/catch.h"
#include "tests/support/process.h"
#include "tests/support/relay.h"
#include "tests/support/scratch.h"

#include <poll.h>

using namespace latlab;
using namespace latlab::test;

namespace {

bool hasNetworkNamespaces() {
    return execute({"unshare", "-rn", "ip", "tuntap", "add", "dev", "wire", "mode", "tun"})
               .status == 0;
}

/// "wire" joins the namespace to the host 10.9.0.2, and "ask" runs the ping test.
Outcome inOwnNetwork(const Scratch& scratch, const std::string& script) {
    const std::string start =
        R"sh(cd "$HOME"; PATH=$PATH:/usr/sbin:/sbin; lab=$1; slow=$2; ip link set lo up
wire() { "$slow" "$@" >ready & trap "kill $!" EXIT; until grep -qs ready ready; do sleep 0.05; done; }
ask() { "$lab" run --json --test ping "$@"; }
)sh";
    return execute({"unshare", "-rn", scratch.script("network", start + script), built("latlab"),
                    built("slow_wire")});
}

Json seriesOfQuantity(const Json& run, const std::string& quantity) {
    const auto found = std::ranges::find(run.at("series"), quantity, [](const Json& one) {
        return one.at("quantity").get<std::string>();
    });
    return found == run.at("series").end() ? Json() : *found;
}

/// A device on a pseudo-terminal, which answers whatever it is sent.
class SerialDevice {
public:
    explicit SerialDevice(const std::function<std::string(const std::string&)>& answer)
        : m_thread([this, answer](const std::stop_token& stop) {
              for (pollfd line{port.master.get(), POLLIN, 0}; !stop.stop_requested();) {
                  std::string bytes(256, '\0');
                  if (poll(&line, 1, 20) > 0) {
                      bytes.resize(std::max<ssize_t>(read(line.fd, bytes.data(), bytes.size()), 0));
                      bytes = answer(bytes);
                      std::ignore = write(line.fd, bytes.data(), bytes.size());
                  }
              }
          }) {}

    NullModem::End port;

private:
    std::jthread m_thread;
};

} // namespace

TEST_CASE("on loopback, a thousand pings give a thousand samples, each in three parts") {
    const Scratch scratch;
    SKIP_UNLESS(hasNetworkNamespaces(), "it needs a network namespace");
    const std::string setUp = GENERATE(
        "address=127.0.0.1", "address=localhost; echo 0 0 >/proc/sys/net/ipv4/ping_group_range");
    const Outcome outcome = inOwnNetwork(
        scratch,
        setUp + "\nask --set address=$address --loops 1000 --set timeout=4s --deadline 10s");
    CAPTURE(outcome.errors);
    const Json run = outcome.json();
    CHECK(run["total"]["samples"] == 1000);
    CHECK(run["verdict"] == "met");
    CHECK(run["metrics"]["lost"] == 0);
    CHECK(run["metrics"]["foreign"] == 0);
    double partsNs = 0;
    for (const char* part : {"send_time", "wire_time", "receive_time"}) {
        CHECK(seriesOfQuantity(run, part)["samples"] == 1000);
        partsNs += seriesOfQuantity(run, part)["mean_ns"].get<double>();
    }
    CHECK(partsNs == Approx(run["total"]["mean_ns"].get<double>()).margin(3));
}

TEST_CASE("between two namespaces, ping measures a planted delay as iputils does") {
    const Scratch scratch;
    SKIP_UNLESS(hasNetworkNamespaces(), "it needs a network namespace");
    // The delay is longer than the period, and both tools run at the same time.
    const Outcome outcome = inOwnNetwork(
        scratch,
        "wire 20000\nping -n -c 200 -i 0.01 10.9.0.2 | sed -n 's/.*time=\\([0-9.]*\\).*/\\1/p' | "
        "sort -n >peer &\n"
        "ask --set address=10.9.0.2 --interval 10ms --loops 200 --set timeout=5s; wait $!");
    CAPTURE(outcome.errors);
    const Json run = outcome.json();
    const std::vector<std::string> peer = split(trimmed(readFile(scratch.path("peer"))), '\n');
    REQUIRE(peer.size() == 200);
    CHECK(run["total"]["samples"] == 200);
    CHECK(seriesOfQuantity(run, "wire_time")["min_ns"] >= 20'000'000);
    CHECK(run["total"]["p50_ns"].get<double>() / 1e6 == Approx(std::stod(peer[100])).epsilon(0.1));
    std::printf("Median round trip: %.2f ms; by ping, %s ms\n",
                run["total"]["p50_ns"].get<double>() / 1e6, peer[100].c_str());
}

TEST_CASE("lost, late and doubled answers are counted, and only an allowance lets them pass") {
    const Scratch scratch;
    SKIP_UNLESS(hasNetworkNamespaces(), "it needs a network namespace");
    const auto [allowed, verdict] = GENERATE(table<std::string, std::string>(
        {{"none", "missed"}, {"2 in a row", "missed"}, {"200 in a row", "met"}}));
    const Outcome outcome = inOwnNetwork(
        scratch, "wire 100 .....x...l..2..xxx..\nask --set address=10.9.0.2 --interval 20ms "
                 "--loops 70 --set timeout=500ms --deadline 10s --allow-misses '" +
                     allowed + "'");
    CAPTURE(outcome.errors);
    const Json run = outcome.json();
    CHECK(run["total"]["samples"] == 65);
    CHECK(run["metrics"]["lost"] == 4);
    CHECK(run["metrics"]["late"] == 1);
    CHECK(run["metrics"]["duplicated"] == 1);
    const int overruns = run["total"]["missed_periods"].get<int>() - 5; // on a noisy machine
    CHECK(run["metrics"]["misses_in_a_row"] >= 3);
    CHECK(run["metrics"]["misses_in_a_row"] <= 3 + overruns);
    CHECK(run["verdict"] == verdict);
    CHECK(run["allowed_misses"] == (allowed == "none" ? Json() : Json(allowed)));
    CHECK(outcome.status == (verdict == "met" ? 0 : 1));
}

TEST_CASE("ping refuses what is not one answering host, and says why") {
    const Scratch scratch;
    SKIP_UNLESS(hasNetworkNamespaces(), "it needs a network namespace");
    const auto [options, words] = GENERATE(table<std::string, std::string>(
        {{"--set address=10.9.0.255", "broadcast"},
         {"--set address=255.255.255.255", "broadcast"},
         {"--set address=224.0.0.1", "multicast"},
         {"--set address=ff02::1%wire", "multicast"},
         {"--set address=0.0.0.0", "no single host"},
         {"--set address=::ffff:10.9.0.255", "no single host"},
         {"--set address=10.8.0.1", "no route"},
         {"--set address=nobody.invalid", "knows no host"},
         {"--set address=10.9.0.7", "Nothing answers"},
         {"--set address=10.9.0.2 --set link=udp", "UDP port 7: Connection refused"},
         {"--set address=10.9.0.2 --interval 50us", "from 100 µs"},
         {"", "needs the address"}}));
    const Outcome outcome = inOwnNetwork(scratch, "wire 100\nask --loops 5 " + options);
    CHECK_THAT(outcome.json()["error"]["message"].get<std::string>(), has(words));
}

TEST_CASE("ping times a UDP echo service") {
    const Scratch scratch;
    const UdpPort service;
    const std::jthread echo([&](const std::stop_token& stop) {
        for (pollfd port{service.descriptor(), POLLIN, 0}; !stop.stop_requested();
             poll(&port, 1, 20)) {
            int sender = 0;
            if (const std::string bytes = service.take(&sender); !bytes.empty()) {
                service.send(bytes, "127.0.0.1", sender);
            }
        }
    });
    const Json run =
        latlabSays(wordsOf("run --json --test ping --set link=udp --set address=127.0.0.1 --loops "
                           "200 --set timeout=4s --set port=" +
                           std::to_string(service.port())))
            .json();
    CHECK(run["total"]["samples"] == 200);
    CHECK(run["metrics"]["lost"] == 0);
}

TEST_CASE("ping times a serial line's loopback plug, or a device's whole answer") {
    const Scratch scratch;
    const bool hasRequest = GENERATE(false, true);
    int requests = 0;
    const SerialDevice device([&](const std::string& bytes) -> std::string {
        std::this_thread::sleep_for(std::chrono::milliseconds(2));
        return ++requests == 20          ? (hasRequest ? "cut" : "")
               : !hasRequest             ? bytes
               : bytes == "\x01\x03\x0a" ? "an answer"
                                         : "";
    });
    const Outcome outcome =
        latlabSays(wordsOf("run --json --test ping --set link=serial --interval 5ms --loops 60 "
                           "--set timeout=1s --deadline 10s --set device=" +
                           device.port.path) +
                   (hasRequest ? Words{"--set", "request=01 03 0a"} : Words()));
    CAPTURE(outcome.errors);
    const Json run = outcome.json();
    CHECK(run["total"]["samples"] == 59);
    CHECK(run["total"]["min_ns"] >= 2'000'000);
    CHECK(run["metrics"]["lost"] == 1);
    CHECK(run["verdict"] == "missed");
}
