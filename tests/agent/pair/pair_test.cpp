// The bookkeeping of the tests between two machines, against what was really done to the packets.
#include "agent/common/catalog/catalog.h"
#include "agent/pair/answer_tracker.h"
#include "agent/pair/rtp.h"
#include "core/session/pairing.h"
#include "tests/support/catch.h"
#include "tests/support/samples.h"

#include <cmath>

using namespace latlab;
using namespace latlab::agent;
using namespace latlab::test;

namespace {

RtpStreams streamsOf(const TypedSettings& typed) {
    return {parseSettings(findTest("stream"), typed), 0xfffffffe}; // the sources wrap
}

std::string packetOf(const RtpStreams& streams, std::int64_t stream, std::int64_t index) {
    std::string packet = streams.blank();
    streams.stamp(packet, stream, index);
    return packet;
}

} // namespace

TEST_CASE("every answer is told for what it is") {
    const std::uint32_t mask = GENERATE(0x3fU, 0xffffffffU);
    Random random(mask);
    AnswerTracker tracker(mask);
    PacketErrors truth;
    std::optional<std::uint32_t> held;
    for (int round = 0; round < 20'000; ++round) {
        const std::uint32_t number = tracker.ask();
        if (held) {
            REQUIRE_FALSE(tracker.hear(std::exchange(held, std::nullopt)));
        }
        const auto fate = random() % 10;
        if (fate == 0) {
            REQUIRE_FALSE(tracker.hear(std::nullopt));
            ++truth.foreign;
        }
        if (fate == 1 || (fate == 2 && round < 19'999)) {
            tracker.giveUp(number);
            ++(fate == 1 ? truth.lost : truth.late);
            held = fate == 2 ? std::optional(number) : std::nullopt;
            continue;
        }
        REQUIRE(tracker.hear(number));
        if (fate == 3) {
            REQUIRE_FALSE(tracker.hear(number));
            ++truth.duplicated;
        }
    }
    CHECK(tracker.mishaps() == truth);
}

TEST_CASE("an answer to what was never asked is foreign") {
    AnswerTracker tracker(0xffffffff);
    CHECK_FALSE(tracker.hear(tracker.ask() + 1));
    CHECK(tracker.mishaps() == PacketErrors{.foreign = 1});
}

TEST_CASE("the jitter follows the formula of RFC 3550") {
    Random random(3550);
    const RtpStreams streams = streamsOf({{"streams", "1"}, {"trim", "0"}});
    RtpReception reception(streams);
    double jitter = 0;
    std::int64_t lastDelayNs = 0;
    CHECK_FALSE(reception.take(packetOf(streams, 0, 0), 0));
    for (std::int64_t index = 1; index < 70'000; ++index) { // past the sequence number's wrap
        const auto delayNs = static_cast<std::int64_t>(random() % 5'000'000);
        const std::int64_t variationNs = std::abs(delayNs - std::exchange(lastDelayNs, delayNs));
        jitter += (static_cast<double>(variationNs) - jitter) / 16;
        const auto sample =
            reception.take(packetOf(streams, 0, index), index * 20'000'000 + delayNs);
        if (!sample || sample->variationNs != variationNs ||
            std::abs(static_cast<double>(sample->jitterNs) - jitter) > 2) {
            FAIL("packet " << index << " is wrong");
        }
    }
    CHECK(reception.mishaps() == PacketErrors{});
}

TEST_CASE("a stream is followed across an outage and the wrap of its time stamps") {
    const RtpStreams streams = streamsOf({{"streams", "1"}, {"trim", "0"}});
    RtpReception reception(streams);
    reception.take(packetOf(streams, 0, 0), 0);
    for (std::int64_t index = 10'000'000; index <= 40'000'000; index += 10'000'000) {
        const auto sample = reception.take(packetOf(streams, 0, index), index * 20'000'000);
        CHECK(sample.value().variationNs == 0);
    }
    CHECK(reception.mishaps() == PacketErrors{.lost = 40'000'000 - 4});
}

TEST_CASE("spoilt packets are counted between the trimmed ends and never timed") {
    Random random(GENERATE(range(0, 20)));
    const auto count = static_cast<std::int64_t>(1 + random() % 9);
    const auto loops = static_cast<std::int64_t>(1 + random() % 900);
    const RtpStreams streams = streamsOf(
        {{"streams", std::to_string(count)}, {"loops", std::to_string(loops)}, {"trim", "100ms"}});
    RtpReception reception(streams);
    PacketErrors truth;
    std::int64_t timed = 0;
    const auto deliver = [&](const std::string& packet, std::int64_t index) {
        if (const auto sample = reception.take(packet, index * 20'000'000)) {
            ++timed;
            CHECK(sample->variationNs == 0);
        }
    };
    std::map<std::int64_t, std::string> held;
    for (std::int64_t number = 0; number < loops + 12 * count; ++number) {
        const std::int64_t index = number / count;
        const std::string packet = packetOf(streams, number % count, index);
        const int counts = index >= 5 && number < 5 * count + loops ? 1 : 0;
        const auto fate = index == 0 || held.contains(number % count) ? 9 : random() % 10;
        if (fate == 0) {
            truth.lost += counts;
        } else if (fate == 1) {
            truth.late += counts;
            held[number % count] = packet;
        } else {
            deliver(packet, index);
            if (const auto overtaken = held.extract(number % count)) {
                deliver(overtaken.mapped(), index);
            }
        }
        if (fate == 2) {
            truth.duplicated += counts;
            deliver(packet, index + 1);
        } else if (fate == 3) {
            ++truth.foreign;
            deliver(std::array{packet.substr(0, random() % packet.size()),
                               packetOf(streams, count, index), std::string(packet.size(), 'x')}
                        .at(random() % 3),
                    index);
        }
    }
    reception.giveUpBelow(1'000'000);
    CHECK(reception.mishaps() == truth);
    CHECK(timed + truth.lost + truth.late == loops);
}

TEST_CASE("a wired link needs its devices and lines named") {
    const auto error = [](const TypedSettings& typed) {
        return failureOf([&] { parseSettings(findTest("external"), typed); }).message;
    };
    CHECK_THAT(error({{"link", "serial"}}), has("device must be the full path of the target's"));
    CHECK_THAT(error({{"link", "serial"}, {"device", "/dev/ttyS1"}}), has("peer_device"));
    CHECK_THAT(error({{"device", "/dev/ttyS1"}}), has("no meaning over UDP"));
    const std::string lines = GENERATE("", "1", "1,1", "1,2,3", "-1,2", "a,b", "1,70000");
    CHECK_THAT(error({{"link", "gpio"},
                      {"device", "/a"},
                      {"peer_device", "/b"},
                      {"lines", lines},
                      {"peer_lines", "0,1"}}),
               has("two different line numbers"));
}

TEST_CASE("a peer is a saved target or else is reached as the target is but never as root") {
    const Target board{
        .name = "board", .address = "a", .identityFile = "key", .rootAccess = RootAccess::Sudo};
    const Target box{.name = "box", .address = "b", .rootAccess = RootAccess::Sudo};
    const std::vector<Target> saved{{.rootAccess = RootAccess::Pkexec}, box};
    CHECK(peerOf(board, "", saved) == Target{});
    CHECK(peerOf(board, "This computer", saved) == Target{});
    CHECK(peerOf(board, "box", saved) == box);
    CHECK(peerOf(board, "board", saved) == board);
    CHECK(peerOf(board, "me@c", saved) == Target{"me@c", "me@c", "key"});
    CHECK(failureOf([&] { peerOf(board, "c; reboot", saved); }).id == "bad-address");
    CHECK(failureOf([&] { peerOf(board, "practice/rt/counted", saved); }).id == "no-network");
}
