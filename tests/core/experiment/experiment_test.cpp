// Plans, the statistics of experiments, and the search for a tuning, on made-up boards.
#include "core/experiment/experiment_data.h"
#include "core/experiment/experiment_text.h"
#include "core/experiment/search.h"
#include "core/experiment/switches.h"
#include "tests/support/catch.h"
#include "tests/support/made_up_system.h"
#include "tests/support/process.h"
#include "tests/support/simulation.h"

#include <iostream>
#include <set>

using namespace latlab;
using namespace latlab::test;
using namespace std::chrono_literals;

namespace {

ExperimentPlan planVarying(const Words& factors, int rounds = 10) {
    ExperimentPlan plan{.rounds = rounds};
    std::ranges::transform(factors, std::back_inserter(plan.factors), parseFactor);
    return checkedPlan(plan);
}

double spreadBy(Random& random, double deviation) {
    return std::lognormal_distribution<double>(0, deviation)(random);
}

/// A search among seven fixes, on a board whose worst delay follows from those that are on.
Experiment searched(std::uint32_t seed, const std::function<double(const Levels&)>& worstNs,
                    Nanoseconds budget = 10min) {
    ExperimentPlan plan = checkedPlan({.base = {.test = "timer", .deadline = "100us"},
                                       .statistic = TailStatistic::Max,
                                       .budget = budget});
    for (const char* id : {"affinity", "irq-affinity", "preemption", "ksm", "watchdogs",
                           "workqueues", "huge-pages"}) {
        plan.factors.push_back({id, {"off", "on"}});
    }
    Random random(seed);
    return simulated({.plan = plan, .seed = seed}, [&](const Trial& trial) {
        return tallyOf({std::llround(worstNs(trial.levels) * spreadBy(random, 0.15))});
    });
}

} // namespace

TEST_CASE("Student's limits are those of the tables") {
    const auto [probability, degrees, limit] =
        GENERATE(table<double, int, double>({{0.05, 1, 12.706},
                                             {0.05, 2, 4.303},
                                             {0.05, 9, 2.262},
                                             {0.01, 4, 4.604},
                                             {0.001, 30, 3.646}}));
    CHECK(studentLimit(probability, degrees) == Approx(limit).margin(0.001));
}

TEST_CASE("identical settings are called different in at most 70 of 1,000 experiments") {
    const Words factors =
        GENERATE(Words{"policy=fifo,fifo"}, Words{"policy=fifo,fifo,fifo", "load=idle,idle"});
    const ExperimentPlan plan = planVarying(factors, factors.size() == 1 ? 10 : 4);
    Random random(9);
    int different = 0;
    for (std::uint32_t seed = 0; seed < 1000; ++seed) {
        double mood = 1; // of the board, which drifts from trial to trial
        const auto effects = effectsOf(simulated({.plan = plan, .seed = seed}, [&](const Trial&) {
            mood *= spreadBy(random, 0.1);
            return correlatedSamples(random, 200, 1e4 * mood * spreadBy(random, 0.25));
        }));
        different += std::ranges::any_of(effects,
                                         [](const Effect& effect) {
                                             return effect.estimate.conclusion() !=
                                                    Conclusion::NoClearDifference;
                                         })
                         ? 1
                         : 0;
    }
    std::cout << different << " of 1000 called different\n";
    CHECK(different <= 70);
    CHECK(different >= 10); // or its intervals are needlessly wide
}

TEST_CASE("ten rounds find a doubled p99 in nine of ten experiments") {
    const ExperimentPlan plan = planVarying({"load=idle,cpu"});
    Random random(10);
    int found = 0;
    int covered = 0;
    std::vector<double> logs;
    for (std::uint32_t seed = 0; seed < 1000; ++seed) {
        const Experiment done = simulated({.plan = plan, .seed = seed}, [&](const Trial& trial) {
            // With what the samples themselves add, the deviation comes to a little over 0.35.
            return correlatedSamples(random, 300,
                                     (trial.levels[0] == 1 ? 2e4 : 1e4) * spreadBy(random, 0.12));
        });
        const Estimate estimate = effectsOf(done).at(0).estimate;
        found += estimate.conclusion() == Conclusion::Worse ? 1 : 0;
        covered += estimate.interval->low < 2 && estimate.interval->high > 2 ? 1 : 0;
        for (const Trial& trial : done.trials) {
            logs.push_back(
                std::log(trial.statisticNs(TailStatistic::P99) / (trial.levels[0] == 1 ? 2 : 1)));
        }
    }
    const double deviation = estimateOf(logs, 1).standardError * std::sqrt(logs.size());
    std::cout << found << " of 1000 found, " << covered << " covered, deviation " << deviation
              << '\n';
    CHECK(deviation == Approx(0.36).margin(0.01));
    CHECK(found >= 900);
    CHECK(covered >= 930);
}

