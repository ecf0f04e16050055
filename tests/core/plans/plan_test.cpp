// Test plans: their files, and how a step is judged.
#include "core/experiment/qualification.h"
#include "core/export/plan_yaml.h"
#include "core/plans/plan_file.h"
#include "tests/support/catch.h"
#include "tests/support/samples.h"

#include <QStringEncoder>

using namespace latlab;
using namespace latlab::test;

namespace {

constexpr const char* goodPlan = R"(name: Sign-off
checks: [hrtimers]
gate: 15%
steps:
  - name: Idle
    duration: 1h30m
    deadline: 100 µs
  - name: Loaded
    set: {interval: 500us}
    loads: memory:size=8
    loops: 1000
    deadline: 50us
    limits: {max: 1ms, p99: 20us, misses: 2}
)";

std::string planWith(const QString& old, const QString& replacement) {
    return QString(goodPlan).replace(old, replacement).toStdString();
}

/// 1,000 samples of 10 µs, of which the first are replaced.
Run runOfStep(const PlanStep& step, std::vector<std::int64_t> samples) {
    Run run = emptyRun(1);
    run.plan.settings = step.run.request().plan.settings;
    run.deadline = step.run.request().deadline;
    run.state = RunState::Finished;
    run.elapsedNs = 500'000'000;
    samples.resize(1000, 10'000);
    run.series.front().tally = tallyOf(samples);
    return run;
}

} // namespace

TEST_CASE("a plan reads the same however it was saved, and survives storing") {
    const auto stored = [](const std::string& text) {
        return toJson(qualificationFrom(toJson(Qualification{readTestPlan("p.yaml", text)})));
    };
    const Json plan = stored(goodPlan);
    CHECK(plan["gate_tolerance"] == 0.15);
    CHECK(plan["steps"][1]["max_ns"] == 1'000'000);
    CHECK(plan["steps"][1]["run"]["loads"] == Json{"memory:size=8"});
    CHECK(stored("\xef\xbb\xbf" + planWith("\n", "\r\n")) == plan);
    CHECK(stored("---\n" + std::string(goodPlan) + "...\n") == plan);
    CHECK(stored(QByteArray(QStringEncoder(QStringEncoder::Utf16LE,
                                           QStringEncoder::Flag::WriteBom)(QString(goodPlan)))
                     .toStdString()) == plan);
    for (const ShippedPlan& shipped : shippedPlans()) {
        CHECK(qualificationPlan(shipped.plan, "board", {.deadline = "1ms"}).expectedTime() >=
              std::chrono::minutes(30));
    }
    CHECK(shippedPlans().size() == 4);
}

TEST_CASE("a plan with a mistake is refused with its line and the cause") {
    for (const auto& [old, wrong, expected] : std::initializer_list<std::array<const char*, 3>>{
             {"hrtimers", "timers", "line 2: "},
             {"15%", "15", "line 3: \"15\" is not a tolerance"},
             {"duration:", "durration:", "line 6: There is no key \"durration\""},
             {"    duration: 1h30m\n", "", "line 5: The step \"Idle\" has no length"},
             {"100 µs", "100", "line 7: "},
             {"    deadline: 100 µs\n", "    limits: {misses: 1}\n",
              "line 5: The step \"Idle\" allows misses"},
             {"Loaded", "Idle", "line 8: Another step"},
             {"interval", "period", "line 9: "},
             {"memory:", "memroy:", "line 10: "},
             {"memory:size=8", "[memory:size=8,fork=off]",
              "line 10: \"fork=off\" is a setting without"},
             {"interval: 500us", "cpus: 0,1", "line 9: The setting \"1\" has no value"},
             {"p99:", "p98:", "line 13: There is no key \"p98\""},
             {"    loops", "\tloops", "line 11: This is not valid YAML"},
             {"  - name: Loaded", "---\nsteps:\n  - name: Loaded", "second YAML document"},
             {"name: Sign-off", "format: 2", "line 1: The plan has format 2"}}) {
        CAPTURE(wrong);
        const Failure failure = failureOf([text = planWith(old, wrong)] {
            qualificationPlan(readTestPlan("p.yaml", text), "board", {});
        });
        CHECK(failure.id == "bad-plan");
        CHECK_THAT(failure.message, has("p.yaml, line") && has(expected));
    }
    const TestPlan open = readTestPlan("p.yaml", "name: A\nsteps:\n- {name: B, duration: 1s}");
    CHECK_THAT(failureOf([&] { qualificationPlan(open, "board", {}); }).message,
               has("could not fail"));
    CHECK(qualificationPlan(open, "board", {.deadline = "1 ms"})
              .qualification->plan.steps[0]
              .run.deadline == "1 ms");
}

