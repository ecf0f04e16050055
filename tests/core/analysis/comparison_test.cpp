// Tails, stretches, evidence and comparisons.
#include "core/analysis/claim.h"
#include "core/analysis/comparison_summary.h"
#include "core/analysis/rebin.h"
#include "core/analysis/tail.h"
#include "core/model/run_request.h"
#include "core/text/caption.h"
#include "core/text/comparison_text.h"
#include "tests/support/catch.h"
#include "tests/support/files.h"
#include "tests/support/samples.h"
#include "tests/support/scratch.h"
#include "tests/support/stores.h"

#include <numeric>

using namespace latlab;
using namespace latlab::test;
using namespace std::chrono_literals;

namespace {

Run steadyRun(std::uint64_t samples, std::int64_t worstNs, Nanoseconds length) {
    Run run = emptyRun(1);
    Tally& tally = run.series[0].tally = tallyOf({10'000, worstNs});
    tally.histogram.bins[0].count = samples - 1;
    tally.moments.samples = samples;
    run.elapsedNs = length.count();
    run.state = RunState::Finished;
    run.facts = {{"kernel_release", "6.1"}, {"kernel_version", "#1 SMP"}, {"cmdline", "ro quiet"}};
    run.checks.findings = {{"governor", Status::Warn}};
    return run;
}

std::vector<std::string> idsOfWarnings(const std::vector<Run>& runs) {
    std::vector<std::string> ids;
    std::ranges::transform(comparisonWarnings(runs), std::back_inserter(ids), &Warning::id);
    return ids;
}

} // namespace

TEST_CASE("the tail never understates a share, and ends at the last sample") {
    Random random(11);
    for (int round = 0; round < 30; ++round) {
        const auto samples = randomSamples(random, 1 + random() % 300, 100, 1e8);
        const auto countOver = [&](double limit) {
            return static_cast<std::uint64_t>(std::ranges::count_if(
                samples, [&](std::int64_t ns) { return static_cast<double>(ns) > limit; }));
        };
        const Tally tally = tallyOf(samples);
        const auto tail = tailOf(tally);
        CHECK(std::tie(tail.back().ns, tail.back().above) ==
              std::tuple(std::ranges::max(samples), 0U));
        for (const auto& [ns, above] : std::span(tail).subspan(1)) {
            CHECK(above == countOver(static_cast<double>(ns)));
        }
        const std::int64_t limit = randomSamples(random, 1, 100, 1e8)[0];
        const auto [count, exact] = countAbove(tally, limit);
        CHECK((exact ? count == countOver(static_cast<double>(limit))
                     : count <= countOver(static_cast<double>(limit))));
        CHECK(count >= countOver(static_cast<double>(limit) * 1.01));
    }
}

TEST_CASE("bars never split the wide bins of an imported histogram") {
    const Tally tally = imported(dataFile("rtla-osnoise.txt")).total();
    CHECK(gridOf(tally) == 20'000);
    for (const bool logarithmic : {true, false}) {
        const auto edges = barEdges(5000, 9e6, logarithmic, 200, gridOf(tally));
        CHECK(std::ranges::all_of(edges, [](std::int64_t edge) { return edge % 20'000 == 0; }));
        const auto counts = barCounts(tally, edges);
        // Of the overflows, only the maximum has a place.
        CHECK(std::reduce(counts.begin(), counts.end()) ==
              tally.moments.samples - tally.histogram.overflow + 1);
    }
}

TEST_CASE("a stretch holds exactly the samples of the slices that it snaps to") {
    const Scratch scratch;
    Random random(12);
    Stores store(scratch.path("runs.db"));
    for (const std::int64_t stepNs : {103'000'000L, 700'000'000L, 4'100'000'000L}) {
        const auto updates = randomUpdates(random, 300, 2, stepNs);
        const std::int64_t id = store.createRun(emptyRun(2));
        store.append(id, updates);
        const Run run = store.loadRun(id);
        for (int round = 0; round < 15; ++round) {
            const auto at = [&] { return static_cast<std::int64_t>(random() % run.elapsedNs); };
            const auto [from, to] = std::minmax({at(), at()});
            const auto span = snappedToSlices(run, {from, to + 3 * stepNs});
            REQUIRE(span);
            CHECK(span->startNs >= from - sliceWidthNs(run.elapsedNs) - stepNs);
            std::vector<Tally> expected(2);
            for (const Update& update : updates) {
                for (std::size_t i = 0;
                     i < 2 && update.startNs >= span->startNs && update.endNs <= span->endNs; ++i) {
                    expected[i].merge(update.slices[i]);
                }
            }
            const Run part = runInRange(run, *span, store.loadTallies(id, *span));
            CHECK(part.series[0].tally.histogram == expected[0].histogram);
            CHECK(part.series[1].tally.histogram == expected[1].histogram);
        }
    }
}

TEST_CASE("a verdict states its evidence and its limits") {
    Run run = steadyRun(2'999'990, 80'000, 50min);
    run.deadline = 100us;
    run.events = {{0, Event::Kind::LoadOn, "memory", {}},
                  {5, Event::Kind::LoadOn, "disk", {}},
                  {Nanoseconds(40min).count(), Event::Kind::LoadOn, "cpu", {}}};
    CHECK(claimOf(run).evidence ==
          "No miss in 3.0 million periods over 50 min, under the disk and memory loads, and "
          "under the cpu load for part of the time.");
    CHECK_THAT(claimOf(run).supports, has("1 in 999,996") && has("independent"));
    CHECK_THAT(claimOf(run).doesNotSupport,
               has("no guarantee") && has("100 million") && !has("under load"));
    run.events.clear();
    CHECK_THAT(claimOf(run).doesNotSupport, has("under load"));
    run.state = RunState::Interrupted;
    CHECK_THAT(claimOf(run).evidence + claimOf(run).doesNotSupport,
               !has("No miss") && has("gives no upper bound"));
    run.deadline = 50us;
    CHECK_THAT(claimOf(run).evidence, has("1 miss in"));
    CHECK_THAT(claimOf(imported(dataFile("cyclictest-histogram.txt"), {.deadline = 1ms})).evidence,
               has("At least 1 miss") && has("unknown load"));
}

TEST_CASE("the caption of a stretch has no verdict, and the whole run's maximum") {
    Run run = steadyRun(1000, 900'000, 1min);
    run.deadline = 100us;
    const Run calm = runInRange(run, {0, 1'000'000'000}, {tallyOf({20'000})});
    CHECK_THAT(rangeCaption(run, calm).subtitle,
               has("Only the time range") && has("900 µs, which missed") && !has("Met"));
}

TEST_CASE("a comparison lists what differed, and nothing else") {
    std::vector<Run> runs{steadyRun(1000, 900'000, 1min), steadyRun(1000, 30'000, 1min)};
    CHECK(differencesOf(runs).empty());
    CHECK(idsOfWarnings(runs).empty());
    Run& tuned = runs[1];
    tuned.facts = {{"kernel_release", "6.1"},
                   {"kernel_version", "#1 SMP PREEMPT_RT"},
                   {"cmdline", "quiet ro isolcpus=1"}};
    tuned.plan = makeRunRequest("timer", {{"priority", "95"}}, {}, "", "").plan;
    tuned.checks.tuning = {
        {{.subject = "/proc/sys/vm/stat_interval", .value = "10", .check = "timers"}}};
    tuned.events = {{0, Event::Kind::LoadOn, "cpu", parseLoad("cpu:percent=30").settings}};
    runs.push_back(imported(dataFile("cyclictest-histogram.txt")));
    CHECK(differencesTable(runs) ==
          TextTable{{"In", "What", "A", "B", "C"},
                    {"kernel", "Preemption", "Not preemptible", "PREEMPT_RT", "not recorded"},
                    {"kernel", "Version", "#1 SMP", "#1 SMP PREEMPT_RT", "not recorded"},
                    {"command line", "isolcpus", "absent", "1", "not recorded"},
                    {"tuning", "/proc/sys/vm/stat_interval", "not changed", "10", "not recorded"},
                    {"settings", "priority", "80", "95", "not recorded"},
                    {"loads", "cpu", "off", "on, percent=30", "not recorded"}});
    CHECK_THAT(comparisonSentence(runs), has("B has the lowest maximum: 30.0 µs"));
    const TextTable statistics = comparisonTable(runs).cells;
    CHECK(std::tie(statistics.at(4).back(), statistics.at(5).back()) ==
          std::tuple("−870 µs", "×0.033"));
}

TEST_CASE("a comparison begins with who met the deadline") {
    std::vector<Run> runs{steadyRun(1000, 900'000, 1min), steadyRun(1000, 30'000, 1min)};
    runs[0].deadline = runs[1].deadline = 200us;
    CHECK(comparisonSentence(runs).starts_with(
        "B met the 200 µs deadline for wake-up latency. A missed it. B has"));
    runs[0].deadline = runs[1].deadline = 10us;
    CHECK(comparisonSentence(runs).starts_with(
        "A and B missed the 10 µs deadline for wake-up latency. B has"));
    runs[0].deadline = 1s;
    CHECK(comparisonSentence(runs).starts_with("B has"));
}

TEST_CASE("a comparison warns of runs that are not comparable") {
    std::vector<Run> runs{steadyRun(1000, 30'000, 1min), steadyRun(100'000, 90'000, 100min)};
    CHECK(idsOfWarnings(runs) == std::vector<std::string>{"different-lengths"});
    runs[1] = runs[0];
    runs[1].plan.test = "thread-switch";
    runs[1].origin = Origin::Emulated;
    CHECK(idsOfWarnings(runs) == std::vector<std::string>{"different-tests", "emulated"});
    runs[1] = imported("000001\t000500\n000002\t000000\n000003\t000004\n");
    CHECK(idsOfWarnings(runs).at(0) == "max-unknown");
    CHECK_THAT(comparisonSentence(runs), has("≥ 3.00 µs") && !has("lower maximum"));
    CHECK(comparisonTable(runs).cells.at(3).back() == "–");
    CHECK_THAT(comparisonSentence(runs), has("Too little was recorded"));
    runs[1] = steadyRun(1000, 20'000, 1min);
    runs[1].state = RunState::Interrupted;
    CHECK_THAT(comparisonSentence(runs), has("≥ 20.0 µs") && !has("lower maximum"));
}

TEST_CASE("a comparison warns of overruns only in the series that it compares") {
    std::vector<Run> runs(2, steadyRun(1000, 30'000, 1min));
    for (Run& run : runs) {
        run.series.push_back({emptyRun(2).series[1].info, run.series[0].tally});
        run.series[1].tally.moments.missedPeriods = 500;
    }
    const auto warningsFor = [&](const char* series) {
        runs[0].compared.series = runs[1].compared.series = series;
        return idsOfWarnings(runs);
    };
    CHECK(warningsFor("CPU 0").empty());
    CHECK(warningsFor("CPU 1") == std::vector<std::string>{"many-overruns"});
    CHECK(warningsFor("") == std::vector<std::string>{"many-overruns"});
}
