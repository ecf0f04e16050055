#include "agent/common/stats/buckets.h"
#include "agent/measure/counters.h"
#include "tests/support/catch.h"
#include "tests/support/samples.h"

#include <thread>

using namespace latlab;
using namespace latlab::test;

TEST_CASE("buckets tile the scale and none is wider than 1 percent") {
    for (int index = -buckets::count; index < buckets::count; ++index) {
        const Bin bin = standardBin(index, 0);
        const std::int64_t width = bin.upperNs - bin.lowerNs;
        REQUIRE(buckets::indexOf(bin.lowerNs) == index);
        REQUIRE(buckets::indexOf(bin.upperNs - 1) == index);
        REQUIRE(
            (width == 1 || width * 100 <= std::min(std::abs(bin.lowerNs), std::abs(bin.upperNs))));
    }
}

TEST_CASE("every whole microsecond up to 1 ms is a bucket edge") {
    for (std::int64_t ns = 0; ns <= 1'000'000; ns += 1000) {
        REQUIRE(buckets::lowerEdge(buckets::indexOf(ns)) == ns);
    }
}

TEST_CASE("each bin holds exactly the raw samples between its edges") {
    Random random(GENERATE(range(0, 10)));
    auto samples = randomSamples(random, 500, 1, 1e12);
    for (std::size_t i = 0; i < samples.size(); i += 5) {
        samples[i] = -samples[i];
    }
    const auto within = [&](std::int64_t lower, std::int64_t upper) -> std::uint64_t {
        return std::ranges::count_if(samples, [&](auto ns) { return ns >= lower && ns < upper; });
    };
    const Histogram histogram = tallyOf(samples).histogram;
    for (const Bin& bin : histogram.bins) {
        REQUIRE(bin.count == within(bin.lowerNs, bin.upperNs));
    }
    CHECK(histogram.overflow == within(buckets::limitNs, INT64_MAX));
    CHECK(histogram.underflow == within(INT64_MIN, -buckets::limitNs));
    CHECK(histogram.count() == samples.size());
}

TEST_CASE("merging tallies equals counting all samples in one") {
    Random random(GENERATE(range(0, 20)));
    const auto samples = randomSamples(random, 1000, 100, 1e12);
    std::vector<Tally> parts(1 + random() % 9);
    for (const std::int64_t ns : samples) {
        parts[random() % parts.size()].add(ns, 0);
    }
    Tally merged;
    for (const Tally& part : parts) {
        merged.merge(part);
    }
    CHECK(merged == tallyOf(samples));
}

TEST_CASE("wide arithmetic agrees with the compiler's 128-bit integers") {
    __extension__ using Native = unsigned __int128;
    const auto native = [](Wide wide) { return Native{wide.high} << 64U | wide.low; };
    Random random(3);
    for (int round = 0; round < 5000; ++round) {
        const Wide a{random(), random()};
        const Wide b{random() >> random() % 64, random()};
        const auto small = static_cast<std::int64_t>(random()) >> random() % 64;
        REQUIRE((native(a + b) == native(a) + native(b) && native(a - b) == native(a) - native(b) &&
                 native(a * b) == native(a) * native(b) &&
                 native(Wide::square(small)) == Native(small) * Native(small)));
    }
}

TEST_CASE("no sample is lost while the supervisor collects from a counting thread") {
    Random random(4);
    const auto samples = randomSamples(random, 300'000, 100, 2e11);
    const agent::SharedCounters counters(1);
    agent::SeriesCounter& counter = counters.series()[0];
    std::atomic<int> collections = 0;
    std::atomic<bool> done = false;
    std::jthread thread([&] {
        for (std::size_t i = 0; i < samples.size(); ++i) {
            counter.record(samples[i], 0, 1);
            while (collections < static_cast<int>(i / 3000)) { // so that the two do overlap
                std::this_thread::yield();
            }
        }
        done = true;
    });
    Tally collected;
    for (; !done; ++collections) {
        collected.merge(counter.collect());
    }
    collected.merge(counter.collectRest());
    Tally expected = tallyOf(samples);
    expected.moments.missedPeriods = samples.size();
    CHECK(collected == expected);
}
