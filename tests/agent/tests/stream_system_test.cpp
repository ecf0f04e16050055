// The stream test, with two real agents on this computer.
#include "agent/common/util/kernel_text.h"
#include "agent/common/util/text.h"
#include "tests/support/catch.h"
#include "tests/support/lab.h"
#include "tests/support/process.h"
#include "tests/support/relay.h"
#include "tests/support/samples.h"
#include "tests/support/scratch.h"

using namespace latlab;
using namespace latlab::test;
using namespace std::chrono_literals;

TEST_CASE("seventy streams flow by default and each packet of the duration is accounted for") {
    const Scratch scratch;
    const Json run = latlabSays({"run", "--json", "--test", "stream", "--duration", "1s"}).json();
    CHECK(run["state"] == "finished");
    CHECK(run["total"]["samples"].get<int>() + run["total"]["missed_periods"].get<int>() ==
          70 * 50);
    CHECK(run["elapsed_ns"] >= 1'500'000'000); // with the trimmed ends
    CHECK(run["series"][1]["quantity"] == "interarrival_jitter");
    CHECK(run["metrics"]["jitter_max_ns"] == run["series"][1]["max_ns"]);
    CHECK(run["metrics"]["page_faults"] == 0);
    CHECK(scratch.runEnds());
}

TEST_CASE("a delay in the streams' sender appears at its size") {
    const Scratch scratch;
    Lab lab;
    lab.startTest("stream", {{"direction", GENERATE("out", "in")},
                             {"streams", "4"},
                             {"interval", "50ms"},
                             {"delay", "30ms"},
                             {"duration", "4s"}});
    const Run run = lab.finish();
    CHECK(run.total().moments.samples == 4 * 80);
    // The first stream's packet is that late, and its next as much earlier, four times over.
    CHECK(samplesBetween(run.total(), 29ms, 31ms) >= 2);
    CHECK(run.series[1].tally.moments.maxNs >= 2 * 28'000'000 / 17);
}

TEST_CASE("spoilt packets of a stream are counted and a lost one is a miss") {
    const Scratch scratch;
    const UdpRelay relay([count = 0, held = std::string()](
                             const std::string& packet) mutable -> std::vector<std::string> {
        count += packet.size() > 12 ? 1 : 0;
        if (count == 3 || count == 30 || count == 31 || count == 40) { // the first is trimmed
            held = packet;
            return {};
        }
        return count == 41   ? std::vector{packet, held}
               : count == 50 ? std::vector<std::string>{packet, packet, "x"}
               : count > 100 ? std::vector<std::string>()
                             : std::vector{packet};
    });
    const Outcome outcome =
        latlabSays({"run", "--json", "--test", "stream", "--loops", "100", "--deadline", "1h",
                    "--set", "streams=1", "--set", "trim=200ms", "--set", "listen=127.0.0.2",
                    "--set", "port=" + std::to_string(relay.port())});
    const Json run = outcome.json();
    CHECK(outcome.status == 1);
    CHECK(run["metrics"]["lost"] == 2 + 10); // it is cut off ten packets before its end
    CHECK(run["metrics"]["late"] == 1);
    CHECK(run["metrics"]["duplicated"] == 1);
    CHECK(run["metrics"]["foreign"] == 1);
    CHECK(run["total"]["samples"] == 87);
    CHECK(run["total"]["missed_periods"] == 13);
}

TEST_CASE("the streams' jitter is what tshark finds in a capture") {
    const Scratch scratch;
    SKIP_UNLESS(execute({"unshare", "-rn", "true"}).status == 0,
                "capturing needs a network namespace");
    // Each stream's first packet is the only one that is trimmed, and tshark leaves that out too.
    const std::string script =
        scratch.script("capture", R"sh(set -e; cd "$HOME"; PATH=$PATH:/usr/sbin:/sbin
ip link set lo up
dumpcap -q -i lo -f udp -a duration:120 -w all.pcapng 2>log & capture=$!
trap 'kill $capture 2>/dev/null || true' EXIT
until grep -q File: log; do kill -0 $capture; sleep 0.1; done; sleep 0.5
"$1" run --json --test stream --duration 3s --set trim=0 --set delay=7ms --set port=5004 >run.json
sleep 1; kill $capture; wait $capture
tshark -r all.pcapng -d udp.port==5004,rtp -Y 'rtp.version == 2 && rtp.seq <= 150 && udp.length == 180' -w counted.pcapng
tshark -r counted.pcapng -d udp.port==5004,rtp -q -z rtp,streams)sh");
    const Outcome outcome = execute({"unshare", "-rn", script, built("latlab")});
    CAPTURE(outcome.errors, outcome.output);
    REQUIRE(outcome.status == 0);
    int streams = 0;
    double meanMs = 0;
    double maxMs = 0;
    for (const std::string& line : split(outcome.output, '\n')) {
        const std::vector<std::string> words = wordsOf(line);
        // After the payload: packets, lost and its share, three deltas and three jitters.
        if (const auto payload = std::ranges::find(words, "g711U"); words.end() - payload >= 10) {
            ++streams;
            CHECK(payload[1] == "151");
            meanMs += std::stod(payload[8]) / 70;
            maxMs = std::max(maxMs, std::stod(payload[9]));
        }
    }
    const Json metrics = Json::parse(readFile(scratch.path("run.json")))["metrics"];
    CHECK(streams == 70);
    CHECK(metrics["lost"] == 0);
    CHECK(maxMs > 0.7);
    CHECK(metrics["jitter_max_ns"].get<double>() / 1e6 == Approx(maxMs).margin(0.003));
    CHECK(metrics["jitter_mean_ns"].get<double>() / 1e6 ==
          Approx(meanMs).epsilon(0.01).margin(0.001));
    std::printf(
        "RFC 3550 jitter, mean and maximum: %.4f and %.4f ms; by tshark, %.4f and %.3f ms\n",
        metrics["jitter_mean_ns"].get<double>() / 1e6, metrics["jitter_max_ns"].get<double>() / 1e6,
        meanMs, maxMs);
}
