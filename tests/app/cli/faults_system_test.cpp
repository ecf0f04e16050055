// Whatever is killed or goes wrong, the cause is named, the data is kept and no load stays.
#include "tests/support/catch.h"
#include "tests/support/lab.h"
#include "tests/support/process.h"
#include "tests/support/scratch.h"

#include <csignal>
#include <thread>

using namespace latlab;
using namespace latlab::test;

namespace {

Words loadedRun() {
    return {built("latlab"),
            "run",
            "--json",
            "--deadline",
            "1h",
            "--load",
            "scheduler:groups=1,pairs=2"};
}

} // namespace

TEST_CASE("killing any process of the agent ends the run and its loads and keeps the data") {
    const Scratch scratch;
    const auto [victim, state] =
        GENERATE(table<const char*, const char*>({{"latlab-agent", "interrupted"},
                                                  {"latlab-run", "interrupted"},
                                                  {"latlab-worker", "failed"}}));
    CAPTURE(victim);
    Process run(loadedRun());
    const Json before = awaitSamples(100);
    REQUIRE(waitUntil([&] { return scratch.processes("latlab-load").size() == 5; }));
    kill(scratch.processes(victim).at(0), SIGKILL);
    const Outcome outcome = run.finish();
    CHECK(outcome.status == 4);
    CHECK_THAT(outcome.errors, has("killed by signal"));
    CHECK(outcome.json()["state"] == state);
    CHECK(outcome.json()["verdict"].is_null());
    CHECK(outcome.json()["total"]["samples"] >= before["total"]["samples"]);
    CHECK(latlabSays({"show", "1", "--json"}).json() == outcome.json());
    CHECK(scratch.runEnds());
}

TEST_CASE("after kill -9 of latlab the run reads interrupted and the target is free") {
    const Scratch scratch;
    Process run(loadedRun());
    const Json before = awaitSamples(100);
    CHECK(before["state"] == "running");
    run.signal(SIGKILL);
    run.finish();
    const Json after = latlabSays({"show", "1", "--json"}).json();
    CHECK(after["state"] == "interrupted");
    CHECK(after["total"]["samples"] >= before["total"]["samples"]);
    CHECK(scratch.runEnds());
    CHECK(latlabSays({"run", "--loops", "5"}).status == 0);
}

TEST_CASE("a run ends by itself when the desktop falls silent") {
    const Scratch scratch;
    Process run(loadedRun() + Words{"--timeout", "3s"});
    awaitSamples(100);
    run.signal(SIGSTOP);
    CHECK(scratch.runEnds());
    std::this_thread::sleep_for(std::chrono::seconds(7)); // past the desktop's watchdog too
    run.signal(SIGCONT);
    const Outcome outcome = run.finish();
    CHECK(outcome.status == 4);
    CHECK(outcome.json()["error"]["id"] == "link-silent");
}

TEST_CASE("a load that dies is ended whole and reported while the run goes on") {
    const Scratch scratch;
    Lab lab;
    lab.start({}, {parseLoad("cpu:workers=2,percent=10")});
    REQUIRE(waitUntil([&] { return scratch.processes("latlab-load").size() == 3; }));
    kill(scratch.processes("latlab-load").at(GENERATE(0, 2)), SIGKILL);
    CHECK(waitUntil([&] { return scratch.processes("latlab-load").empty(); }));
    lab.awaitSamples(600);
    lab.controller->stop();
    const Run run = lab.finish();
    CHECK(run.state == RunState::Stopped);
    CHECK(run.warnings.back().id == "load-died");
    CHECK(loadSpans(run).at(0).endNs);
}

TEST_CASE("a second run on a busy target is refused and the first goes on") {
    const Scratch scratch;
    Process first({built("latlab"), "run"});
    awaitSamples(1);
    const Outcome second = latlabSays({"run", "--json", "--loops", "5", "--timeout", "2s"});
    CHECK(second.status == 3);
    CHECK(second.json()["error"]["id"] == "busy");
    CHECK(awaitSamples(1)["state"] == "running");
}

TEST_CASE("stopping over a slow link waits for the backlog") {
    const Scratch scratch;
    const auto slow = scratch.script("slow", built("latlab-agent") + R"( | while read -r line; do
        case $line in *'"update"'*) sleep 0.4 ;; esac; printf '%s\n' "$line"; done)");
    Lab lab({.agentFile = slow, .timeout = std::chrono::seconds(2)});
    lab.start({{"threads", "1"}});
    lab.awaitSamples(700); // by which time the agent is 20 updates ahead
    lab.controller->stop();
    CHECK(lab.finish().state == RunState::Stopped);
}

TEST_CASE("an agent that is not one is reported with what it did") {
    const Scratch scratch;
    const auto [body, cause] = GENERATE(table<const char*, const char*>(
        {{"echo no luck >&2; exit 7", "status 7 instead of starting: no luck"},
         {"echo LATLAB-AGENT 99; cat", "protocol \"99\""},
         {"echo LATLAB-AGENT 1; printf 'gar\\033[2Jbage\\n'; cat", "garbage: \"gar [2Jbage\""},
         {"echo LATLAB-AGENT 1; cat /dev/zero", "too long"},
         {"cat /dev/zero", "too long"},
         {"yes", "did not answer"},
         {"echo LATLAB-AGENT 1; cat >/dev/null", "nothing has come"}}));
    const Outcome outcome =
        latlabSays({"run", "--json", "--timeout", "3s", "--agent", scratch.script("agent", body)});
    CHECK(outcome.status == 3);
    CHECK_THAT(outcome.json()["error"]["message"].get<std::string>(), has(cause));
}

TEST_CASE("garbage or an endless line in mid-run keeps what was measured") {
    const Scratch scratch;
    const std::string spoil = GENERATE("echo '{\"type\":\"update\"}'", "cat /dev/zero");
    const auto agent = scratch.script(
        "agent", built("latlab-agent") + " | { sed -u '/\"from\":3,/q'; " + spoil + "; cat; }");
    const Outcome outcome = execute(loadedRun() + Words{"--agent", agent});
    CHECK(outcome.status == 4);
    CHECK(outcome.json()["error"]["id"] == "protocol-error");
    CHECK(latlabSays({"show", "1", "--json"}).json()["total"]["samples"] > 0);
    CHECK(scratch.runEnds());
}
