// Spikes that recur, among seeded random ones.
#include "core/text/recurrence_text.h"
#include "tests/support/catch.h"
#include "tests/support/samples.h"

#include <cmath>

using namespace latlab;
using namespace latlab::test;

namespace {

/// One thread at 1 kHz, which sees each spike when it next wakes. The spikes are times in seconds.
Run runWithSpikes(double seconds, const std::multimap<double, std::int64_t>& spikes) {
    Run run = emptyRun(1);
    run.state = RunState::Finished;
    run.elapsedNs = std::llround(seconds * 1e9);
    Series& series = run.series.front();
    series.tally.add(10'000, 0);
    series.tally.histogram.bins.front().count = series.tally.moments.samples =
        static_cast<std::uint64_t>(seconds * 1000);
    const std::int64_t widthNs = sliceWidthNs(run.elapsedNs);
    for (std::int64_t startNs = 0; startNs < run.elapsedNs; startNs += widthNs) {
        series.timeline.push_back({startNs, startNs + widthNs, 9000, 15'000, startNs});
    }
    for (const auto& [at, ns] : spikes) {
        const std::int64_t atNs = std::llround(std::ceil(at * 1000)) * 1'000'000;
        if (const auto slice = static_cast<std::size_t>(atNs / widthNs);
            slice < series.timeline.size() && ns > series.timeline[slice].maxNs) {
            series.timeline[slice].maxNs = ns;
            series.timeline[slice].maxAtNs = atNs;
        }
    }
    return run;
}

/// Some come alone, and some in bursts.
std::multimap<double, std::int64_t> spikesAtRandom(Random& random, double seconds,
                                                   std::size_t count) {
    std::multimap<double, std::int64_t> spikes;
    double at = 0;
    const bool hasBursts = random() % 2 == 0;
    for (const std::int64_t ns : randomSamples(random, count, 40e3, 2e6)) {
        at = hasBursts && at > 0 && random() % 3 > 0
                 ? at + std::exponential_distribution(200 / seconds)(random)
                 : std::uniform_real_distribution(0.0, seconds)(random);
        spikes.emplace(at, ns);
    }
    return spikes;
}

} // namespace

TEST_CASE("a planted period is found to within one percent") {
    const auto [seconds, period] =
        GENERATE(std::pair(30.0, 4.0), std::pair(10.0, 0.7303), std::pair(60.0, 0.25),
                 std::pair(600.0, 1.024), std::pair(600.0, 64.0), std::pair(3600.0, 4.0),
                 std::pair(20.0, 0.05));
    for (std::uint64_t seed = 0; seed < 6; ++seed) {
        CAPTURE(seconds, period, seed);
        Random random(seed);
        auto spikes = spikesAtRandom(random, seconds,
                                     static_cast<std::size_t>(std::min(seconds / period, 40.0) *
                                                              static_cast<double>(seed % 3) / 2));
        const double late = seed % 2 == 0 ? 0 : 0.0004; // a relative sleep drifts
        for (double at = period * 0.4; at < seconds;
             at += period + std::uniform_real_distribution(-late, late)(random)) {
            spikes.emplace(at, 500'000 + random() % 100'000);
        }
        const std::vector<Recurrence> found = recurrencesOf(runWithSpikes(seconds, spikes));
        REQUIRE(found.size() == 1);
        CHECK(static_cast<double>(found.front().periodNs) == Approx(period * 1e9).epsilon(0.01));
    }
}

TEST_CASE("at most five of a hundred random series get a period or a companion") {
    int claimed = 0;
    for (std::uint64_t seed = 0; seed < 100; ++seed) {
        Random random(seed);
        const double seconds = std::array{10.0, 60.0, 600.0, 7200.0}.at(seed % 4);
        Run run = runWithSpikes(
            seconds, spikesAtRandom(random, seconds,
                                    std::array<std::size_t, 5>{4, 8, 20, 60, 400}.at(seed % 5)));
        run.events = {{run.elapsedNs / 7, Event::Kind::Kernel, "usb 1-1: reset", {}},
                      {run.elapsedNs / 3, Event::Kind::LoadOn, "disk", {}},
                      {run.elapsedNs * 2 / 3, Event::Kind::LoadOff, "disk", {}}};
        claimed += recurrencesOf(run).empty() ? 0 : 1;
    }
    WARN(claimed << " of 100 random series got a finding");
    CHECK(claimed <= 5);
}

TEST_CASE("recurring spikes get their suspects and their companions") {
    Random random(1);
    std::multimap<double, std::int64_t> regular;
    for (int i = 0; i < 15; ++i) {
        regular.emplace(1 + 4.0 * i, 300'000);
    }
    CHECK(recurrenceText(runWithSpikes(60, regular)) ==
          "Spikes of about 300 µs come every 4.00 s. That is the period of the soft lock-up "
          "watchdog.");

    std::multimap<double, std::int64_t> skipping;
    for (const int period : {0, 1, 4, 6, 7, 10, 11, 13, 17, 18, 20, 23, 24, 26, 29}) {
        skipping.emplace(1 + 4.0 * period, 300'000);
    }
    CHECK_THAT(recurrenceText(runWithSpikes(120, skipping)),
               has("at intervals that are multiples of 4.00 s"));

    const Run early = runWithSpikes(100, spikesAtRandom(random, 30, 40));
    CHECK(recurrenceText(early).empty());
    Run loaded = early;
    loaded.events = {{0, Event::Kind::LoadOn, "disk", {}}};
    CHECK(recurrenceText(loaded).empty()); // a load that is always on explains nothing
    loaded.events.push_back({32'000'000'000, Event::Kind::LoadOff, "disk", {}});
    CHECK_THAT(recurrenceText(loaded), has("while the disk load is on"));
    Run hot = early;
    hot.readings = {{"temperature", 0, 32'000'000'000, 85},
                    {"temperature", 32'000'000'000, hot.elapsedNs, 55}};
    CHECK_THAT(recurrenceText(hot), has("while the temperature is above 75"));

    Run logged =
        runWithSpikes(100, {{7.1, 900'000}, {31.5, 800'000}, {40.2, 950'000}, {88.8, 700'000}});
    for (const std::int64_t ms : {7'150, 31'520, 40'290, 88'810}) {
        logged.events.push_back({ms * 1'000'000, Event::Kind::Kernel, "eth0: link down", {}});
    }
    CHECK(recurrenceJson(logged).at(0)["kind"] == "kernel-message");
    CHECK_THAT(recurrenceText(logged), has("eth0: link down"));
}