TEST_CASE("every round has each combination once in an order of its own") {
    const auto measure = [](const Trial& trial) {
        return tallyOf({trial.levels[1] == 1 ? 100'000 : 1000});
    };
    const Experiment whole =
        simulated({.plan = planVarying({"priority=1,2,3", "load=idle,cpu"}), .seed = 5}, measure);
    REQUIRE(whole.trials.size() == 60);
    std::map<int, std::vector<Levels>> rounds;
    std::set<std::vector<Levels>> orders;
    for (const Trial& trial : whole.trials) {
        rounds[trial.round].push_back(trial.levels);
    }
    for (const auto& [round, order] : rounds) {
        CHECK(std::ranges::is_permutation(order, whole.plan.combinations()));
        orders.insert(order);
    }
    CHECK(orders.size() >= 9);
    CHECK(effectsOf(whole).at(0).estimate.conclusion() == Conclusion::NoClearDifference);
    CHECK(effectsOf(whole).at(2).estimate.ratio == Approx(100));

    Experiment part = whole;
    part.trials.resize(17); // two rounds, and most of a third
    CHECK_THAT(conclusionText(part), has("too few rounds"));
    CHECK(toJson(part)["effects"][2]["conclusion"] == "no-clear-difference");
    CHECK(toJson(part)["effects"][2]["too_few_rounds"] == true);
    CHECK(std::ranges::equal(simulated(part, measure).trials, whole.trials, {}, &Trial::levels,
                             &Trial::levels));
}

TEST_CASE("a level becomes the run that it stands for") {
    const ExperimentPlan plan = planVarying(
        {"cpus=[0,2],1", "load=idle,[cpu:percent=5,workers=2+memory]", "priority=off,on"});
    CHECK(plan.expectedTime() == 8 * 10 * 5500ms);
    CHECK(plan.requestAt({0, 0, 0}).plan.settings.get(key::cpus) == "0,2");
    CHECK(plan.requestAt({0, 0, 0}).plan.settings.get(key::policy) == "other");
    CHECK(plan.requestAt({0, 0, 0}).plan.loads.empty());
    const RunPlan last = plan.requestAt({1, 1, 1}).plan;
    CHECK(last.loads.at(0).settings.get(key::workers) == 2);
    CHECK(last.loads.at(1).name == "memory");
    CHECK_FALSE(last.settings.get(key::fallback));
    CHECK(planJson(parsePlan(planJson(plan))) == planJson(plan));
    for (const ExperimentPlan& preset : experimentPresets()) {
        CHECK(checkedPlan(preset).name == preset.name);
    }
}

TEST_CASE("a wrong plan is refused by its cause") {
    const auto [factors, cause] = GENERATE(table<Words, const char*>(
        {{Words(), "varies nothing"},
         {Words{"policy"}, "KEY=A,B"},
         {Words{"policy=fifo"}, "two or more"},
         {Words{"policy=fifo,"}, "none empty"},
         {Words{"policy=fifo,fast"}, "fast"},
         {Words{"colour=red,blue"}, "can also vary"},
         {Words{"governor=off,yes"}, "off, on"},
         {Words{"preempt=none,rt"}, "voluntary"},
         {Words{"preempt=none,full", "preemption=off,on"}, "twice"},
         {Words{"load=idle,cpu:percent=5,workers=2"}, "brackets"},
         {Words{"test=timer,irq", "policy=rr,fifo"}, "test=irq"},
         {Words{"duration=1s,2d"}, "24 h"},
         {Words{"priority=1,2,3,4,5,6", "threads=1,2,3,4,5,6"}, "at most 32"}}));
    const Failure failure = failureOf([own = factors] { planVarying(own); });
    CHECK_THAT(failure.message + failure.fix, has(cause));
}

TEST_CASE("a fix is switched without the hold that would hide it and never if it is kept") {
    Snapshot snapshot = stockSnapshot();
    const ExperimentPlan plan = planVarying({"idle-states=off,on"});
    CHECK_FALSE(plan.requestAt({0}).plan.settings.get(key::dmaLatency));
    const TargetSwitches switches = switchesFor(plan, judged(snapshot));
    CHECK(switches.changesAt(plan, {0}).empty());
    const std::vector<Change> changes = switches.changesAt(plan, {1});
    snapshot.journal = {{changes.at(0), "0"}};
    CHECK(switchesFor(plan, judged(snapshot)).setAside == changes);
    snapshot.journal[0].owner = ChangeRecord::Owner::Kept;
    CHECK(failureOf([&] { switchesFor(plan, judged(snapshot)); }).id == "fix-in-force");

    const ExperimentPlan both = planVarying({"fixes=off,on", "governor=off,on"});
    const auto rest = switchesFor(both, judged(stockSnapshot())).changesAt(both, {1, 0});
    CHECK(std::ranges::count(rest, "idle-states", &Change::check) > 0);
    CHECK(std::ranges::count(rest, "governor", &Change::check) == 0);
}

TEST_CASE("a search finds the few fixes that help within its budget") {
    using Board = std::function<double(const Levels&)>;
    const auto [name, board, fewest] = GENERATE(table<const char*, Board, std::size_t>(
        {{"none helps", [](const Levels&) { return 3e5; }, 0},
         {"one helps", [](const Levels& on) { return on[2] == 1 ? 3e4 : 3e5; }, 1},
         {"either of two", [](const Levels& on) { return on[0] + on[1] > 0 ? 3e4 : 3e5; }, 1},
         {"two together", [](const Levels& on) { return on[0] + on[1] == 2 ? 3e4 : 3e5; }, 2},
         {"one behind another",
          [](const Levels& on) { return on[2] == 0   ? 1e6
                                        : on[0] == 0 ? 2e5
                                                     : 3e4; }, 2},
         {"one harms",
          [](const Levels& on) { return (on[2] == 1 ? 3e4 : 3e5) * (on[3] == 1 ? 2 : 1); }, 1}}));
    CAPTURE(name);
    int right = 0;
    for (std::uint32_t seed = 0; seed < 20; ++seed) {
        const Experiment search = searched(seed, board);
        CHECK(search.timeSpent() <= search.plan.budget);
        const Trial* confirmed = confirmation(search);
        REQUIRE(confirmed != nullptr);
        CHECK(confirmed->took >= 2 * search.plan.lengthAt(confirmed->levels));
        CHECK((search.trials.back().stage == Trial::Stage::Trace) ==
              (confirmed->total.moments.maxNs > 100'000));
        right +=
            chosenFixes(search).size() == fewest && (fewest == 0 || board(confirmed->levels) == 3e4)
                ? 1
                : 0;
    }
    CHECK(right >= 18);
}

TEST_CASE("a search with too little time chooses nothing and says so") {
    const Experiment search = searched(
        1, [](const Levels& on) { return on[0] + on[1] + on[2] + on[3] > 3 ? 3e4 : 3e5; }, 1min);
    CHECK(search.timeSpent() <= 1min);
    CHECK(chosenFixes(search).empty());
    CHECK_THAT(conclusionText(search), has("too few rounds") && has("not met"));
}

TEST_CASE("an experiment's text stays text in a report and a spreadsheet and a shell") {
    ExperimentPlan plan = planVarying({"target==<b>$(a)</b>,b"}, 3);
    plan.name = "<script>";
    const Experiment done = simulated({.plan = plan}, [](const Trial&) { return tallyOf({5}); });
    CHECK_THAT(reportHtml(done, {}), has("&lt;b&gt;") && !has("<b>") && !has("<script>"));
    CHECK_THAT(csvOf(done), has("\"'=<b>") && !has("\"=<b>"));
    CHECK_THAT(execute({"sh", "-c", "latlab() { echo \"$3\"; }; " + experimentLine(plan)}).output,
               has("target==<b>$(a)</b>,b"));
}
