// latlab plan, compare --gate and worst-load, with the real agent.
#include "agent/common/util/text.h"
#include "tests/support/catch.h"
#include "tests/support/farm.h"
#include "tests/support/made_up_system.h"
#include "tests/support/process.h"

#include <csignal>
#include <filesystem>

using namespace latlab;
using namespace latlab::test;

namespace {

std::string writePlan(const Scratch& scratch, const std::string& head, const Words& steps) {
    std::string text = "name: Sign <b>off\n" + head + "\nsteps:\n";
    int number = 0;
    for (const std::string& step : steps) {
        text += "- {name: Step " + std::to_string(++number) + ", set: {cpus: 0}, " + step + "}\n";
    }
    return scratch.write("plan.yaml", text);
}

} // namespace

TEST_CASE("a plan gives one verdict for several targets, and no pass while one is missing") {
    const Scratch scratch;
    auto farm = saveFarm(scratch, 2);
    const std::string plan =
        writePlan(scratch, "", {"loops: 200, deadline: 20s", "loops: 200, limits: {p99: 10s}"});
    const Outcome both =
        latlabSays({"plan", "run", plan, "--target", "board-01", "board-02", "--json", "--junit",
                    scratch.path("plan.xml"), "--report", scratch.path("plan.html")});
    CAPTURE(both.errors);
    CHECK(both.status == 0);
    CHECK(both.json()["targets"].at(1)["steps"].at(1)["total"]["samples"] == 200);
    CHECK_THAT(readFile(scratch.path("plan.xml")), has(R"(tests="4" failures="0" errors="0")"));
    CHECK_THAT(readFile(scratch.path("plan.html")),
               has("Passed on 2 targets") && has("Sign &lt;b&gt;off") && !has("<b>off"));
    CHECK(latlabSays({"plan", "show", "1", "--json"}).json() == both.json());

    latlabSays({"require", "--target", "board-01", "--deadline", "20s"});
    latlabSays({"require", "--target", "board-02", "--deadline", "1ns"});
    const std::string open =
        scratch.write("open.yaml", "{name: B, steps: [{name: C, loops: 50, set: {cpus: 0}}]}");
    CHECK(latlabSays({"plan", "run", open, "--target", "board-01", "board-02", "--report",
                      scratch.path("plan.pdf")})
              .status == 1);
    CHECK_THAT(execute({"pdftotext", "-l", "1", scratch.path("plan.pdf"), "-"}).output,
               has("On board-02") && has("deadline 1 ns") && !has("deadline 20 s →"));

    farm.pop_back();
    const Outcome one = latlabSays({"plan", "run", plan, "--target", "board-01", "--target",
                                    "board-02", "--json", "--junit", scratch.path("plan.xml")});
    CHECK(one.status == 3);
    CHECK(one.json()["verdict"].is_null());
    CHECK(one.json()["targets"].at(0)["verdict"] == "met");
    CHECK_THAT(readFile(scratch.path("plan.xml")), has(R"(tests="4" failures="0" errors="2")"));
    CHECK(latlabSays({"plan", "accept", "5"}).status == 2);
    CHECK(latlabSays({"plan", "list", "--json"}).json()["results"].size() == 3);
    CHECK(latlabSays({"experiment", "--list", "--json"}).json().empty());
}

