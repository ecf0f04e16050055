// Core's threads and the agent's, all at work. These also run under ThreadSanitizer.
#include "core/session/fleet.h"
#include "tests/support/catch.h"
#include "tests/support/farm.h"
#include "tests/support/lab.h"
#include "tests/support/made_up_system.h"
#include "tests/support/stores.h"

#include <csignal>

using namespace latlab;
using namespace latlab::test;
using namespace std::chrono_literals;

TEST_CASE("a controller gets back to its run after a cut and after silence") {
    const Scratch scratch;
    RemoteBoard board(scratch);
    Lab lab(board.target);
    lab.startDetached({{"threads", "2"}}, {parseLoad("cpu:percent=5")});
    lab.awaitSamples(100);
    board.proxy.cut();
    lab.awaitSamples(3000);

    board.proxy.setUnplugged(true);
    REQUIRE(waitUntil([&] { return lab.controller->isReconnecting(); }));
    CHECK(lab.controller->linkFailure()->id == "link-silent");
    CHECK(failureOf([&] { lab.controller->switchLoad(parseLoad("memory"), true); }).id ==
          "unreachable");
    lab.controller->stop(); // which has to wait for the link
    board.proxy.setUnplugged(false);
    const Run run = lab.finish();
    CHECK(run.state == RunState::Stopped);
    CHECK(std::ranges::count(run.events, Event::Kind::Attached, &Event::kind) >= 2);
    CHECK(Stores(defaultDatabasePath()).loadRun(run.id).series == run.series);
    CHECK(scratch.runEnds());
}

TEST_CASE("a detached run keeps its connection's trials until it ends") {
    const Scratch scratch;
    const MadeUpSystem system(scratch);
    const std::string knob = "/proc/sys/vm/stat_interval";
    Lab lab;
    lab.connect();
    lab.connection.send(Apply{{{.subject = knob, .value = "10", .check = "a"}}, false});
    lab.startDetached({{"threads", "1"}});
    lab.awaitSamples(1);
    const std::int64_t id = lab.leave().id;
    REQUIRE(waitUntil([&] { return scratch.processes("latlab-agent").empty(); }));
    lab.takeUp(id); // connecting undoes abandoned trials, which these are not
    lab.awaitSamples(500);
    CHECK(system.read(knob) == "10");
    if (GENERATE(false, true)) {
        lab.stop();
    } else {
        lab.leave();
        kill(scratch.processes("latlab-run").at(0), SIGKILL);
    }
    CHECK(waitUntil([&] { return system.read(knob) == "1"; }));
}

TEST_CASE("a fleet measures on several boards while a dead one holds up nothing") {
    const Scratch scratch;
    const auto servers = saveFarm(scratch, 3);
    const auto dead = saveDeadBoard("dead");
    DatabaseThread database(defaultDatabasePath());
    TargetList targets(database);
    Fleet fleet(targets, database);
    Words missed;
    QObject::connect(&fleet, &Fleet::missed, [&](const Run& run) { missed.push_back(run.target); });
    REQUIRE(waitUntil([&] { return targets.all().size() == 5; }));
    for (const auto& connection : targets.all()) {
        const bool isStrict = connection->target().name == "board-02";
        fleet.start(connection, makeRunRequest("timer", {{"loops", "800"}, {"threads", "2"}}, {},
                                               isStrict ? "1ns" : "1h", ""));
    }
    CHECK(failureOf([&] { fleet.start(targets.current(), {}); }).id == "busy");
    for (const auto& connection : targets.all()) {
        if (connection->target().name != "dead") {
            REQUIRE(waitUntil([&] { return !fleet.isMeasuring(*connection); }));
            CHECK(fleet.on(*connection)->run()->total().moments.samples == 1600);
        }
    }
    CHECK(missed == Words{"board-02"});
    CHECK(!targets.access().isIdle());
    targets.access().stopAll();
    CHECK_FALSE(!targets.access().isIdle());
}

TEST_CASE("tests with several threads run beside loads that come and go") {
    const Scratch scratch;
    const std::string test = GENERATE("timer", "jitter", "thread-switch", "page-fault", "pendulum");
    CAPTURE(test);
    Lab lab;
    lab.startTest(test, {}, {parseLoad("scheduler:groups=1,pairs=2"), parseLoad("cpu:percent=5")});
    lab.awaitSamples(50);
    lab.controller->switchLoad(parseLoad("scheduler"), false);
    lab.controller->mark("now");
    lab.awaitEvent(Event::Kind::Mark);
    lab.awaitSamples(50);
    CHECK(lab.stop().state == RunState::Stopped);
}

TEST_CASE("a fleet picks a run up only once its target's connection is free") {
    const Scratch scratch;
    {
        Lab lab;
        lab.startDetached({{"loops", "300"}, {"threads", "1"}});
        lab.leave();
    }
    DatabaseThread database(defaultDatabasePath());
    TargetList targets(database);
    Fleet fleet(targets, database);
    REQUIRE(waitUntil([&] { return fleet.waiting().size() == 1; }));
    auto claim = targets.access().claim({"local"}, TargetAccess::Use::Foreground, [] {});
    fleet.pickUp("local");
    CHECK_FALSE(fleet.on(*targets.current()));
    CHECK(failureOf([&] { fleet.start(targets.current(), {}); }).id == "busy");
    claim.reset();
    REQUIRE(waitUntil([&] { return fleet.on(*targets.current()) && targets.access().isIdle(); }));
    CHECK(fleet.on(*targets.current())->run()->total().moments.samples == 300);
}

TEST_CASE("a run whose start was never answered can be left") {
    const Scratch scratch;
    // Without cat, the agent would make the socket that sed reads non-blocking.
    Lab lab({.agentFile = scratch.script("agent", "sed -u '/\"start\"/Q' | " +
                                                      built("latlab-agent") + " | cat; rm $0")});
    lab.startDetached({});
    REQUIRE(waitUntil([&] { return lab.controller->isReconnecting(); }));
    lab.controller->detach();
    CHECK(lab.controller->phase() == RunController::Phase::Ended);
    CHECK(lab.controller->failure());
}