TEST_CASE("a step passes only with evidence for each of its limits") {
    const PlanStep step = readTestPlan("p.yaml", goodPlan).steps.at(1);
    const auto verdictOf = [&](const Run& run) {
        return verdictOfAll(demandsOfStep(step, StepEvidence::of(run)));
    };
    CHECK(verdictOf(runOfStep(step, {})) == Verdict::Met);
    CHECK(verdictOf(runOfStep(step, {60'000, 70'000})) == Verdict::Met);
    CHECK(verdictOf(runOfStep(step, {60'000, 70'000, 80'000})) == Verdict::Missed);
    CHECK(verdictOf(runOfStep(step, {1'000'001})) == Verdict::Missed);
    CHECK(verdictOf(runOfStep(step, std::vector<std::int64_t>(11, 30'000))) == Verdict::Missed);
    CHECK(verdictOf(runOfStep(step, {60'000, 50'001, 50'001})) !=
          Verdict::Met); // in the deadline's bucket

    Run stalled = runOfStep(step, {900'000, 60'000});
    stalled.series.front().tally.moments.missedPeriods = 1;
    CHECK(verdictOf(stalled) == Verdict::Missed);
    Run unloaded = runOfStep(step, {60'000});
    unloaded.warnings = {{"load-died", "The load died."}};
    CHECK(verdictOf(unloaded) == Verdict::None);
}

TEST_CASE("an interrupted step is repeated, unless it has already failed") {
    Experiment result{.plan = qualificationPlan(readTestPlan("p.yaml", goodPlan), "board", {})};
    const PlanStep step = result.plan.qualification->plan.steps.at(0);
    const auto interrupt = [&](std::int64_t worstNs) {
        Run run = runOfStep(step, {worstNs});
        run.state = RunState::Interrupted;
        Trial trial = result.next().value();
        trial.measuredBy(run);
        result.trials.push_back(trial);
    };
    interrupt(90'000);
    CHECK(result.next()->round == 1);
    CHECK(verdictOfAll(demandsOfResult(result)) == Verdict::None);
    interrupt(110'000);
    CHECK(result.next()->round == 2);
    CHECK(verdictOfAll(demandsOfResult(result)) == Verdict::Missed);
}

TEST_CASE("a plan made from runs repeats them, and their text stays text") {
    Run run = emptyRun(1);
    run.name = "a: [b] # \"c\"";
    run.plan = makeRunRequest("timer", {{"cpus", "0,2"}, {"duration", "90s"}},
                              {parseLoad("command:run=echo 'x: y' # z")}, "", "")
                   .plan;
    run.series.front().tally = tallyOf({40'000});
    const TestPlan plan = readTestPlan("p.yaml", planOfRuns(std::vector{run, run}));
    REQUIRE(plan.steps.size() == 2);
    CHECK(plan.steps[0].run.name == run.name);
    CHECK(plan.steps[1].run.deadline == "60 µs");
    CHECK(plan.steps[0].run.request().plan.loads == run.plan.loads);
    CHECK(plan.steps[0].run.request().plan.settings.get(key::cpus) == "0,2");
    CHECK_THAT(commandsOfPlan(plan).at(0), has("echo 'x: y' # z"));
}
