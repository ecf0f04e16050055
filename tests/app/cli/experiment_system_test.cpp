// latlab experiment and latlab tune find, with the real agent. Only made-up systems are tuned.
#include "agent/common/util/text.h"
#include "core/store/database_thread.h"
#include "tests/support/catch.h"
#include "tests/support/farm.h"
#include "tests/support/made_up_system.h"
#include "tests/support/process.h"
#include "tests/support/stores.h"

#include <csignal>

using namespace latlab;
using namespace latlab::test;

namespace {

Words shortExperiment(const Words& more) {
    return Words{"experiment", "--json", "--cpus", "0", "--loops", "100"} + more;
}

} // namespace

TEST_CASE("an experiment finds that real-time priority is better under load") {
    const Scratch scratch;
    SKIP_UNLESS(execute({"chrt", "-f", "80", "true"}).status == 0,
                "there is no real-time priority here");
    const Outcome outcome = latlabSays({"experiment", "--vary", "policy=other,fifo", "--load",
                                        "scheduler", "--duration", "1s", "--json"});
    REQUIRE(outcome.status == 0);
    const Json effect = outcome.json()["effects"].at(0);
    CAPTURE(effect);
    CHECK(effect["key"] == "policy");
    CHECK(effect["from"] == "other");
    CHECK(effect["to"] == "fifo");
    CHECK(effect["conclusion"] == "better");
}

TEST_CASE("each trial is an ordinary run with its own fixes and no others") {
    const Scratch scratch;
    const MadeUpSystem system(scratch);
    const Facts before = system.state();
    const Json done = latlabSays(shortExperiment({"--vary", "governor=off,on", "--vary",
                                                  "housekeeping=off,on", "--rounds", "3"}))
                          .json();
    CHECK(system.state() == before);
    CHECK(done["state"] == "finished");
    REQUIRE(done["trials"].size() == 12);
    for (const Json& trial : done["trials"]) {
        const Json run = latlabSays({"show", trial["run"].dump(), "--json"}).json();
        CHECK(run["tags"] == Json{"experiment-1"});
        CHECK(run["total"]["max_ns"] == trial["max_ns"]);
        for (const char* id : {"governor", "housekeeping"}) {
            CHECK(contains(run["tuning"].dump(), id) == (trial["levels"][id] == "on"));
        }
    }
    CHECK(done["combinations"].at(3)["samples"] == 300);
    CHECK(latlabSays({"experiment", "--show", "1", "--json"}).json() == done);
    for (const auto& [name, mark] : {std::pair("a.png", "PNG"),
                                     {"a.svg", "governor=on"},
                                     {"a.pdf", "%PDF"},
                                     {"a.html", "latlab experiment --vary"},
                                     {"a.csv", "\neffect,"}}) {
        CHECK(latlabSays({"experiment", "--show", "1", "-o", scratch.path(name)}).status == 0);
        CHECK_THAT(readFile(scratch.path(name)), has(mark));
    }

    CHECK(Stores(defaultDatabasePath()).histories(0).at(0).peaks.empty());

    Stores(defaultDatabasePath()).deleteRuns({5});
    CHECK(latlabSays({"experiment", "--list", "--json"}).json()[0]["state"] == "stopped");
    CHECK(latlabSays({"experiment", "--resume", "1", "--json"}).json()["trials"].back()["run"] ==
          13);
    Stores(defaultDatabasePath()).restoreRuns({5});
    CHECK(latlabSays({"experiment", "--show", "1", "--json"}).json()["trials"].size() == 12);
}

TEST_CASE("an experiment that is killed or stopped leaves the target as it was and resumes") {
    const Scratch scratch;
    const MadeUpSystem system(scratch);
    const Facts before = system.state();
    const int signal = GENERATE(SIGKILL, SIGINT);
    Process first({built("latlab"), "experiment", "--vary", "idle-states=off,on", "--rounds", "4",
                   "--cpus", "0", "--loops", "500"});
    REQUIRE(first.prints("Round 2"));
    CHECK_THAT(latlabSays({"experiment", "--resume", "1"}).errors, has("Experiment 1 is running"));
    REQUIRE(waitUntil([&] { return system.state() != before; }));
    first.signal(signal);
    CHECK(first.finish().status == (signal == SIGINT ? 130 : -1));
    CHECK(waitUntil([&] { return system.state() == before; }));
    REQUIRE(scratch.runEnds());

    const Json part = latlabSays({"experiment", "--show", "1", "--json"}).json();
    CHECK(part["state"] == "stopped");
    const Json whole = latlabSays({"experiment", "--resume", "1", "--json"}).json();
    CHECK(whole["state"] == "finished");
    REQUIRE(whole["trials"].size() == 8);
    CHECK(std::equal(part["trials"].begin(), part["trials"].end(), whole["trials"].begin()));
    CHECK(whole["combinations"][1]["samples"] == 2000);
    CHECK(system.state() == before);
}

TEST_CASE("an experiment takes turns on its targets and waits for one that has gone") {
    const Scratch scratch;
    RemoteBoard board(scratch);
    Process first(Words{built("latlab")} +
                  shortExperiment({"--vary", "target=local,board", "--rounds", "6"}));
    REQUIRE(first.prints("Round 2"));
    board.proxy.cut();
    const Outcome broken = first.finish();
    CHECK(broken.status == 4);
    CHECK(broken.json().contains("error"));
    REQUIRE(scratch.runEnds());
    const Json whole = latlabSays({"experiment", "--resume", "1", "--json"}).json();
    REQUIRE(whole["trials"].size() == 12);
    for (const Json& trial : whole["trials"]) {
        CHECK(latlabSays({"show", trial["run"].dump(), "--json"}).json()["target"] ==
              trial["levels"]["target"]);
    }
}

TEST_CASE("an experiment that cannot be made is refused before anything is stored") {
    const Scratch scratch;
    const MadeUpSystem system(scratch);
    const auto [words, status, cause] = GENERATE(table<Words, int, const char*>(
        {{{"experiment", "--vary", "preempt=none,full"}, 3, "PREEMPT_DYNAMIC"},
         {{"experiment", "--vary", "hrtimers=off,on"}, 3, "It can switch"},
         {{"experiment", "--vary", "load=idle,cpu", "--rounds", "0"}, 2, "1 to 100"},
         {{"experiment", "--vary", "load=idle,cpu", "-o", "a.xml"}, 2, "junit"},
         {{"experiment", "--resume", "7"}, 2, "no experiment 7"},
         {{"experiment", "--resume", "7", "--rounds", "4"}, 2, "--rounds"},
         {{"tune", "find"}, 2, "deadline"},
         {{"tune", "find", "--deadline", "1ms", "--budget", "5s"}, 2, "at least"}}));
    const Outcome outcome = latlabSays(words);
    CHECK(outcome.status == status);
    CHECK_THAT(outcome.errors, has(cause));
    CHECK(latlabSays({"experiment", "--list", "--json"}).json().empty());
    CHECK(latlabSays({"experiment", "--preset", "Mitsubishi's four loads", "--dry-run", "--json"})
              .json()["trial_count"] == 40);
}

TEST_CASE("a trial whose load dies does not count") {
    const Scratch scratch;
    const Outcome outcome = latlabSays({"experiment", "--json", "--duration", "2s", "--vary",
                                        "load=command:run=false,command:run=false"});
    CHECK(outcome.status == 4);
    CHECK(outcome.json()["error"]["id"] == "trial-spoilt");
    CHECK(outcome.json()["trials"].empty());
}
