// What a cycle of the probe costs, beside the two clock readings that any timing needs.
#include "agent/common/util/kernel_text.h"
#include "tests/support/catch.h"
#include "tests/support/lab.h"
#include "tests/support/process.h"
#include "tests/support/scratch.h"

#include <cstdio>

using namespace latlab;
using namespace latlab::test;

TEST_CASE("the cost of a probe's cycle") {
    const Scratch scratch;
    const bool attached = GENERATE(false, true);
    Lab lab;
    if (attached) {
        lab.startTest("probe", {{"probes", "cost"}});
        REQUIRE(waitUntil([&] { return lab.controller->run() != nullptr; }));
    }
    const std::vector<std::string> costs =
        wordsOf(execute({built("probed"), "cost", "cost"}).output);
    REQUIRE(costs.size() == 2);
    if (attached) {
        CHECK(lab.stop().total().moments.samples > 100'000);
    }
    std::printf("A probe's cycle with %s lab attached: %s ns, %.2f times two clock readings (goal: "
                "under 100 ns)\n",
                attached ? "a" : "no", costs[0].c_str(), std::stod(costs[0]) / std::stod(costs[1]));
}
