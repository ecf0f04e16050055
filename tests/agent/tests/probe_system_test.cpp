// Programs with probes, and the real agent beside them.
#include "agent/common/util/text.h"
#include "core/analysis/verdict.h"
#include "tests/support/catch.h"
#include "tests/support/files.h"
#include "tests/support/lab.h"
#include "tests/support/process.h"
#include "tests/support/samples.h"
#include "tests/support/scratch.h"

#include <csignal>

using namespace latlab;
using namespace latlab::test;
using namespace std::chrono_literals;

namespace {

const std::string probeFolder = LATLAB_SOURCE_DIR "/agent/probe";

/// Tests may run side by side, and every agent sees every probe.
std::string ownProbeName() {
    return "test-" + std::to_string(getpid());
}

} // namespace

TEST_CASE("a delay in the example program appears at its size") {
    const Scratch scratch;
    Lab lab;
    lab.startTest("probe", {{"probes", "example"}});
    REQUIRE(
        waitUntil([&] { return lab.controller->run() && lab.controller->run()->elapsedNs > 0; }));
    const Outcome example = execute({built("probe-example"), "4", "30000"});
    REQUIRE(waitUntil(
        [&] { return lab.awaitEvent(Event::Kind::Program).subject == "example closed"; }));
    const Run run = lab.stop();
    REQUIRE(run.series.size() == 3);
    CHECK(std::to_string(run.total().moments.samples) + " cycles\n" == example.output);
    CHECK(samplesBetween(run.series[0].tally, 30ms, 32ms) >= 1);
    CHECK(samplesBetween(run.series[2].tally, 30ms, 32ms) >= 1);
    CHECK(run.series[2].tally.moments.minNs >= 50'000);
    CHECK(run.total().moments.missedPeriods >= 30);
    CHECK_FALSE(run.maxIsLowerBound());
    CHECK_FALSE(warns(run, "program-ended"));
}

TEST_CASE("a probed program goes on when the lab attaches or leaves or is killed") {
    const Scratch scratch;
    const std::string name = ownProbeName();
    Process program({built("probed"), name, "loop"});
    REQUIRE(program.prints("open"));
    const long faults = statField(program.id(), 10);
    const Words run{"run", "--json", "--test", "probe", "--set", "probes=" + name};
    {
        Process lab(Words{built("latlab")} + run);
        awaitSamples(100);
        const std::string maps =
            readFile("/proc/" + std::to_string(scratch.processes("latlab-worker").at(0)) + "/maps");
        const std::size_t label = maps.find(name);
        CHECK_THAT(maps.substr(maps.rfind('\n', label), 40), has("r--s")); // it cannot write there
        for (const char* part : {"latlab-worker", "latlab-run", "latlab-agent"}) {
            std::ranges::for_each(scratch.processes(part), [](int pid) { kill(pid, SIGKILL); });
        }
        CHECK(lab.finish().status == 4);
    }
    const Outcome again = latlabSays(run + Words{"--loops", "300", "--deadline", "1min"});
    CHECK(again.json()["total"]["samples"] == 300);
    CHECK(again.json()["verdict"] == "met");
    CHECK(again.json()["series"][0]["in_force"]["interval_ns"] == 1'000'000);
    CHECK_THAT(warningIn(again.json(), "not-realtime"), has("normal thread"));
    CHECK(program.isRunning());
    CHECK(statField(program.id(), 10) - faults < 8); // its own code may still have been coming in
}

TEST_CASE("a program that scribbles on its probe gets a warning and no verdict") {
    const Scratch scratch;
    Lab lab;
    lab.startTest("probe", {{"probes", ownProbeName()}});
    REQUIRE(waitUntil([&] { return lab.controller->run() != nullptr; }));
    Process program({built("probed"), ownProbeName(), "scribble"});
    REQUIRE(waitUntil([&] { return warns(*lab.controller->run(), "samples-lost"); }));
    idleFor(1s);
    const Run run = lab.stop();
    CHECK(run.state == RunState::Stopped);
    CHECK(run.maxIsLowerBound());
    CHECK(run.total().moments.maxNs < 60'000'000'000);
    CHECK(program.isRunning());
}

TEST_CASE("a loop that hangs or dies is noticed and a restarted one is followed") {
    const Scratch scratch;
    Lab lab;
    lab.startTest("probe", {{"probes", ownProbeName()}});
    {
        const Process first({built("probed"), ownProbeName(), "loop"});
        lab.awaitSamples(50);
    }
    REQUIRE(waitUntil([&] { return warns(*lab.controller->run(), "program-ended"); }));
    const Process second({built("probed"), ownProbeName(), "loop"});
    lab.awaitSamples(50);
    second.signal(SIGSTOP);
    const Nanoseconds worst(lab.controller->run()->total().moments.maxNs);
    idleFor(std::chrono::ceil<std::chrono::milliseconds>(worst) + 1s);
    CHECK(waitUntil([&] { return contains(verdictSentence(*lab.controller->run()), "hangs"); }));
    const Run run = lab.stop();
    CHECK(warns(run, "still-stalled"));
    CHECK(run.total().moments.maxNs > 900'000'000);
    CHECK(std::ranges::count(run.events, Event::Kind::Program, &Event::kind) == 3);
}

TEST_CASE("a loop that hangs until it is killed misses its deadline") {
    const Scratch scratch;
    const Process program({built("probed"), ownProbeName(), "loop"});
    Process lab({built("latlab"), "run", "--json", "--test", "probe", "--set",
                 "probes=" + ownProbeName(), "--deadline", "1s"});
    awaitSamples(50);
    program.signal(SIGSTOP);
    REQUIRE(waitUntil([] {
        return latlabSays({"show", "1", "--json"}).json()["verdict"] == "missed";
    }));
    program.signal(SIGKILL);
    REQUIRE(lab.prints("without closing"));
    lab.signal(SIGINT);
    const Json run = lab.finish().json();
    CHECK(run["verdict"] == "missed");
    CHECK(run["total"]["max_ns"] > 1'000'000'000);
    CHECK(run["total"]["max_is_lower_bound"] == true);
}

TEST_CASE("a named probe that gives nothing withholds the verdict, or else fails the run") {
    const Scratch scratch;
    Process program({built("probed"), ownProbeName(), "loop"});
    REQUIRE(program.prints("open"));
    const bool hasDeadline = GENERATE(true, false);
    const Outcome outcome =
        latlabSays(Words{"run", "--json", "--test", "probe", "--set",
                         "probes=" + ownProbeName() + ",typo", "--duration", "1s"} +
                   (hasDeadline ? Words{"--deadline", "1min"} : Words()));
    CHECK(outcome.status == (hasDeadline ? 5 : 4));
    CHECK(outcome.json()["verdict"].is_null());
    CHECK_THAT(outcome.errors, has("No program had the probe \"typo\" open"));
}

TEST_CASE("a cycle of the example makes no system call but its sleep") {
    const Scratch scratch;
    const auto callsIn = [&](const char* seconds) {
        // A clock source without a vDSO is the machine's doing.
        REQUIRE(execute({"strace", "-o", scratch.path("calls"), "-e",
                         "trace=!clock_nanosleep,clock_gettime", built("probe-example"), seconds})
                    .status == 0);
        return split(readFile(scratch.path("calls")), '\n').size();
    };
    CHECK(callsIn("1") == callsIn("0"));
}

TEST_CASE("the probe's header compiles without a warning in C and in C++") {
    const Scratch scratch;
    const auto [compiler, standard, before] = GENERATE(table<std::string, std::string, std::string>(
        {{"gcc", "c99", ""},
         {"gcc", "gnu17", "#include <stdio.h>\n"},
         {"gcc", "c11", "#define _XOPEN_SOURCE 600\n#include <unistd.h>\n"},
         {"g++", "c++11", "#include <vector>\n"},
         {"g++", "c++20", ""}}));
    const std::string source = scratch.write(
        "user.c",
        before +
            "#include \"latlab_probe.h\"\n#include \"latlab_probe.h\"\n"
            "int main(void) { struct latlab_probe p; int e = latlab_probe_open(&p, \"x\", 0);\n"
            "latlab_probe_begin(&p, NULL); latlab_probe_end(&p); latlab_probe_close(&p); return e; "
            "}\n");
    const Outcome compiled = execute(
        {compiler, "-std=" + standard, "-O2", "-Wall", "-Wextra", "-Wpedantic", "-Wconversion",
         "-Wshadow", compiler == "g++" ? "-Wold-style-cast" : "-Wstrict-prototypes",
         "-Wcast-align=strict", "-I", probeFolder, source, "-o", scratch.path("user")});
    CHECK(compiled.errors.empty());
    CHECK(execute({scratch.path("user")}).status == 0);
}

TEST_CASE("a 64-bit agent reads the probe of a 32-bit ARM program") {
    const Scratch scratch;
    const std::string source = scratch.write(
        "arm.c",
        "#include \"latlab_probe.h\"\nint main(int n, char** words) { struct latlab_probe p;\n"
        "struct timespec due, pause = {0, 2000000}; latlab_probe_open(&p, words[n - 1], 0);\n"
        "for (n = 0; n < 50000; ++n) { clock_gettime(CLOCK_MONOTONIC, &due); nanosleep(&pause, "
        "NULL);\n"
        "latlab_probe_begin(&p, &due); latlab_probe_end(&p); } }\n");
    REQUIRE(execute({"arm-linux-gnueabihf-gcc", "-static", "-I", probeFolder, source, "-o",
                     scratch.path("arm")})
                .status == 0);
    const Process program({"qemu-arm", scratch.path("arm"), ownProbeName()});
    Lab lab;
    lab.startTest("probe", {{"probes", ownProbeName()}, {"loops", "100"}});
    const Run run = lab.finish();
    CHECK(run.total().moments.minNs >= 2'000'000);
    CHECK(samplesBetween(run.total(), 2ms, 4ms) >= 1);
    CHECK_FALSE(run.maxIsLowerBound());
}
