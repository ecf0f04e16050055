// The regression gate on seeded runs with bursts and drift.
#include "core/experiment/regression.h"
#include "core/model/run_request.h"
#include "tests/support/catch.h"
#include "tests/support/samples.h"

#include <cmath>

using namespace latlab;
using namespace latlab::test;

namespace {

/// Runs of one thread at 1 kHz, with their slices.
class GateBench {
public:
    explicit GateBench(std::uint64_t seed) : m_random(seed) {}

    /// Samples are 10 µs and a tail with a Pareto law, which `tail` multiplies. Bursts of some
    /// 50 ms double it, and the whole drifts by some 10%, within a run and from run to run.
    Run& add(double tail, int slices = 60) {
        Run& run = runs.emplace_back(emptyRun(1));
        run.id = std::ssize(runs);
        run.state = RunState::Finished;
        run.elapsedNs = slices * sliceNs;
        std::uniform_real_distribution<double> uniform(1e-9, 1);
        for (int slice = 0; slice < slices; ++slice) {
            Tally& tally = m_slices[run.id].emplace_back();
            m_drift = 0.95 * m_drift +
                      0.1 * std::sqrt(1 - 0.95 * 0.95) * std::normal_distribution()(m_random);
            for (int cycle = 0; cycle < 100; ++cycle) {
                m_isBurst = uniform(m_random) < (m_isBurst ? 0.98 : 0.001);
                const double tailNs =
                    10e3 * (std::pow(uniform(m_random), -0.3) - 1) * (m_isBurst ? 2 : 1);
                tally.add(std::llround((10e3 + tailNs * tail) * std::exp(m_drift)), 0);
            }
            run.series.front().tally.merge(tally);
        }
        return run;
    }

    void plantSpike(std::int64_t ns) { m_slices[runs.back().id].back().add(ns, 0); }

    Regression gate(std::size_t baseline = 1, const GateOptions& options = {}) {
        return regressionOf(runs, baseline, options, [this](const Run& run, TimeSpan span) {
            Tally sum;
            const std::vector<Tally>& slices = m_slices.at(run.id);
            for (auto i = span.startNs / sliceNs;
                 i < std::min(span.endNs / sliceNs, std::ssize(slices)); ++i) {
                sum.merge(slices[i]);
            }
            return std::vector{sum};
        });
    }

    std::vector<Run> runs;

private:
    static constexpr std::int64_t sliceNs = 100'000'000;

    Random m_random;
    std::map<std::int64_t, std::vector<Tally>> m_slices;
    double m_drift = 0;
    bool m_isBurst = false;
};

using GateCounts = std::map<Regression::Outcome, int>;

GateCounts simulateGates(int count, std::size_t baseline, std::size_t others, double tail) {
    GateCounts counts;
    for (int seed = 0; seed < count; ++seed) {
        GateBench bench(seed);
        for (std::size_t i = 0; i < baseline + others; ++i) {
            bench.add(i < baseline ? 1 : tail);
        }
        ++counts[bench.gate(baseline).outcome];
    }
    WARN(baseline << " against " << others << ", tail " << tail << ": of " << count << ", "
                  << counts[Regression::Outcome::Worse] << " worse and "
                  << counts[Regression::Outcome::Unclear] << " unclear");
    return counts;
}

} // namespace

TEST_CASE("the gate has few false alarms and finds a doubled tail") {
    using enum Regression::Outcome;
    const auto [baseline, others, count] =
        GENERATE(std::tuple(1, 1, 200), std::tuple(3, 3, 40), std::tuple(5, 1, 40));
    GateCounts same = simulateGates(count, baseline, others, 1);
    CHECK(same[Worse] <= count / 20);
    CHECK(same[Same] + same[Better] >= count * 85 / 100);
    CHECK(simulateGates(count, baseline, others, 2)[Worse] >= count * 9 / 10);
}

TEST_CASE("the gate passes only what it could judge") {
    using enum Regression::Outcome;
    GateBench bench(3);
    bench.add(1);
    SECTION("a better run") {
        bench.add(0.3);
        CHECK(bench.gate().outcome == Better);
        CHECK(bench.gate().verdict() == Verdict::Met);
    }
    SECTION("a difference within the tolerance") {
        bench.add(2);
        CHECK(bench.gate(1, {.tolerance = 1.5}).outcome == Same);
        CHECK(regressionFrom(toJson(bench.gate())).sentence() == bench.gate().sentence());
    }
    SECTION("a run ten times as long, whose maximum is higher for that reason") {
        bench.add(1, 600);
        CHECK(bench.gate().outcome == Same);
    }
    SECTION("one spike far above the baseline") {
        bench.add(1);
        bench.plantSpike(20'000'000);
        CHECK(bench.gate().verdict() == Verdict::None);
    }
    SECTION("a short run") {
        bench.add(1, 6);
        CHECK_THAT(bench.gate().sentence(), has("too short"));
        CHECK(bench.gate().verdict() == Verdict::None);
    }
    SECTION("other work, or less of it") {
        bench.add(0.3).plan = makeRunRequest("timer", {{"interval", "500us"}}, {}, "", "").plan;
        CHECK_THAT(bench.gate().sentence(), has("differ in the setting interval"));
        bench.runs.back().plan = makeRunRequest("timer", {{"priority", "90"}}, {}, "", "").plan;
        CHECK(bench.gate().outcome == Better);
        bench.runs.front().events = {{0, Event::Kind::LoadOn, "memory", {}}};
        CHECK_THAT(bench.gate().sentence(), has("differ in their loads"));
    }
    SECTION("the same run") {
        bench.runs.push_back(bench.runs.front());
        CHECK(bench.gate().verdict() == Verdict::None);
        CHECK_THAT(bench.gate().sentence(), has("Run 1 is on both sides"));
    }
    SECTION("a run that broke off") {
        bench.add(1).state = RunState::Interrupted;
        CHECK(bench.gate().outcome == NotComparable);
    }
    CHECK(parseTolerance(" 2,5 %") == Approx(0.025));
    CHECK_THAT(failureOf([] { parseTolerance("0.1"); }).fix, has("such as 10%"));
}
