#include "core/session/target_access.h"

#include "tests/support/catch.h"

using namespace latlab;
using namespace latlab::test;

TEST_CASE("a target takes one job at a time, and only one job is in the foreground") {
    using enum TargetAccess::Use;
    TargetAccess access;
    std::string stopped;
    const auto claim = [&](const std::vector<std::string>& targets, TargetAccess::Use use) {
        return access.claim(targets, use, [&stopped, name = targets.front()] { stopped += name; });
    };
    auto run = claim({"a"}, Background);
    CHECK(failureOf([&] { return claim({"b", "a"}, Foreground); }).id == "busy");
    CHECK_FALSE(access.isInUse("b"));

    auto experiment = claim({"b", "c"}, Foreground);
    CHECK(failureOf([&] { return claim({"c"}, Background); }).id == "busy");
    CHECK(failureOf([&] { return claim({"d"}, Foreground); }).id == "busy");
    CHECK(claim({"d"}, Background));
    access.stopAll();
    CHECK(stopped == "ab");

    experiment.reset();
    CHECK((access.isInUse("a") && !access.isInUse("c") && !access.hasForegroundJob()));
    run.reset();
    CHECK(access.isIdle());
}
