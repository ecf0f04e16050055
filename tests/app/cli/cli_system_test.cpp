// The command line's contract.
#include "agent/common/util/text.h"
#include "agent/system/cpus.h"
#include "tests/support/catch.h"
#include "tests/support/ssh_server.h"

#include <csignal>
#include <filesystem>

using namespace latlab;
using namespace latlab::test;

TEST_CASE("run and show and runs print the same run with every promised key") {
    const Scratch scratch;
    CHECK(latlabSays({"runs", "--json"}).json() == Json::array());
    CHECK_FALSE(std::filesystem::exists(scratch.path("data")));
    const Outcome outcome = latlabSays({"run", "--json", "--loops", "150", "--interval", "500µs",
                                        "--deadline", "1h", "--name", "first <b>"});
    REQUIRE(outcome.status == 0);
    const Json run = outcome.json();
    const Json expected = {{"id", 1},
                           {"name", "first <b>"},
                           {"test", "timer"},
                           {"target", "local"},
                           {"state", "finished"},
                           {"verdict", "met"},
                           {"deadline_ns", 3'600'000'000'000},
                           {"spikes", Json::array()}};
    for (const auto& item : expected.items()) {
        CHECK(run.at(item.key()) == item.value());
    }
    CHECK((run["uuid"].is_string() && run["started_at"].is_string() && run["warnings"].is_array() &&
           run["metrics"].is_object()));
    CHECK(run["settings"]["interval_ns"] == 500'000);
    REQUIRE(run["series"].size() == agent::usableCpus().size());
    for (const char* key : {"samples", "missed_periods", "min_ns", "mean_ns", "stddev_ns", "p50_ns",
                            "p99_ns", "max_ns"}) {
        CHECK((run["total"].at(key).is_number() && run["series"][0].at(key).is_number()));
    }
    CHECK(run["series"][0]["samples"] == 150);
    CHECK(run["series"][0].at("p999_ns").is_null());

    CHECK(latlabSays({"show", "1", "--json"}).json() == run);
    CHECK(latlabSays({"show", run["uuid"], "--json"}).json() == run);
    CHECK(latlabSays({"runs", "--json"}).json() == Json::array({run}));
    CHECK_THAT(latlabSays({"runs"}).output, has("first <b>") && has("1 h met"));
    CHECK_THAT(latlabSays({"show", "1"}).output,
               has("Met the 1 h deadline") &&
                   has("cpus " + std::to_string(agent::usableCpus().front()) + ","));
    CHECK(std::filesystem::exists(scratch.path("data/latency-lab/runs.db")));
}

TEST_CASE("a missed deadline exits with 1") {
    const Scratch scratch;
    const Outcome outcome = latlabSays({"run", "--json", "--loops", "5", "--deadline", "1ns"});
    CHECK(outcome.status == 1);
    CHECK(outcome.json()["verdict"] == "missed");
}

TEST_CASE("Ctrl-C stops the run and keeps it") {
    const Scratch scratch;
    Process run({built("latlab"), "run", "--json", "--load", "cpu:percent=5"});
    awaitSamples(10);
    run.signal(SIGINT);
    const Outcome outcome = run.finish();
    CHECK(outcome.status == 130);
    CHECK(outcome.json()["state"] == "stopped");
    CHECK(latlabSays({"show", "1", "--json"}).json() == outcome.json());
    CHECK(scratch.runEnds());
}

TEST_CASE("wrong input exits with 2 and names its cause and stores nothing") {
    const Scratch scratch;
    const auto [line, cause] = GENERATE(table<const char*, const char*>(
        {{"run --cpus 999", "CPU 999 does not exist"},
         {"run --load cpu:cpus=999", "CPU 999 does not exist"},
         {"run --priority 200", "from 1 to 99"},
         {"run --interval 0", "interval cannot be"},
         {"run --interval 1us", "from 10 µs"},
         {"run --interval 10us --set threads=1000", "starve"},
         {"run --interval 5", "no unit"},
         {"run --duration 0", "duration"},
         {"run --loops 0", "loops"},
         {"run --duration 1s --loops 5", "both"},
         {"run --policy fast", "fifo, rr, deadline, other"},
         {"run --deadline 0s", "deadline of zero"},
         {"run --set colour=red", "no setting \"colour\""},
         {"run --priority 5 --set priority=6", "twice"},
         {"run --test nothing", "no test"},
         {"run --target a;b", "not an address"},
         {"run --deadline ", "empty"},
         {"run --duration ", "empty"},
         {"run --duration 1s --set distance=1s --set threads=2", "never wake"},
         {"run --frobnicate", "--frobnicate"},
         {"show 12", "no run \"12\""},
         {"show", "RUN"}}));
    CAPTURE(line);
    const Outcome outcome = latlabSays(split(line, ' ') + Words{"--json"});
    CHECK(outcome.status == 2);
    CHECK_THAT(outcome.json()["error"]["message"].get<std::string>(), has(cause));
    CHECK_FALSE(outcome.json()["error"]["fix"].get<std::string>().empty());
    CHECK(latlabSays({"runs", "--json"}).json().empty());
}

TEST_CASE("help and version need no display and the window says that it does") {
    const Scratch scratch;
    const Words headless{
        "env", "-u", "DISPLAY", "-u", "WAYLAND_DISPLAY", "-u", "QT_QPA_PLATFORM", built("latlab")};
    CHECK(execute(headless + Words{"--version"}).output == "latlab " LATLAB_VERSION "\n");
    CHECK_THAT(execute(headless + Words{"--help"}).output, has("runs") && has("Exit status"));
    CHECK_THAT(execute(headless + Words{"run", "--help"}).output,
               has("posix-timer") && has("groups=N"));
    CHECK_THAT(execute(headless).errors, has("no display"));
}

TEST_CASE("on a terminal it asks its questions and shows live figures") {
    const Scratch scratch;
    const SshServer server(scratch, "PasswordAuthentication yes");
    Process terminal({"env", "TERM=xterm", "SHELL=/bin/sh", "script", "-qec",
                      "exec " + built("latlab") + " run --duration 1h --target " + server.address(),
                      "/dev/null"});
    REQUIRE(terminal.prints(server.fingerprint()));
    terminal.write("yes\n");
    REQUIRE(terminal.prints("Password for"));
    terminal.write(std::string(SshServer::password) + '\n');
    REQUIRE(terminal.prints(" left (Ctrl-C"));
    REQUIRE(terminal.prints(" µs"));
    terminal.write("\x03");
    const Outcome outcome = terminal.finish();
    CHECK(outcome.status == 130);
    CHECK_THAT(outcome.output, has("stopped") && !has(SshServer::password));
    CHECK_THAT(readFile(scratch.path("data/latency-lab/runs.db")), !has(SshServer::password));
}
