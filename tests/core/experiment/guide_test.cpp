// The guide's rules, on made-up boards.
#include "core/experiment/experiment_text.h"
#include "core/experiment/guide_data.h"
#include "core/experiment/guide_text.h"
#include "core/experiment/search.h"
#include "core/experiment/switches.h"
#include "tests/support/catch.h"
#include "tests/support/made_up_system.h"
#include "tests/support/simulation.h"
#include "tests/support/stores.h"

#include <set>

using namespace latlab;
using namespace latlab::test;
using namespace std::chrono_literals;

namespace {

const Requirement loop{.interval = "10ms", .deadline = "1s", .loads = {"disk"}};

Experiment newGuide(StepChoice choice) {
    Experiment guide{.plan = guidePlan(loop, "board", ""), .seed = 1};
    fitGuideToTarget(guide.plan, judged(stockSnapshot()));
    guide.plan.guide.value().choices.fill(choice);
    return guide;
}

bool isOnIn(const Experiment& guide, const Trial& trial, const std::string& key) {
    const auto& factors = guide.plan.factors;
    return trial.levels.at(std::ranges::find(factors, key, &Factor::key) - factors.begin()) == 1;
}

/// Priority divides the latency by ten, and the governor's fix multiplies it by five.
Experiment takenOnMadeUpBoard(const Experiment& guide, Random& random) {
    return simulated(guide, [&](const Trial& trial) {
        return correlatedSamples(random, 2000,
                                 (isOnIn(guide, trial, "priority") ? 1e4 : 1e5) *
                                     (isOnIn(guide, trial, "governor") ? 5 : 1));
    });
}

} // namespace

TEST_CASE("the guide keeps each step unless it proves worse") {
    Random random(1);
    const Experiment guide = takenOnMadeUpBoard(newGuide(StepChoice::Apply), random);
    REQUIRE(guide.isFinished());
    std::vector<std::string> outcomes;
    outcomes.reserve(guideStepCount);
    for (const GuideStep step : guideSteps) {
        outcomes.push_back(outcomeText(resultOf(guide, step)));
    }
    CHECK(outcomes == std::vector<std::string>{"Already right", "Better",
                                               "No clear difference here",
                                               "No clear difference here", "Worse"});
    CHECK(std::ranges::count(chosenFixes(guide), "irq-affinity") == 1);
    CHECK(std::ranges::count(chosenFixes(guide), "governor") == 0);
    CHECK_THAT(guideConclusion(guide), has("What helped: priority."));
    CHECK(guide.plan.expectedTime() < 10min);
    const Json steps = guideKeys(guide)["steps"];
    CHECK(steps[0]["before"] == steps[0]["after"]);
    CHECK(steps[1]["after"]["runs"].size() == 6);
    CHECK(steps[4]["state"] == "left-out");
    CHECK_THAT(steps[3]["code"].dump(), has("/proc/irq/") && has("can change with each boot"));
    CHECK_THAT(steps[2]["code"].dump(), !has("can change with each boot"));
}

TEST_CASE("the command that applies a guide's tuning names its program") {
    Random random(1);
    Experiment guide = takenOnMadeUpBoard(newGuide(StepChoice::Apply), random);
    guide.plan.guide.value().program = "my loop";
    CHECK_THAT(tuningLine(guide, "apply"), has("--process 'my loop'") && has("irq-affinity"));
}

TEST_CASE("each step of the guide is measured under the disturbance that it is about") {
    Random random(2);
    const Experiment guide = takenOnMadeUpBoard(newGuide(StepChoice::Apply), random);
    std::set<std::string> runs;
    for (const Trial& trial : guide.trials) {
        const RunRequest request = guideRequest(guide.plan, trial);
        const Settings& settings = request.plan.settings;
        std::string text = std::string(stageNames.at(static_cast<std::size_t>(trial.stage))) +
                           ": " + request.plan.test + ' ' + settings.get(key::policy) +
                           (settings.get(key::mlockall) ? " locked" : "") +
                           " cpus=" + settings.get(key::cpus);
        for (const LoadPlan& load : request.plan.loads) {
            text += ' ' + load.name;
        }
        runs.insert(text + (request.deadline
                                ? " judged at " + exactTime(settings.get(key::interval))
                                : ""));
    }
    CHECK(runs == std::set<std::string>{"baseline: timer other cpus= disk judged at 10 ms",
                                        "clocksource: clock-read other cpus=3",
                                        "priority: timer other cpus= scheduler",
                                        "priority: timer fifo cpus= scheduler",
                                        "memory-lock: page-fault fifo cpus=3 memory",
                                        "memory-lock: page-fault fifo locked cpus=3 memory",
                                        "affinity: timer fifo locked cpus= interrupts scheduler",
                                        "affinity: timer fifo locked cpus=3 interrupts scheduler",
                                        "other-findings: timer fifo locked cpus=3 disk",
                                        "confirm: timer fifo locked cpus=3 disk judged at 10 ms"});
}

