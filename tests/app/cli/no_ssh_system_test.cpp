// Boards without SSH: behind a command, and with the agent alone.
#include "agent/common/util/text.h"
#include "tests/support/catch.h"
#include "tests/support/process.h"
#include "tests/support/scratch.h"

#include <csignal>
#include <filesystem>

using namespace latlab;
using namespace latlab::test;

TEST_CASE("a target can be any command that gives a shell") {
    const Scratch scratch;
    const std::string via =
        GENERATE("sh", "bash 2>&1", "echo Welcome; printf 'no line end'; exec sh",
                 // Neither the end of the input nor the shell's own is passed on.
                 "(cat; sleep 60) | sh", "cd / && env -u HOME TMPDIR=\"$HOME\" sh");
    CAPTURE(via);
    const Outcome outcome = latlabSays({"run", "--json", "--via", via, "--loops", "50"});
    CAPTURE(outcome.errors);
    REQUIRE(outcome.status == 0);
    CHECK(outcome.json()["series"][0]["samples"] == 50);
    CHECK(outcome.json()["target"] == "via " + via);
    CHECK(latlabSays({"run", "--again", "1"}).status == 0);
    CHECK(scratch.runEnds());
}

TEST_CASE("a run behind a command can be named and detached and collected") {
    const Scratch scratch;
    REQUIRE(latlabSays({"run", "--target", "phone", "--via", "sh", "--detach", "--loops", "500"})
                .status == 0);
    CHECK(readFile(scratch.path(".cache/latlab/latlab-agent")) == readFile(built("latlab-agent")));
    const Json run = latlabSays({"attach", "1", "--json"}).json();
    CHECK(run["target"] == "phone");
    CHECK(run["series"][0]["samples"] == 500);
    CHECK(latlabSays({"check", "--json", "--via", "sh"}).json().contains("checks"));
    CHECK(latlabSays({"run", "--test", "external", "--peer", "via sh", "--loops", "5"}).status ==
          0);
}

TEST_CASE("a command that gives no shell is refused with its own words") {
    const Scratch scratch;
    const auto [via, words] = GENERATE(table<std::string, std::string>(
        {{"echo error: no devices found >&2; exit 1",
          "status 1 instead of giving a shell: error: no devices found"},
         {"no-such-program", "not found"},
         {"cat", "gave no answer for 1 s"},
         {"yes", "prints without end"},
         {"script -qc sh /dev/null", "gives a terminal"}}));
    const Outcome outcome = latlabSays(
        {"run", "--json", "--via", via, "--timeout", contains(words, "1 s") ? "1s" : "20s"});
    CHECK(outcome.status == 3);
    CHECK_THAT(outcome.json()["error"]["message"].get<std::string>(), has(words));
}

TEST_CASE("a command that dies of a signal without a name is reported by its number") {
    const Scratch scratch;
    const Outcome outcome = latlabSays({"run", "--loops", "5", "--via", "kill -40 $$"});
    CHECK(outcome.status == 3);
    CHECK_THAT(outcome.errors, has("killed by signal 40"));
}

TEST_CASE("the agent measures alone and its file is imported with facts and findings") {
    const Scratch scratch;
    const std::string file = scratch.path("run.txt");
    const Outcome alone =
        execute({built("latlab-agent"), "run", "-o", file, "--loops", "1200", "--cpus", "0",
                 "--load", "cpu:percent=5", "--deadline", "1ns", "--name", "1 µs <b>"});
    CHECK(alone.status == 1);
    CHECK_THAT(alone.errors, has("1200 samples"));
    CHECK(scratch.runEnds());
    const Json run = latlabSays({"import", file, "--json"}).json().at(0);
    const Json live = latlabSays({"run", "--json", "--loops", "5", "--cpus", "0"}).json();
    CHECK(run["name"] == "1 µs <b>");
    CHECK(run["state"] == "finished");
    CHECK(run["verdict"] == "missed");
    CHECK(run["total"]["samples"] == 1200);
    CHECK(run["origin"] == live["origin"]);
    CHECK(run["facts"]["kernel_release"] == live["facts"]["kernel_release"]);
    CHECK(run["checks"].size() == live["checks"].size());
    CHECK(run["events"][0]["kind"] == "load-on");
    CHECK(run["started_at"] <= live["started_at"]);
    CHECK(latlabSays({"check", "--run", "1", "--json"}).json().contains("checks"));
    CHECK_THAT(latlabSays({"import", file}).errors, has("already here"));
}

TEST_CASE("the agent alone keeps its run on Ctrl-C and when its folder has gone") {
    const Scratch scratch;
    const bool folderGoes = GENERATE(false, true);
    std::filesystem::create_directory(scratch.path("out"));
    Process alone({built("latlab-agent"), "run", "-o", scratch.path("out/run.txt")});
    REQUIRE(waitUntil([&] { return !scratch.processes("latlab-worker").empty(); }));
    if (folderGoes) {
        std::filesystem::remove(scratch.path("out"));
    }
    alone.signal(SIGINT);
    const Outcome outcome = alone.finish();
    CHECK(outcome.status == (folderGoes ? 4 : 130));
    const std::string file =
        folderGoes ? scratch.write("printed", outcome.output) : scratch.path("out/run.txt");
    CHECK(latlabSays({"import", file, "--json"}).json().at(0)["state"] == "stopped");
}

TEST_CASE("the loads of an agent alone end when it is killed") {
    const Scratch scratch;
    const Process alone({built("latlab-agent"), "run", "-o", "-", "--load", "cpu:percent=5"});
    REQUIRE(waitUntil([&] { return !scratch.processes("latlab-load").empty(); }));
    alone.signal(SIGKILL);
    CHECK(scratch.runEnds());
}

TEST_CASE("the agent alone refuses what it cannot do before it measures") {
    const Scratch scratch;
    const auto [words, complaint] =
        GENERATE(table<Words, std::string>({{Words(), "needs an output file"},
                                            {{"-o", "/dev/null"}, "not a plain file"},
                                            {{"-o", "/no/such/folder"}, "Cannot write"},
                                            {{"-o", "-", "--test", "stream"}, "second machine"},
                                            {{"-o", "-", "--load", "network"}, "second machine"},
                                            {{"-o", "-", "--cpus", "999"}, "999"},
                                            {{"-o", "-", "--loops", "0"}, "cannot be zero"},
                                            {{"-o", "-", "--detach"}, "no option"}}));
    const Outcome outcome = execute(Words{built("latlab-agent"), "run"} + words);
    CHECK(outcome.status == 2);
    CHECK_THAT(outcome.errors, has(complaint));
    CHECK(outcome.output.empty());
}
