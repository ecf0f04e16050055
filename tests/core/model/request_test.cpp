#include "core/model/run_request.h"
#include "core/model/target.h"
#include "tests/support/catch.h"

using namespace latlab;
using namespace latlab::test;

TEST_CASE("the defaults are FIFO and pinned and locked on every CPU") {
    const Settings settings = makeRunRequest("timer", {}, {}, "", "").plan.settings;
    CHECK(settings.get(key::policy) == "fifo");
    CHECK(settings.get(key::cpus).empty());
    CHECK(
        (settings.get(key::pinned) && settings.get(key::mlockall) && settings.get(key::fallback)));
}

TEST_CASE("a named policy does not fall back unless that is asked for too") {
    const auto fallsBack = [](const TypedSettings& typed) {
        return makeRunRequest("timer", typed, {}, "", "").plan.settings.get(key::fallback);
    };
    CHECK_FALSE(fallsBack({{"policy", "fifo"}}));
    CHECK(fallsBack({{"policy", "fifo"}, {"fallback", "on"}}));
}

TEST_CASE("a load's brackets hold values with commas") {
    const LoadPlan load = parseLoad("cpu:cpus=[0,2-3],percent=50");
    CHECK(load.settings.get(key::cpus) == "0,2-3");
    CHECK(load.settings.get(key::percent) == 50);
    CHECK_THAT(failureOf([] { parseLoad("cpu:cpus=0,2"); }).fix, has("brackets"));
    CHECK(failureOf([] { parseLoad("cpu:cpus=[0,2"); }).id == "bad-cpu-list");
    CHECK_THAT(failureOf([] { parseLoad("cpu:speed=1"); }).fix, has("percent"));
    CHECK_THAT(failureOf([] { parseLoad("tape"); }).fix, has("scheduler"));
}

TEST_CASE("addresses are read with or without a user and a port") {
    const Address full = parseAddress("me@example@[::1]:2222");
    CHECK((full.user == "me@example" && full.host == "::1" && full.port == 2222));
    CHECK(parseAddress("fe80::1%eth0").host == "fe80::1%eth0");
    CHECK_FALSE(parseAddress("board").port);
}

TEST_CASE("an address cannot carry an option or shell syntax") {
    const char* text = GENERATE("", "-oProxyCommand=x", "a b", "$(x)", "a;b", "`x`@host", "@host",
                                "host:0", "host:70000", "host:", ":22");
    CAPTURE(text);
    CHECK(failureOf([&] { parseAddress(text); }).id == "bad-address");
}
