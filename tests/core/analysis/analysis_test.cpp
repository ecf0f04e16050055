#include "core/analysis/rebin.h"
#include "core/analysis/statistics.h"
#include "core/analysis/verdict.h"
#include "core/model/target_facts.h"
#include "tests/support/catch.h"
#include "tests/support/samples.h"

#include <numeric>

using namespace latlab;
using namespace latlab::test;
using namespace std::chrono_literals;

TEST_CASE("figures agree with exact values from the raw samples") {
    Random random(GENERATE(range(0, 12)));
    // The last range has a huge mean and a tiny spread, where a naive variance cancels to noise.
    const auto [lowest, highest] =
        GENERATE(table<double, double>({{1, 900}, {2e3, 5e6}, {1e3, 9e10}, {5e10, 5e10 + 40}}));
    auto samples = randomSamples(random, 1000 + random() % 2000, lowest, highest);
    const Statistics statistics = statisticsOf(tallyOf(samples));

    std::ranges::sort(samples);
    const auto count = static_cast<long double>(samples.size());
    const long double mean = std::accumulate(samples.begin(), samples.end(), 0.0L) / count;
    long double squares = 0;
    for (const std::int64_t ns : samples) {
        squares += (static_cast<long double>(ns) - mean) * (static_cast<long double>(ns) - mean);
    }
    CHECK(statistics.minNs == samples.front());
    CHECK(statistics.maxNs == samples.back());
    CHECK(statistics.meanNs.value() == Approx(mean).epsilon(1e-13));
    CHECK(statistics.stddevNs.value() == Approx(std::sqrt(squares / count)).epsilon(1e-10));
    for (const auto& [perMille, found] :
         {std::pair(500, statistics.p50Ns), {990, statistics.p99Ns}, {999, statistics.p999Ns}}) {
        const std::int64_t exact = samples[(samples.size() * perMille + 999) / 1000 - 1];
        CHECK(found.value() >= exact);
        CHECK(found.value() <= std::min(exact + exact / 100, samples.back()));
    }
}

TEST_CASE("negative samples have a mean and a deviation too") {
    const Statistics statistics = statisticsOf(tallyOf({-9'000'000'000, -1'000'000'000}));
    CHECK(statistics.meanNs == -5e9);
    CHECK(statistics.stddevNs == 4e9);
}

TEST_CASE("a figure that the samples cannot support is unknown") {
    const Statistics none = statisticsOf({});
    CHECK_FALSE((none.minNs || none.meanNs || none.stddevNs || none.p50Ns || none.maxNs));
    CHECK(statisticColumns().back().text(none) == "–");
    CHECK_FALSE(statisticsOf(tallyOf(std::vector<std::int64_t>(99, 5))).p99Ns);
    CHECK(statisticsOf(tallyOf(std::vector<std::int64_t>(100, 5))).p99Ns == 5);
    CHECK_FALSE(statisticsOf(tallyOf(std::vector<std::int64_t>(999, 5))).p999Ns);
}

TEST_CASE("bars hold exactly the raw samples between their edges and keep the maximum") {
    Random random(GENERATE(range(0, 30)));
    const bool logarithmic = GENERATE(true, false);
    const auto limit = static_cast<double>(randomSamples(random, 1, 100, 9e10)[0]);
    const auto samples = randomSamples(random, 300, 10, limit);
    const Tally tally = tallyOf(samples);
    const auto edges = barEdges(static_cast<double>(tally.moments.minNs),
                                static_cast<double>(tally.moments.maxNs), logarithmic, 100);
    const auto counts = barCounts(tally, edges);
    REQUIRE(counts.size() <= 102);
    for (std::size_t bar = 0; bar < counts.size(); ++bar) {
        REQUIRE(edges[bar] < edges[bar + 1]);
        REQUIRE(std::cmp_equal(counts[bar], std::ranges::count_if(samples, [&](auto ns) {
                                   return ns >= edges[bar] && ns < edges[bar + 1];
                               })));
    }
    CHECK(std::accumulate(counts.begin(), counts.end(), std::uint64_t{0}) == samples.size());
}

TEST_CASE("a sample beyond the scale still gets a bar") {
    const auto counts = barCounts(tallyOf({500'000'000'000}), barEdges(1, 5e11, true, 100));
    CHECK(std::ranges::count(counts, 1) == 1);
}

TEST_CASE("a coarser timeline keeps the maximum and its time") {
    Random random(GENERATE(range(0, 5)));
    Run run = emptyRun(1);
    for (const Update& update : randomUpdates(random, 1500, 1, 1'000'000'000)) {
        run.apply(update);
    }
    const Timeline& timeline = run.series[0].timeline;
    CHECK(timeline.size() == 150);
    const auto worst =
        std::ranges::max(coarsened(timeline, 80'000'000'000), {}, &TimelinePoint::maxNs);
    CHECK(worst.maxNs == run.total().moments.maxNs);
    CHECK(worst.maxAtNs == run.total().moments.maxAtNs);
}

TEST_CASE("the total's timeline has the worst of all series at each moment") {
    Random random(1);
    Run run = emptyRun(3);
    Run pooled = emptyRun(1);
    for (Update& update : randomUpdates(random, 200, 3)) {
        run.apply(update);
        update.slices[0].merge(update.slices[1]);
        update.slices[0].merge(update.slices[2]);
        update.slices.resize(1);
        pooled.apply(update);
    }
    CHECK(run.totalSeries().timeline == pooled.series[0].timeline);
}

TEST_CASE("progress follows the duration or the slowest thread's loops") {
    Run run = emptyRun(2);
    run.elapsedNs = 15'000'000'000;
    CHECK_FALSE(progressOf(run).fraction);
    run.plan.settings.values["loops"] = 5000;
    run.series[0].info.effective.values["interval"] = "mistyped by an agent";
    run.series[1].info.effective.values["interval"] = 3ms;
    CHECK(progressOf(run).text == "0:15 done, 0:15 left");
    run.plan.settings.values["duration"] = 1min;
    CHECK(progressOf(run).fraction == 0.25);
}

TEST_CASE("the kernel's type is read from old and new version strings") {
    const auto type = [](const char* version) { return kernelType({{"kernel_version", version}}); };
    CHECK(type("#1 SMP PREEMPT_RT Debian") == "PREEMPT_RT");
    CHECK(type("#1 SMP PREEMPT RT Tue") == "PREEMPT_RT");
    CHECK(type("#1 SMP PREEMPT Tue") == "PREEMPT");
    CHECK(type("#1 SMP Tue") == "Not preemptible");
    CHECK(kernelType({{"kernel_version", "#1 PREEMPT_DYNAMIC"},
                      {"preempt", "none (voluntary) full"}}) == "PREEMPT_DYNAMIC (voluntary)");
    CHECK(warningsAbout({{"timer_resolution_ns", "1"}}).empty());
    CHECK(warningsAbout({{"timer_resolution_ns", "4000000"}}).at(0).id == "coarse-timers");
    CHECK(warningsAbout({{"system_vendor", "QEMU"}}).at(0).id == "virtual-machine");
}
