// The order of reboots, and the search for the worst load, on made-up boards.
#include "agent/common/util/text.h"
#include "core/experiment/boots.h"
#include "core/experiment/worst_load.h"
#include "tests/support/catch.h"
#include "tests/support/simulation.h"

#include <cmath>

using namespace latlab;
using namespace latlab::test;

TEST_CASE("boot parameters replace their namesakes and are verified by name") {
    const BootState home{"6.1.0", "root=/dev/sda1 quiet nohz-full=2 mitigations=auto -- single"};
    const std::vector<BootChoice> choices{{}, {"nohz_full=3 threadirqs -quiet"}};
    const BootState wanted = home.with(choices[1]);
    CHECK(wanted.commandLine == "root=/dev/sda1 mitigations=auto nohz_full=3 threadirqs -- single");
    CHECK(
        bootMismatch({"6.1.0", "BOOT_IMAGE=x nohz_full=2 nohz_full=3 threadirqs"}, wanted, choices)
            .empty());
    CHECK_THAT(bootMismatch(home, wanted, choices), has("lacks \"nohz_full=3\""));
    CHECK_THAT(bootMismatch({"6.1.0", "quiet nohz-full=2 threadirqs"}, home, choices),
               has("still has \"threadirqs\""));
    CHECK_THAT(bootMismatch(home, home.with({"", "6.12.0"}), choices), has("runs the kernel"));
}

TEST_CASE("an experiment reboots seldom and does not take a boot's luck for an effect") {
    const ExperimentPlan plan = checkedPlan(
        {.target = "board",
         .factors = {parseFactor("boot=unchanged,threadirqs"), parseFactor("load=idle,cpu")}});
    CHECK(rebootCount(plan) == 8);
    int different = 0;
    for (std::uint32_t seed = 0; seed < 100; ++seed) {
        Random random(seed);
        std::vector<std::pair<int, Levels>> boots;
        double luck = 1;
        const Experiment done = simulated({.plan = plan, .seed = seed}, [&](const Trial& trial) {
            if (boots.empty() || boots.back() != bootOf(plan, trial)) {
                boots.push_back(bootOf(plan, trial));
                luck = std::lognormal_distribution(0.0, 0.3)(random);
            }
            return tallyOf(
                {std::llround(1e4 * luck * std::lognormal_distribution(0.0, 0.05)(random))});
        });
        REQUIRE(done.trials.size() == 40);
        REQUIRE(boots.size() == 8);
        REQUIRE(bootChoiceAt(plan, done.trials.back().levels) == BootChoice());
        different +=
            effectsOf(done).front().estimate.conclusion() == Conclusion::NoClearDifference ? 0 : 1;
    }
    CHECK(different <= 7);
    CHECK(failureOf([&] { checkedPlan({.factors = plan.factors}); }).id == "own-computer");
}

TEST_CASE("the search confirms a worst load, and does not report luck") {
    const auto search = [](std::uint32_t seed,
                           const std::function<double(const std::string&)>& factorOf) {
        const ExperimentPlan plan =
            loadSearchPlan({.statistic = TailStatistic::Max, .budget = std::chrono::minutes(4)},
                           {"network"}, seed);
        Random random(seed);
        const Experiment done = simulated({.plan = plan, .seed = seed}, [&](const Trial& trial) {
            const double factor = factorOf(plan.factors.front().levels.at(trial.levels.front()));
            return tallyOf(
                {std::llround(1e4 * factor * std::lognormal_distribution(0.0, 0.3)(random))});
        });
        CHECK(done.timeSpent() <= plan.budget);
        return join(worstLoadsOf(done), "+");
    };
    int lucky = 0;
    for (std::uint32_t seed = 0; seed < 20; ++seed) {
        lucky += search(seed, [](const std::string& /*load*/) { return 1.0; }).empty() ? 0 : 1;
    }
    CHECK(lucky <= 2);
    CHECK(search(1, [](const std::string& load) {
              return contains(load, "memory") ? 10.0 : 1.0;
          }) == "memory");
    CHECK_THAT(search(1,
                      [](const std::string& load) {
                          return contains(load, "memory") && contains(load, "disk") ? 10.0 : 1.0;
                      }),
               has("memory") && has("disk"));
}