TEST_CASE("a plan runs nothing after a mistake, a failed check or unconfirmed commands") {
    const Scratch scratch;
    const MadeUpSystem system(scratch);
    const std::string good = "loops: 20, deadline: 20s";
    const auto run = [&](const std::string& head, const std::string& second,
                         const Words& more = {}) {
        return latlabSays(Words{"plan", "run", writePlan(scratch, head, {good, second})} + more);
    };
    CHECK_THAT(run("", "loops: 20, deadline: soon").errors, has("plan.yaml, line 5: "));
    CHECK(run("", good, {"--report", scratch.path("no/such.pdf")}).status == 2);
    const std::string command = "duration: 500ms, deadline: 20s, loads: ['command:run=touch " +
                                scratch.path("ran") + "; sleep 9']";
    const Outcome asked = run("", command);
    CHECK(asked.status == 2);
    CHECK_THAT(asked.errors, has("Step 2 runs on the target: touch "));
    const Outcome unchecked = run("checks: [governor]", good);
    CHECK(unchecked.status == 1);
    CHECK_THAT(unchecked.output, has("CPU frequency"));
    CHECK(run("checks: [process-priority]", good).status == 5);
    CHECK(latlabSays({"runs", "--json"}).json().empty());

    CHECK(run("", command, {"--yes"}).status == 0);
    CHECK(std::filesystem::exists(scratch.path("ran")));
}

TEST_CASE("killing the lab does not get rid of a step's miss") {
    const Scratch scratch;
    Process first(
        {built("latlab"), "plan", "run",
         writePlan(scratch, "", {"duration: 5min, deadline: 100ms", "loops: 20, deadline: 20s"})});
    REQUIRE(first.prints("Step 1 of 2"));
    awaitSamples(10);
    holdWorker(scratch.processes("latlab-worker").at(0), std::chrono::milliseconds(200));
    REQUIRE(waitUntil([] {
        return latlabSays({"plan", "show", "1", "--json"}).json()["verdict"] == "missed";
    }));
    CHECK(latlabSays({"plan", "run", "--resume", "1"}).status == 2);
    first.signal(SIGKILL);
    REQUIRE(scratch.runEnds());
    const Outcome resumed = latlabSays({"plan", "run", "--resume", "1", "--json"});
    CHECK(resumed.status == 1);
    CHECK(resumed.json()["state"] == "finished");
    CHECK(resumed.json()["targets"][0]["steps"][0]["attempts"] == 1);
    CHECK(resumed.json()["targets"][0]["steps"][1]["verdict"] == "met");
}

TEST_CASE("the gate takes tags, and does not pass what it cannot compare") {
    const Scratch scratch;
    for (const char* interval : {"1ms", "1ms", "2ms"}) {
        REQUIRE(
            latlabSays({"run", "--cpus", "0", "--loops", "100", "--interval", interval}).status ==
            0);
    }
    latlabSays({"tag", "1", "old"});
    latlabSays({"tag", "2", "old"});
    const Outcome brief = latlabSays({"compare", "tag:old", "2", "--gate", "--json"});
    CHECK(brief.status == 5);
    CHECK(brief.json()["regression"]["conclusion"] == "unclear");
    CHECK(brief.json()["regression"]["baseline_runs"] == Json{1});
    const Outcome other = latlabSays({"compare", "1,2", "3", "--gate"});
    CHECK(other.status == 5);
    CHECK_THAT(other.output, has("cannot be compared"));
    CHECK_THAT(latlabSays({"compare", "tag:old", "1,2", "--gate"}).output, has("on both sides"));
    CHECK(latlabSays({"compare", "tag:new", "3", "--gate"}).status == 2);
    CHECK(latlabSays({"compare", "1", "2", "3", "--gate"}).status == 2);
    CHECK(latlabSays({"compare", "tag:old", "3"}).status == 0);
}

TEST_CASE("the lab never reboots this computer, by any of its names") {
    const Scratch scratch;
    const auto farm = saveFarm(scratch, 1);
    for (const char* target : {"local", "board-01"}) {
        const Outcome outcome =
            latlabSays({"experiment", "--vary", "boot=unchanged,threadirqs", "--target", target,
                        "--yes", "--json", "--reboot-with", "touch " + scratch.path("rebooted")});
        CHECK(outcome.status == 2);
        CHECK(outcome.json()["error"]["id"] == "own-computer");
    }
    CHECK_FALSE(std::filesystem::exists(scratch.path("rebooted")));
}
