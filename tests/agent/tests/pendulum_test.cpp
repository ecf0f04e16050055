// The pendulum's model and controller, fed with timings, and its frames on their way to a screen.
#include "agent/common/catalog/availability.h"
#include "agent/common/physics/balancer.h"
#include "agent/common/util/kernel_text.h"
#include "agent/common/util/text.h"
#include "agent/common/wire/fall_replay.h"
#include "agent/common/wire/json.h"
#include "agent/common/wire/wire.h"
#include "agent/tests/shared_pendulum.h"
#include "core/model/run_request.h"
#include "core/pendulum/commentary.h"
#include "tests/support/catch.h"
#include "tests/support/files.h"
#include "tests/support/samples.h"

#include <cmath>
#include <numbers>

using namespace latlab;
using namespace latlab::test;

namespace {

/// What cyclictest recorded on a real kernel.
std::vector<std::int64_t> recordedLatenciesNs() {
    std::vector<std::int64_t> latencies;
    for (const std::string& line : split(dataFile("cyclictest-verbose.txt"), '\n')) {
        if (const auto fields = split(line, ':'); fields.size() == 3) {
            latencies.push_back(parseInteger(trimmed(fields[2])).value_or(0) * 1000);
        }
    }
    return latencies;
}

struct Replay {
    std::int64_t lengthMm;
    std::int64_t periodNs;
    Balancer balancer;
    std::int64_t dueNs = 0;
    std::size_t position = 0;

    /// As the agent's loop does, it skips the periods that a late cycle has swallowed.
    void cycle(std::int64_t lateNs) {
        dueNs += periodNs;
        balancer.cycleAt(dueNs + lateNs);
        dueNs += lateNs / periodNs * periodNs;
    }

    void runFor(double timeConstants) {
        static const std::vector<std::int64_t> recorded = recordedLatenciesNs();
        const auto endNs =
            dueNs + std::llround(timeConstants * CartPole(lengthMm).timeConstantNs());
        while (dueNs < endNs) {
            cycle(recorded.at(position++ % recorded.size()));
        }
    }
};

Replay randomReplay(Random& random) {
    const auto lengthMm =
        static_cast<std::int64_t>(10 * std::pow(200, static_cast<double>(random() % 101) / 100));
    const std::int64_t periodNs =
        longestPeriodNs(lengthMm) / static_cast<std::int64_t>(1 + random() % 12);
    return {lengthMm, periodNs, Balancer(lengthMm, static_cast<std::uint32_t>(random()))};
}

} // namespace

TEST_CASE("a stall within the limit never topples the pole and one well over it does") {
    REQUIRE(recordedLatenciesNs().size() >= 50);
    Random random(6);
    for (int round = 0; round < 300; ++round) {
        Replay within = randomReplay(random);
        const std::int64_t limitNs = stallLimitNs(within.lengthMm, within.periodNs);
        CAPTURE(round, within.lengthMm, within.periodNs, limitNs);
        REQUIRE(limitNs > within.periodNs);
        within.runFor(static_cast<double>(5 + random() % 130));
        Replay over = within;
        within.cycle(limitNs);
        within.runFor(30);
        CHECK(within.balancer.falls() == 0);
        over.cycle(5 * limitNs);
        over.runFor(30);
        CHECK(over.balancer.falls() == 1);
    }
}

TEST_CASE("a nudged pole is caught and a fallen one is stood up after its rest") {
    Random random(7);
    for (int round = 0; round < 50; ++round) {
        Replay replay = randomReplay(random);
        replay.runFor(static_cast<double>(5 + random() % 130));
        replay.balancer.nudge(round % 2 == 0);
        replay.runFor(30);
        CHECK(replay.balancer.falls() == 0);
    }
    Balancer balancer(25, 1);
    balancer.cycleAt(1'000'000);
    const std::int64_t wokeNs = std::int64_t{1} << 50U; // costs no more than a short stall
    balancer.cycleAt(wokeNs);
    balancer.cycleAt(wokeNs + Balancer::restNs - 1);
    CHECK(balancer.state().isDown());
    balancer.cycleAt(wokeNs + Balancer::restNs);
    CHECK_FALSE(balancer.state().isDown());
    CHECK(balancer.falls() == 1);
}

