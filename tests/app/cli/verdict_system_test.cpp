// The verdict as scripts get it: exit statuses, files and metrics, with the real agent.
#include "agent/common/util/text.h"
#include "tests/support/catch.h"
#include "tests/support/made_up_system.h"
#include "tests/support/process.h"

#include <QRegularExpression>
#include <csignal>

using namespace latlab;
using namespace latlab::test;

namespace {

struct StatusCase {
    Words options;
    int status;
    Json verdict;
};

/// No noise of this computer comes near a minute, and the work alone misses 30 ms.
const std::vector<StatusCase> statusCases{
    {{"--duration", "300ms", "--deadline", "1min"}, 0, "met"},
    {{"--duration", "300ms", "--interval", "100ms", "--set", "work=60ms", "--set", "threads=1",
      "--deadline", "30ms"},
     1,
     "missed"},
    {{"--duration", "1s", "--load", "command:run=exit 3", "--deadline", "1min"}, 5, Json()},
    {{"--duration", "1s", "--load", "command:run=exit 3"}, 0, Json()},
    {{"--duration", "2s", "--deadline", "1min", "--load",
      "command:run=while :; do no-such-program; sleep 0.2; done"},
     5,
     Json()},
    {{"--duration", "300ms", "--test", "probe", "--set", "probes=nobody-has-this", "--deadline",
      "1min"},
     5,
     Json()}};

std::int64_t loadSizeOf(const Json& run) {
    return run.at("events").at(0).at("settings").at("size");
}

} // namespace

TEST_CASE("the lab, the agent alone and the import of its file agree on the exit status") {
    const Scratch scratch;
    const StatusCase one = GENERATE(from_range(statusCases));
    CAPTURE(one.options);
    const Outcome lab = latlabSays(Words{"run", "--json"} + one.options);
    CHECK(lab.status == one.status);
    CHECK(lab.json()["verdict"] == one.verdict);
    CHECK(lab.json()["verdict_reasons"].empty() == (one.status != 5));
    const std::string file = scratch.path("run.txt");
    const Outcome alone = execute(Words{built("latlab-agent"), "run", "-o", file} + one.options);
    CHECK(alone.status == one.status);
    CHECK(contains(alone.errors, "No verdict: ") == (one.status == 5));
    CHECK(latlabSays({"import", file}).status == one.status);
    for (const std::string name : {"run.json", "run.latlab"}) { // each carries its deadline
        REQUIRE(latlabSays({"export", "1", "-o", scratch.path(name)}).status == 0);
        CHECK(
            latlabSays({"import", scratch.path(name), "--db", scratch.path(name + ".db")}).status ==
            one.status);
    }
}

TEST_CASE("a detached run that is stopped before its length has no verdict") {
    const Scratch scratch;
    const bool hasLength = GENERATE(true, false);
    const Outcome started = latlabSays(Words{"run", "--detach", "--json", "--deadline", "1min"} +
                                       (hasLength ? Words{"--duration", "1h"} : Words()));
    CHECK(started.status == 0);
    CHECK(started.json()["verdict"].is_null());
    {
        const Process following({built("latlab"), "attach", "1"});
        const Json running = awaitSamples(100);
        CHECK(running["verdict"].is_null());
        CHECK(running["verdict_reasons"][0]["id"] == "still-running");
    }
    const Outcome stopped = latlabSays({"stop", "1", "--json"});
    CHECK(stopped.status == (hasLength ? 5 : 0));
    CHECK(stopped.json()["verdict"] == (hasLength ? Json() : Json("met")));
    CHECK_THAT(latlabSays({"runs"}).output, has(hasLength ? "1 min no verdict" : "1 min met"));
}

TEST_CASE("the monitor's metrics and exit status follow the verdict") {
    const Scratch scratch;
    const std::string file = scratch.path("latlab.prom");
    const auto monitor = [&](const std::string& deadline) {
        return execute({built("latlab-agent"), "monitor", "-o", file, "--duration", "300ms",
                        "--interval", "100ms", "--set", "work=60ms", "--set", "threads=1",
                        "--deadline", deadline})
            .status;
    };
    CHECK(monitor("30ms") == 1);
    CHECK_THAT(
        readFile(file),
        has("latlab_verdict{verdict=\"missed\"} 1\n") &&
            has("latlab_verdict{verdict=\"met\"} 0\n") &&
            has("latlab_deadline_seconds{test=\"timer\",quantity=\"response_time\"} 0.03\n"));
    CHECK(monitor("1min") == 0);
    CHECK_THAT(readFile(file), has("latlab_verdict{verdict=\"met\"} 1\n"));
}

