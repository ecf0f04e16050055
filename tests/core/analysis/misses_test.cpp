// Misses in a row and in a window: their count, and the verdict that allows some.
#include "agent/common/wire/wire.h"
#include "agent/measure/metronome.h"
#include "agent/run/update_log.h"
#include "core/analysis/claim.h"
#include "core/analysis/differences.h"
#include "core/analysis/test_summary.h"
#include "core/analysis/verdict.h"
#include "core/export/first_page.h"
#include "core/export/junit.h"
#include "core/model/requirement.h"
#include "core/plans/plan_file.h"
#include "core/text/run_json.h"
#include "tests/support/catch.h"
#include "tests/support/samples.h"

using namespace latlab;
using namespace latlab::test;
using namespace std::chrono_literals;

namespace {

std::int64_t plainLongestRun(const std::string& cycles) {
    std::string run;
    while (cycles.find(run + 'x') != std::string::npos) {
        run += 'x';
    }
    return std::ssize(run);
}

std::int64_t plainMostInWindow(const std::string& cycles, std::size_t window) {
    std::int64_t most = 0;
    for (std::size_t start = 0; start < cycles.size(); ++start) {
        most = std::max<std::int64_t>(
            most, std::ranges::count(std::string_view(cycles).substr(start, window), 'x'));
    }
    return std::min(most, MissCounter::capacity);
}

/// A finished run whose late samples came in bursts of these sizes.
Run runWithBursts(const std::string& allowed, std::int64_t inRow, std::int64_t inWindow) {
    Run run = emptyRun(1);
    run.plan = makeRunRequest("timer", {{"allow_misses", allowed}}, {}, "", "").plan;
    run.deadline = 100us;
    run.state = RunState::Finished;
    run.series[0].tally = tallyOf({20'000, inRow > 0 ? 150'000 : 30'000});
    run.metrics = {
        {missRunMetric, inRow}, {missWindowMetric, inWindow}, {missDeadlineMetric, 100'000}};
    return run;
}

} // namespace

TEST_CASE("bursts of misses are counted as a plain search does, across slices and reconnections") {
    for (std::uint64_t seed = 0; seed < 150; ++seed) {
        CAPTURE(seed);
        Random random(seed);
        const std::size_t window = 2 + random() % (seed % 2 == 0 ? 20 : 700);
        const agent::SharedCounters counters(2);
        agent::SeriesCounter& samples = counters.series()[0];
        agent::SeriesCounter& holdUps = counters.series()[1];
        samples.missAbove(1000);
        holdUps.missAbove(1000);
        holdUps.misses.window = static_cast<std::int64_t>(window);
        agent::UpdateLog log(true, {.window = 4, .bytes = 3000, .fewest = 4});
        Run run = emptyRun(2);
        const auto follow = [&] {
            while (const std::string* line = log.next()) {
                run.apply(std::get<Update>(decodeMessage(*line)));
                log.acknowledge(run.cursor);
            }
        };
        std::string cycles;
        for (std::int64_t slice = 0; slice < 30; ++slice) {
            const std::uint64_t rarity = 2 + random() % 8;
            for (auto count = random() % 40; count > 0; --count) {
                const auto oneIn = [&](std::uint64_t times) {
                    return random() % (rarity * times) == 0;
                };
                const std::uint64_t overruns = oneIn(4) ? 1 + random() % (oneIn(20) ? 400 : 3) : 0;
                const bool isLate = oneIn(1);
                const bool isHeldUp = oneIn(2);
                const bool isLost = oneIn(5);
                isLost ? samples.skip(overruns + 1)
                       : samples.record(isLate ? 1001 : 1000, 0, overruns);
                agent::Metronome::recordHoldUp(holdUps, samples, {0, 0, overruns},
                                               isHeldUp ? 1001 : 1000);
                cycles += std::string(overruns, 'x') + (isLate || isHeldUp || isLost ? 'x' : '.');
            }
            Update update{.startNs = slice * 100'000'000,
                          .endNs = (slice + 1) * 100'000'000,
                          .slices = {samples.collect(), holdUps.collect()}};
            noteBursts(samples.longestMissRun, std::nullopt, update.metrics);
            noteBursts(holdUps.longestMissRun, holdUps.mostMissesInWindow, update.metrics);
            log.append(update);
            if (random() % 6 == 0) { // the link is back, and loses what was on its way
                follow();
                REQUIRE(log.resume(run.cursor));
            }
        }
        follow();
        REQUIRE(run.metrics.at(missRunMetric) == plainLongestRun(cycles));
        REQUIRE(run.metrics.at(missWindowMetric) == plainMostInWindow(cycles, window));
    }
}

TEST_CASE("allowed misses are read as people write them") {
    for (const auto& [typed, text] :
         {std::pair("", ""),
          {"none", ""},
          {"2 in a row", "2 in a row"},
          {" 20 Misses in a row ", "20 in a row"},
          {"5 in any 1,000", "5 in 1000"},
          {"5 in 1000, 2 in a row", "2 in a row and 5 in 1000"},
          {"1 in 100,2 in a row", "2 in a row and 1 in 100"},
          {"2 in a row and 5 in 1000 cycles", "2 in a row and 5 in 1000"}}) {
        CHECK(parseAllowedMisses(typed).text() == text);
    }
    for (const char* typed : {"2", "in a row", "-1 in a row", "5 in 5", "251 in 100000",
                              "1 in a row and 2 in a row", "5 in 1s", "a", "5%"}) {
        CAPTURE(typed);
        CHECK(failureOf([&] { parseAllowedMisses(typed); }).kind == Failure::Kind::Usage);
    }
    CHECK(failureOf([] {
              makeRunRequest("noise", {{"allow_misses", "2 in a row"}}, {}, "", "");
          }).id == "unknown-setting");
}

TEST_CASE("a run meets its deadline with misses only within its allowance, and says so") {
    CHECK(verdictOf(runWithBursts("", 1, 1)) == Verdict::Missed);
    CHECK(verdictOf(runWithBursts("2 in a row", 3, 3)) == Verdict::Missed);
    CHECK(verdictOf(runWithBursts("2 in a row and 5 in 100", 2, 6)) == Verdict::Missed);
    CHECK(verdictOf(runWithBursts("5 in 100", 4, 5)) == Verdict::Met);
    for (const std::int64_t inRow : {0, 2, 3}) {
        const Run run = runWithBursts("2 in a row", inRow, 0);
        CHECK(verdictOf(run) == (inRow > 2 ? Verdict::Missed : Verdict::Met));
        CHECK_THAT(verdictSentence(run), has("with up to 2 misses in a row allowed"));
        CHECK_THAT(junitOf({&run, 1}), has("2 in a row"));
        CHECK(runObject(run)["allowed_misses"] == "2 in a row");
        CHECK(claimOf(run).evidence.starts_with("No miss") == (inRow == 0));
    }
    CHECK_THAT(testSentence(runWithBursts("", 3, 0)),
               has("The longest run of misses and overruns was 3 cycles."));

    Run uncounted = runWithBursts("2 in a row", 2, 2);
    uncounted.deadline = 10us; // as an import can set it
    CHECK(judgementOf(uncounted).reasons.at(0).id == "misses-not-counted");
    uncounted.deadline = 100us;
    uncounted.metrics.clear();
    CHECK(judgementOf(uncounted).reasons.at(0).id == "misses-not-counted");
    Run hanging = runWithBursts("2 in a row", 0, 0);
    hanging.state = RunState::Running;
    hanging.metrics[overdueMetric] = 2'000'000'000;
    CHECK(verdictOf(hanging) == Verdict::Missed);
}

TEST_CASE("a requirement's allowed misses loosen no other deadline") {
    const Requirement requirement =
        parseRequirement(requirementJson({.deadline = "100us", .allowedMisses = "2 in a row"}));
    CHECK(allowedMissesOf(requirement.appliedTo({.test = "timer"}).request().plan.settings).inRow ==
          2);
    CHECK_FALSE(
        allowedMissesOf(
            requirement.appliedTo({.test = "timer", .deadline = "50us"}).request().plan.settings)
            .any());
    CHECK_NOTHROW(requirement.appliedTo({.test = "noise"}).request());
    CHECK(requirement.leftOpenBy(Requirement{.deadline = "50us"}).allowedMisses.empty());
}

TEST_CASE("a plan's step may allow misses in a row") {
    const PlanStep step =
        readTestPlan(
            "plan.yaml",
            "{name: A, steps: [{name: B, loops: 2, deadline: 100us, allow_misses: 2 in a row}]}")
            .steps.at(0);
    for (const auto& [inRow, verdict] : {std::pair(2, Verdict::Met), {3, Verdict::Missed}}) {
        const std::vector<Demand> demands =
            demandsOfStep(step, StepEvidence::of(runWithBursts("2 in a row", inRow, 0)));
        CHECK(verdictOfAll(demands) == verdict);
        CHECK_THAT(demands.back().text, has("2 misses in a row allowed"));
    }
}

TEST_CASE("a worse hold-up hides neither the late samples nor what was required") {
    Run run = runWithBursts("", 3, 3);
    run.series[0].tally = tallyOf({20'000, 150'000, 160'000, 170'000});
    run.series.push_back(
        {{"hold0", "CPU 0 hold-up", holdUpQuantity, 0, {}}, tallyOf({1000, 1000, 1000, 900'000})});
    CHECK(judgementOf(run).quantity == holdUpQuantity);
    CHECK_THAT(claimOf(run).evidence, has("At least 3 misses in 4 "));
    CHECK_THAT(firstPageOf({&run, 1}).requirement, has("A wake-up latency of at most 100 µs"));

    run.series[1].tally = tallyOf({1000, 1000, 1000, 2000});
    CHECK(claimOf(run).evidence.starts_with("3 misses in 4 "));
}

TEST_CASE("a comparison notices that only one run kept the console silent") {
    std::vector runs(2, runWithBursts("", 0, 0));
    runs[1].effective.set(key::silent, true);
    REQUIRE(differencesOf(runs).size() == 1);
    CHECK(differencesOf(runs)[0].values == std::vector<std::optional<std::string>>{"off", "on"});
}
