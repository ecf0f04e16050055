// latlab require and latlab tune guide, with the real agent on a made-up system.
#include "tests/support/catch.h"
#include "tests/support/made_up_system.h"
#include "tests/support/process.h"

#include <filesystem>

using namespace latlab;
using namespace latlab::test;

TEST_CASE("a stored requirement is the default of the other subcommands") {
    const Scratch scratch;
    const MadeUpSystem system(scratch);
    CHECK_THAT(latlabSays({"require"}).output, has("no requirement"));
    REQUIRE(
        latlabSays({"require", "--interval", "3ms", "--deadline", "5s", "--load", "cpu:percent=5"})
            .status == 0);
    CHECK(latlabSays({"require", "--deadline", "soon"}).status == 2);
    CHECK(latlabSays({"require", "--cpus", "0", "--json"}).json()["deadline"] == "5 s");

    const Outcome outcome = latlabSays({"run", "--loops", "5", "--json"});
    CHECK_THAT(outcome.errors, has("requirement of This computer"));
    CHECK(outcome.json()["deadline_ns"] == 5'000'000'000);
    CHECK(outcome.json()["settings"]["cpus"] == "0");
    CHECK(outcome.json()["loads"].size() == 1);
    CHECK(latlabSays({"run", "--loops", "5", "--deadline", "1ns"}).status == 1);
    CHECK_THAT(latlabSays({"run", "--loops", "5", "--preset", "Quick look", "--cpus", "0"}).errors,
               has("period 3 ms") && !has("cpu load") && !has("CPU 0"));
    CHECK(latlabSays({"run", "--loops", "5", "--no-requirement", "--json"})
              .json()["deadline_ns"]
              .is_null());
    CHECK_THAT(latlabSays({"check", "--no-requirement"}).output, has("work on CPU 1"));
    CHECK_THAT(latlabSays({"check"}).output, has("work on CPU 0"));
    CHECK(latlabSays({"tune", "find", "--dry-run"}).status == 0); // it needs a deadline
    CHECK_THAT(latlabSays({"require", "--clear"}).output, has("no requirement"));
    CHECK(latlabSays({"tune", "find", "--dry-run"}).status == 2);
}

TEST_CASE("a requirement in a database from elsewhere runs no command unseen") {
    const Scratch scratch;
    const Words database{"--db", scratch.path("other.db")};
    REQUIRE(latlabSays(Words{"require", "--load", "command:run=touch " + scratch.path("ran")} +
                       database)
                .status == 0);
    CHECK(latlabSays(Words{"run", "--loops", "5", "--json"} + database).json()["error"]["id"] ==
          "stored-command");
    CHECK_FALSE(std::filesystem::exists(scratch.path("ran")));
}

TEST_CASE("the guide on the command line leaves the target as it began unless told to keep") {
    const Scratch scratch;
    const MadeUpSystem system(scratch);
    const Facts before = system.state();
    const Words guide{"tune", "guide", "--interval", "1ms", "--duration", "100ms", "--json"};
    CHECK_THAT(latlabSays(guide + Words{"--yes"}).output, has("needs a period and a deadline"));
    CHECK_THAT(latlabSays(guide + Words{"--deadline", "5s"}).output, has("not-confirmed"));
    CHECK(latlabSays(guide + Words{"--deadline", "5s", "--yes", "--report", "a.csv"}).status == 2);

    const Outcome outcome =
        latlabSays(guide + Words{"--deadline", "5s", "--yes", "--report", scratch.path("a.pdf")});
    const Json result = outcome.json();
    CAPTURE(outcome.errors);
    CHECK(outcome.status == 0);
    CHECK(result["verdict"] == "met");
    CHECK(result["confirmation"]["run"] == result["trials"].back()["run"]);
    Words ids;
    for (const Json& step : result["steps"]) {
        ids.push_back(step["id"]);
        CHECK(step["before"]["samples"] > 0);
        CHECK(step["after"]["samples"] > 0);
        CHECK(step["conclusion"].is_string());
    }
    CHECK(ids == Words{"clocksource", "priority", "memory-lock", "affinity", "other-findings"});
    CHECK(system.state() == before);
    CHECK(readFile(scratch.path("a.pdf")).starts_with("%PDF"));

    const Outcome kept =
        latlabSays({"tune", "guide", "--show", "1", "--keep", "-o", scratch.path("out"), "--json",
                    "--plan", scratch.path("plan.yaml")});
    CHECK(kept.json()["tuning"]["kept"] == !result["tuning"]["fixes"].empty());
    CHECK((system.state() == before) == result["tuning"]["fixes"].empty());
    CHECK_THAT(readFile(scratch.path("out/realtime_thread.c")), has("mlockall"));
    const Outcome signedOff = latlabSays({"plan", "run", scratch.path("plan.yaml")});
    CAPTURE(signedOff.errors, signedOff.output);
    CHECK(signedOff.status == 0);
    CHECK_THAT(signedOff.output, has("The deadline of 5 s was never missed"));
}

TEST_CASE("on a terminal the guide asks before each step, and resumes where it was stopped") {
    SKIP_UNLESS(execute({"chrt", "-f", "80", "true"}).status == 0, "needs real-time rights");
    const Scratch scratch;
    const MadeUpSystem system(scratch);
    const Facts before = system.state();
    Process terminal(
        {"env", "TERM=xterm", "SHELL=/bin/sh", "script", "-qec",
         "exec " + built("latlab") + " tune guide --interval 1ms --deadline 5s --duration 100ms",
         "/dev/null"});
    REQUIRE(terminal.prints("Start (yes/no)?"));
    terminal.write("yes\n");
    REQUIRE(terminal.prints("Apply and measure (yes/no)?"));
    terminal.write("no\n");
    REQUIRE(terminal.prints("Memory locking"));
    terminal.write("\x03");
    CHECK(terminal.finish().status == 130);

    const Json result = latlabSays({"tune", "guide", "--resume", "1", "--yes", "--json"}).json();
    CHECK(result["steps"][1]["after"].is_null());
    CHECK(result["steps"][2]["after"]["samples"] > 0);
    CHECK(result["verdict"] == "met");
    CHECK(system.state() == before);
}