TEST_CASE("the pole falls as a uniform rod does") {
    const double rate = std::sqrt(3 * 9.81 / (2 * 0.5)); // of half a metre
    const CartPole pole(500);
    PoleState state{.angle = 0.001};
    pole.advance(state, 500'000'000);
    CHECK(state.angle == Approx(0.001 * std::cosh(rate * 0.5)).epsilon(0.001));
    pole.advance(state, 900'000'000); // far from upright, its energy is still kept
    REQUIRE(state.angle > 0.8);
    CHECK(state.turning * state.turning / 2 + std::cos(state.angle) == Approx(1).epsilon(0.001));
    CHECK(pole.advance(state, 9'000'000'000) < 300'000'000);
    CHECK(state.angle == std::numbers::pi / 2);
    CHECK(stallLimitNs(1000, 100'000) == Approx(2 * stallLimitNs(250, 100'000)).epsilon(0.06));
}

TEST_CASE("a period at which the pole could not stand is refused") {
    CHECK_THAT(failureOf([] {
                   makeRunRequest("pendulum", {{"interval", "20ms"}}, {}, "", "");
               }).message,
               has("50 mm needs an interval of 7.20 ms or less"));
    CHECK_NOTHROW(makeRunRequest("pendulum", {{"interval", "20ms"}, {"pole", "500"}}, {}, "", ""));
}

TEST_CASE("a late reader of cycles gets the newest in order") {
    const auto ring = std::make_unique<agent::CycleRing>();
    for (std::int64_t i = 0; i < 20'000; ++i) {
        ring->add({.atNs = i, .state = {}});
    }
    std::uint64_t cursor = 0;
    const auto cycles = ring->takeFrom(cursor);
    REQUIRE(cycles.size() > 8000);
    CHECK(cycles.back().atNs == 19'999);
    CHECK(cycles.front().atNs == 20'000 - std::ssize(cycles));
    CHECK(ring->takeFrom(cursor).empty());
}

TEST_CASE("the frames show a stall as the target's physics had it") {
    const std::int64_t periodNs = 2'000'000;
    Balancer balancer(25, 3);
    Update update{.to = 1,
                  .slices = {},
                  .events = {},
                  .warnings = {},
                  .readings = {},
                  .metrics = {},
                  .ending = {},
                  .frames = {},
                  .spikes = {}};
    for (const std::int64_t atNs : {periodNs, 2 * periodNs, 30 * periodNs, 200 * periodNs}) {
        balancer.cycleAt(atNs);
        const std::int64_t lateNs =
            update.frames.empty() ? 0 : atNs - update.frames.back().atNs - periodNs;
        update.frames.push_back({0, atNs, lateNs, true, balancer.state()});
    }
    FrameSequence sequence(1, 25, periodNs);
    const auto received = std::get<Update>(decodeMessage(encodeMessage(update)));
    for (const PoleFrame& frame : received.frames) {
        sequence.add(frame);
    }
    sequence.add({.series = 7});
    const Pose justBefore = sequence.poseAt(0, 30 * periodNs - 1);
    CHECK(std::abs(justBefore.state.angle) > 0.1);
    CHECK(justBefore.state.angle == Approx(update.frames[2].state.angle).margin(1e-4));
    CHECK(justBefore.stalledNs == 27 * periodNs - 1);
    CHECK(sequence.poseAt(0, 200 * periodNs).state.isDown());
    CHECK(sequence.worstLatencyNs(0, 0, 20 * periodNs) == 17 * periodNs);
    CHECK(sequence.worstLatencyNs(0, 0, 30 * periodNs) == 27 * periodNs);
}

TEST_CASE("a fall's frames come back from its event, with both ends of the stall") {
    Random random(26);
    for (int round = 0; round < 40; ++round) {
        const std::int64_t periodNs = 4'000'000;
        const auto cycles = static_cast<std::int64_t>(2 + random() % 600);
        Balancer balancer(50, static_cast<std::uint32_t>(round + 1));
        std::vector<PoleFrame> frames;
        FrameSequence sent(1, 50, periodNs);
        for (std::int64_t cycle = 1; balancer.falls() == 0; ++cycle) {
            const std::int64_t atNs = (cycle + (cycle > cycles ? 25 : 0)) * periodNs;
            balancer.cycleAt(atNs);
            sent.add(frames.emplace_back(PoleFrame{0, atNs, cycle == cycles + 1 ? 25 * periodNs : 0,
                                                   true, balancer.state()}));
            REQUIRE(cycle < 2000);
        }
        Event fall{frames.back().atNs, Event::Kind::Fall, "Pendulum", {}};
        addReplay(fall, 0, frames);
        FrameSequence stored(1, 50, periodNs);
        for (const PoleFrame& frame : replayOf(eventFrom(toJson(fall)), 0)) {
            stored.add(frame);
        }
        const std::int64_t inStallNs = (cycles + 20) * periodNs;
        REQUIRE(stored.poseAt(0, inStallNs).stalledNs == 19 * periodNs);
        REQUIRE(stored.poseAt(0, inStallNs).state.angle ==
                Approx(sent.poseAt(0, inStallNs).state.angle).margin(0.003));
        REQUIRE(stored.poseAt(0, fall.atNs).state.isDown());
        REQUIRE(replayOf(fall, 1).empty());
    }
    CHECK(replayOf({0, Event::Kind::Fall, "", {{{"replay_a", "not base64!"}}}}, 0).empty());
}

TEST_CASE("settings with which a scene would show nothing are refused") {
    const auto refusal = [](const TypedSettings& typed) {
        return failureOf([&] { makeRunRequest("pendulum", typed, {}, "", ""); }).message;
    };
    CHECK_THAT(refusal({{"scene", "memory"}, {"policy", "other"}}), has("fifo or rr"));
    CHECK_THAT(refusal({{"scene", "affinity"}, {"priority", "99"}}), has("3 to 98"));
    CHECK_THAT(refusal({{"scene", "inversion"}, {"pole", "400"}}), has("would survive"));
    const auto reason = [](const char* scene, const Facts& facts) {
        const auto failure = whyUnavailable(
            "pendulum", facts,
            makeRunRequest("pendulum", {{"scene", scene}, {"twin", "on"}}, {}, "", "")
                .plan.settings);
        return failure ? failure->message + ' ' + failure->fix : "";
    };
    CHECK_THAT(reason("affinity", {{"cpus_usable", "0"}}),
               has("two CPUs") && has("practice board"));
    CHECK_THAT(reason("memory", {{"cpus_usable", "3"}}), has("two CPUs"));
    CHECK_THAT(reason("priority", {{"realtime_rights", "0"}}),
               has("real-time priorities") && has("practice board"));
    CHECK(reason("inversion", {{"cpus_usable", "0"}}).empty());
    CHECK(reason("none", {{"realtime_rights", "0"}}).empty());
}

TEST_CASE("a replay has the switches with which its stall began") {
    const auto run = std::make_shared<Run>(emptyRun(1));
    run->plan = makeRunRequest("pendulum", {}, {}, "", "").plan;
    run->elapsedNs = 900'000'000;
    const std::string name = run->series[0].info.name;
    run->series[0].info.effective.values["policy"] = "other";
    PendulumPlayback playback(run);
    Update update;
    update.endNs = run->elapsedNs;
    update.events = {
        {400'000'000, Event::Kind::Setting, name, {{{"policy", "fifo"}}}},
        {380'000'000,
         Event::Kind::Fall,
         name,
         {{{"stall", Nanoseconds(200'000'000)}, {"stall_end", Nanoseconds(400'000'001)}}}}};
    playback.take(update, 0);
    CHECK(playback.label(0).isOn);
    CHECK_FALSE(playback.falls().at(0).labels.at(0).isOn);
    CHECK(playback.falls().at(0).cause(playback.limitNs()) == "fell after a stall of 200 ms");

    run->metrics["falls"] = 1; // that fall belongs to the time without priority
    CHECK(cureSentence(playback) ==
          "A had 1 fall before, and none in 0 s with a real-time priority.");
    CHECK(sceneHint(playback) == cureSentence(playback));
    run->metrics["falls"] = 2;
    CHECK(cureSentence(playback).empty());
    run->events = {{800'000'000, Event::Kind::LoadOn, "stall", {}}};
    CHECK_THAT(sceneHint(playback), has("You blocked the CPUs"));
}

TEST_CASE("the playhead moves smoothly at the pace of any target") {
    const double pace = GENERATE(0.3, 1.0, 8.0);
    CAPTURE(pace);
    Random random(8);
    Playhead playhead;
    std::int64_t knownNs = 0;
    std::int64_t shownNs = 0;
    std::int64_t delayNs = 0;
    for (std::int64_t ownNs = 0; ownNs < 20'000'000'000; ownNs += 16'000'000) {
        while (static_cast<double>(knownNs + 100'000'000) / pace <
               static_cast<double>(ownNs - delayNs)) {
            playhead.arrive(knownNs += 100'000'000, ownNs);
            delayNs = static_cast<std::int64_t>(random() % 30'000'000);
        }
        const std::int64_t nextNs = playhead.at(ownNs);
        REQUIRE(nextNs <= knownNs);
        if (ownNs > 8'000'000'000) {
            REQUIRE(static_cast<double>(nextNs - shownNs) == Approx(16e6 * pace).epsilon(0.2));
        }
        shownNs = nextNs;
    }
    CHECK(static_cast<double>(knownNs - shownNs) < 150e6 + 100e6 * pace);
}