TEST_CASE("whatever is skipped, undone and applied again, the verdict is of the present tuning") {
    Random random(GENERATE(range(1, 9)));
    Experiment guide = newGuide(StepChoice::Open);
    for (int turn = 0; turn < 12; ++turn) {
        guide = takenOnMadeUpBoard(guide, random);
        const Trial* confirmed = confirmation(guide);
        REQUIRE((confirmed != nullptr) == !openStep(guide));
        REQUIRE(guide.isFinished() == (confirmed != nullptr));
        auto& choices = guide.plan.guide.value().choices;
        if (confirmed != nullptr) {
            CHECK(isOnIn(guide, *confirmed, "priority") ==
                  (choices[PriorityStep] == StepChoice::Apply));
            CHECK(isOnIn(guide, *confirmed, "pinned") ==
                  resultOf(guide, AffinityStep).isInTuning());
        }
        choices.at(openStep(guide).value_or(guideSteps.at(random() % guideStepCount))) =
            random() % 2 == 0 ? StepChoice::Apply : StepChoice::Skip;
        CHECK(planJson(parsePlan(planJson(guide.plan))) == planJson(guide.plan));
    }
    for (const GuideStep step : guideSteps) {
        CHECK(resultOf(guide, step).trialsDone <= resultOf(guide, step).trialsNeeded);
    }
}

TEST_CASE("a requirement fills in only what is left open") {
    const Requirement requirement = checkedRequirement({" 2ms", "50 us ", "3,2", "70", {"memory"}});
    CHECK(requirementText(requirement) ==
          "period 2 ms · deadline 50 µs · CPUs 2-3 · priority 70 · memory load");
    const Preset own = requirement.appliedTo(
        {.test = "timer", .settings = {{"priority", "9"}}, .loads = {"cpu"}, .deadline = "1ms"});
    CHECK(own.settings == TypedSettings{{"cpus", "2-3"}, {"interval", "2 ms"}, {"priority", "9"}});
    CHECK(own.loads == std::vector<std::string>{"cpu"});
    CHECK(own.deadline == "1ms");
    CHECK(requirement.appliedTo(findPreset(builtInPresets(), "Quick look")).loads.empty());
    CHECK(requirement.appliedTo({.test = "wakeup"}).settings.count("cpus") == 0);
    CHECK(withRequirement({.factors = {parseFactor("load=idle,cpu")}}, requirement)
              .base.loads.empty());
    CHECK(failureOf([] { checkedRequirement({.interval = "1us"}); }).id == "bad-setting");
}

TEST_CASE("a requirement follows its target when that is renamed or deleted") {
    const Scratch scratch;
    Stores store(scratch.path("lab.db"));
    const Requirement requirement = checkedRequirement(loop);
    store.saveTarget({.name = "a", .address = "board"});
    store.saveRequirement("a", requirement);
    store.saveTarget({.name = "a", .address = "moved"}, "a");
    store.saveTarget({.name = "b", .address = "moved"}, "a");
    CHECK(store.requirements() == std::map<std::string, Requirement>{{"b", requirement}});
    store.deleteTarget("b");
    CHECK(store.requirements().empty());
}

TEST_CASE("a fix that is kept stays on in the guide, and only a trial without it is refused") {
    const Experiment guide = newGuide(StepChoice::Apply);
    Snapshot snapshot = stockSnapshot();
    snapshot.journal = {{findingOf(snapshot, "governor").changes.at(0), "ondemand"}};
    snapshot.journal.front().owner = ChangeRecord::Owner::Kept;
    const TargetSwitches switches = switchesFor(guide.plan, judged(snapshot));
    const std::size_t count = guide.plan.factors.size();
    CHECK(std::ranges::count(switches.changesAt(guide.plan, Levels(count, 1)), "governor",
                             &Change::check) == 0);
    CHECK(failureOf([&] { return switches.changesAt(guide.plan, Levels(count, 0)); }).id ==
          "fix-in-force");
}