TEST_CASE("the manual's CI script leaves its reports and its status under sh -e") {
    const Scratch scratch;
    const auto [options, status] =
        GENERATE(table<const char*, int>({{"--deadline 1min", 0},
                                          {"--deadline 1ns", 1},
                                          {"--deadline 1min --load command:run=false", 5},
                                          {"--deadline 1min --via false", 3}}));
    const QString page = QString::fromStdString(readFile(LATLAB_SOURCE_DIR "/docs/ci.md"));
    QString script = QRegularExpression("(?s)```sh\n(.*?)```").match(page).captured(1);
    script.replace(QRegularExpression("(?s)--target.*--deadline 100us"),
                   QString("--duration 1s ") + options);
    scratch.script("bin/latlab", "exec " + built("latlab") + " \"$@\"");
    const Outcome outcome =
        execute({"sh", "-ec", "cd; PATH=$HOME/bin:$PATH; COMMIT=abc\n" + script.toStdString()});
    CAPTURE(options, outcome.errors);
    CHECK(outcome.status == status);
    CHECK(contains(readFile(scratch.path("latency.html")), "deadline") == (status != 3));
    CHECK(contains(readFile(scratch.path("latency.xml")), status == 0 ? "<testcase"
                                                          : status == 1
                                                              ? "<failure"
                                                              : "<error") == (status != 3));
}

TEST_CASE("a load's size does not follow the free memory, and a repeat or an experiment keeps it") {
    const Scratch scratch;
    const MadeUpSystem system(scratch);
    const auto setFree = [&](int mib) {
        system.write("/proc/meminfo",
                     "MemTotal: 131072 kB\nMemAvailable: " + std::to_string(mib * 1024) + " kB");
    };
    const auto runWith = [&](int freeMib, const Words& words) {
        setFree(freeMib);
        return latlabSays(Words{"run", "--json"} + words).json();
    };
    const Words plain{"--loops", "5", "--load", "memory:workers=1"};
    CHECK(loadSizeOf(runWith(120, plain)) == 16);
    CHECK(loadSizeOf(runWith(40, plain)) == 16);
    const Json reduced = runWith(20, plain);
    CHECK(loadSizeOf(reduced) == 2);
    CHECK_THAT(warningIn(reduced, "load-reduced"), has("2 MiB in place of its usual 16"));
    CHECK(loadSizeOf(runWith(120, {"--again", "3"})) == 2);
    CHECK(runWith(20, {"--again", "1"})["error"]["id"] == "too-large");

    const Json compared = latlabSays({"compare", "1", "3", "--json"}).json();
    CHECK_THAT(warningIn(compared, "different-load-sizes"), has("memory"));
    CHECK_THAT(compared["differences"].dump(), has("size=16") && has("size=2"));
    CHECK(warningIn(latlabSays({"compare", "3", "4", "--json"}).json(), "different-load-sizes")
              .empty());

    // The first trial's command frees memory for all that follow.
    const Json experiment =
        latlabSays(
            {"experiment", "--json", "--vary", "priority=80,81", "--rounds", "2", "--duration",
             "300ms", "--load", "memory:workers=1", "--load",
             "command:run=sed -i s/20480/120000/ $LATLAB_SYSTEM_ROOT/proc/meminfo; exec sleep 60"})
            .json();
    REQUIRE(experiment["trials"].size() == 4);
    CHECK_THAT(system.read("/proc/meminfo"), has("120000"));
    for (const Json& trial : experiment["trials"]) {
        CHECK(loadSizeOf(latlabSays({"show", trial["run"].dump(), "--json"}).json()) == 2);
    }
}

TEST_CASE("a load that stands still for much of the run gives no verdict") {
    const Scratch scratch;
    Process lab(
        {built("latlab"), "run", "--json", "--deadline", "1min", "--load", "cpu:workers=1"});
    REQUIRE(waitUntil([] {
        const Json runs = latlabSays({"runs", "--json"}).json();
        return !runs.empty() && !runs[0]["conditions"].empty() &&
               contains(runs[0]["conditions"].dump(), "load:cpu");
    }));
    for (const int pid : scratch.processes("latlab-load")) {
        kill(pid, SIGSTOP);
    }
    const std::int64_t workedNs = awaitSamples(1)["elapsed_ns"];
    REQUIRE(
        waitUntil([&] { return awaitSamples(1)["elapsed_ns"] > 2 * workedNs + 2'000'000'000; }));
    lab.signal(SIGINT);
    CHECK(lab.finish().json()["verdict_reasons"][0]["id"] == "load-short");
}

TEST_CASE("a thread that is moved off its CPU gives no verdict") {
    const Scratch scratch;
    SKIP_UNLESS(execute({"taskset", "-c", "1", "true"}).status == 0 &&
                    execute({"taskset", "-c", "0", "true"}).status == 0,
                "it takes CPUs 0 and 1")
    Process lab({built("latlab"), "run", "--json", "--deadline", "1min", "--cpus", "1"});
    awaitSamples(10);
    REQUIRE(execute({"taskset", "-a", "-p", "1",
                     std::to_string(scratch.processes("latlab-worker").at(0))})
                .status == 0);
    lab.signal(SIGINT);
    CHECK(lab.finish().json()["verdict_reasons"][0]["id"] == "thread-moved");
}
