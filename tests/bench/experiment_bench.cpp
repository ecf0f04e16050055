// How often an experiment on this computer takes noise for an effect.
#include "tests/support/catch.h"
#include "tests/support/process.h"
#include "tests/support/scratch.h"

#include <iostream>

using namespace latlab::test;

TEST_CASE("a setting with no effect") {
    const Scratch scratch;
    int different = 0;
    for (int i = 0; i < 20; ++i) { // nothing here runs between those two priorities
        const latlab::Json effect = latlabSays({"experiment", "--vary", "priority=80,81",
                                                "--duration", "300ms", "--rounds", "6", "--json"})
                                        .json()["effects"]
                                        .at(0);
        REQUIRE(effect["rounds"] == 6);
        different += effect["conclusion"] == "no-clear-difference" ? 0 : 1;
    }
    std::cout << "priority=80,81 was called different in " << different << " of 20 experiments\n";
    CHECK(different <= 3);
}
