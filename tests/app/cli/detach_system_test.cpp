// latlab run --detach, attach and stop, with the real agent.
#include "agent/common/util/text.h"
#include "core/store/database_thread.h"
#include "tests/support/catch.h"
#include "tests/support/farm.h"
#include "tests/support/stores.h"

#include <csignal>
#include <filesystem>

using namespace latlab;
using namespace latlab::test;
using namespace std::chrono_literals;

namespace {

Json detach(const Words& more = {}) {
    const Outcome outcome =
        latlabSays(Words{"run", "--detach", "--json", "--set", "threads=1"} + more);
    CAPTURE(outcome.errors);
    REQUIRE(outcome.status == 0);
    return outcome.json();
}

/// The records and sockets of runs anywhere in the scratch folder.
Words leftovers(const Scratch& scratch) {
    Words names;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(scratch.path(""))) {
        const std::string name = entry.path().filename();
        if (contains(name, ".record") || name.ends_with(".socket") || contains(name, "records-")) {
            names.push_back(entry.path());
        }
    }
    return names;
}

bool recordGrows(const Scratch& scratch, const Json& run) {
    const std::string path = scratch.path("state/" + run["uuid"].get<std::string>() + ".record");
    return waitUntil([&] { return std::ranges::count(readFile(path), '\n') > 5; });
}

} // namespace

TEST_CASE("a detached run is collected whole while it goes on or after it has ended") {
    const Scratch scratch;
    const Words place = GENERATE(false, true) ? Words{"--record-in", scratch.path("")} : Words{};
    const Json started =
        detach(Words{"--loops", "1500", "--deadline", "1ns", "--load", "cpu:percent=10"} + place);
    CHECK(started["state"] == "running");
    CHECK(started["detached"] == true);
    if (GENERATE(false, true)) {
        REQUIRE(scratch.runEnds());
        CHECK(leftovers(scratch).size() == (place.empty() ? 1 : 2));
        CHECK(latlabSays({"show", "1", "--json"}).json()["state"] == "running");
    }
    const Outcome outcome = latlabSays({"attach", "1", "--json"});
    CHECK(outcome.status == 1);
    CHECK(outcome.json()["state"] == "finished");
    CHECK(outcome.json()["total"]["samples"] == 1500);
    CHECK(latlabSays({"show", "1", "--json"}).json() == outcome.json());
    CHECK(latlabSays({"attach", "1", "--json"}).json() == outcome.json());
    CHECK(scratch.runEnds());
    CHECK(leftovers(scratch).empty());
}

TEST_CASE("a detached run gets an end and holds its target until it is stopped") {
    const Scratch scratch;
    const Json run = detach({"--name", "Night", "--load", "cpu:percent=10"});
    CHECK_THAT(warningIn(run, "given-an-end"), has("1 d"));
    REQUIRE(recordGrows(scratch, run));
    CHECK_FALSE(scratch.processes("latlab-load").empty());
    const Outcome second = latlabSays({"run", "--timeout", "2s"});
    CHECK(second.status == 3);
    CHECK_THAT(second.errors, has("timer") && has("Night") && has(run["uuid"].get<std::string>()));

    std::optional<Process> follower;
    if (GENERATE(false, true)) {
        follower.emplace(Words{built("latlab"), "attach", "1", "--json"});
        awaitSamples(1);
    }
    const Outcome stopped = latlabSays({"stop", "1", "--json"});
    CHECK(stopped.status == 0);
    CHECK(stopped.json()["state"] == "stopped");
    CHECK(stopped.json()["total"]["samples"] > 0);
    if (follower) {
        CHECK(follower->finish().json()["total"] == stopped.json()["total"]);
    }
    CHECK(scratch.runEnds());
    CHECK(leftovers(scratch).empty());
}

TEST_CASE("Ctrl-C leaves an attached run going and another desktop can take it over") {
    const Scratch scratch;
    const std::string uuid = detach({"--name", "Shared", "--deadline", "1h"})["uuid"];
    Process first({built("latlab"), "attach", "1"});
    awaitSamples(100);
    first.signal(SIGINT);
    CHECK(first.finish().status == 130);
    Process again({built("latlab"), "attach", uuid});
    const int samples =
        awaitSamples(awaitSamples(1)["total"]["samples"].get<int>() + 1500)["total"]["samples"];

    const Words elsewhere{"--db", scratch.path("other.db"), "--json"};
    CHECK_THAT(latlabSays(Words{"attach", uuid} + elsewhere).errors, has("--target"));
    const Json taken = latlabSays(Words{"stop", uuid, "--target", "local"} + elsewhere).json();
    CHECK(taken["name"] == "Shared");
    CHECK(taken["verdict"] == "met");            // it was asked for no length
    CHECK(taken["total"]["samples"] >= samples); // from its start, not from the other's cursor
    CHECK_THAT(again.finish().errors, has("Another desktop"));
    REQUIRE(scratch.runEnds());
    CHECK(latlabSays({"attach", "1", "--json"}).json()["error"]["id"] == "record-gone");
}

TEST_CASE("a detached run that is killed on its target keeps its samples and says why") {
    const Scratch scratch;
    const auto [victim, signal, id] =
        GENERATE(table<const char*, int, const char*>({{"latlab-run", SIGKILL, "agent-died"},
                                                       {"latlab-run", SIGTERM, "terminated"},
                                                       {"latlab-run", SIGHUP, "terminated"}}));
    REQUIRE(recordGrows(scratch, detach({"--load", "cpu:percent=10"})));
    kill(scratch.processes(victim).at(0), signal);
    REQUIRE(scratch.runEnds());
    const Outcome outcome = latlabSays({"attach", "1", "--json"});
    CHECK(outcome.status == 4);
    CHECK(outcome.json()["error"]["id"] == id);
    CHECK(outcome.json()["total"]["samples"] > 0);
    CHECK(leftovers(scratch).empty());
}

TEST_CASE("what cannot be detached is refused before a run is stored") {
    const Scratch scratch;
    const auto [words, cause] = GENERATE(table<Words, const char*>(
        {{{"--detach", "--load", "network"}, "cannot be detached"},
         {{"--detach", "--record-in", "records"}, "full path"},
         {{"--detach", "--record-in", "/no/such/folder"}, "/no/such/folder"},
         {{"--record-in", "/tmp"}, "--detach"}}));
    const Outcome outcome = latlabSays(Words{"run"} + words);
    CHECK(outcome.status >= 2);
    CHECK_THAT(outcome.errors, has(cause));
    CHECK(latlabSays({"runs", "--json"}).json().empty());
}

TEST_CASE("a run whose board is away waits until it is given up") {
    const Scratch scratch;
    RemoteBoard board(scratch);
    detach({"--target", "board", "--duration", "1min"});
    board.server.stop();
    CHECK(latlabSays({"attach", "1"}).status == 3);
    CHECK(latlabSays({"stop", "1"}).status == 3);
    CHECK(latlabSays({"show", "1", "--json"}).json()["state"] == "running");
    CHECK(latlabSays({"stop", "1", "--give-up", "--json"}).json()["error"]["id"] == "given-up");
}

TEST_CASE("a run that was given up or deleted can still be ended and fetched") {
    const Scratch scratch;
    const Json run = detach();
    REQUIRE(recordGrows(scratch, run));
    Stores store(defaultDatabasePath());
    store.giveUpRun(1);
    if (GENERATE(false, true)) {
        store.deleteRuns({1});
    }
    const Json stopped = latlabSays({"stop", run["uuid"], "--target", "local", "--json"}).json();
    CHECK(stopped["state"] == "stopped");
    CHECK(stopped["total"]["samples"] > 0);
    CHECK(store.listRuns().size() == 1);
}

TEST_CASE("a database that cannot take a run leaves it going on its target") {
    const Scratch scratch;
    const std::string uuid = detach()["uuid"];
    const std::string other = scratch.path("other.db");
    Stores(other).requireWritable();
    execute({"sqlite3", other,
             "CREATE TRIGGER no BEFORE INSERT ON runs BEGIN SELECT raise(ABORT, 'no room'); END"});
    CHECK_THAT(latlabSays({"attach", uuid, "--target", "local", "--db", other}).errors,
               has("no room"));
    CHECK(scratch.processes("latlab-worker").size() == 1);
    CHECK(latlabSays({"stop", "1", "--json"}).json()["state"] == "stopped");
}

TEST_CASE("a run waits for the disk that has its record") {
    const Scratch scratch;
    const std::string disk = scratch.path("disk");
    std::filesystem::create_directory(disk);
    detach({"--loops", "100", "--record-in", disk});
    REQUIRE(scratch.runEnds());
    std::filesystem::rename(disk, disk + "-away");
    std::filesystem::create_directory(disk);
    CHECK_THAT(latlabSays({"attach", "1"}).errors, has("mount it"));
    std::filesystem::rename(disk + "-away", disk); // which fails unless the mount point is empty
    CHECK(latlabSays({"attach", "1", "--json"}).json()["total"]["samples"] == 100);
}

TEST_CASE("a supervisor that is slow to answer does not count as a silent link") {
    const Scratch scratch;
    detach();
    const int supervisor = scratch.processes("latlab-run").at(0);
    kill(supervisor, SIGSTOP);
    Process stop({built("latlab"), "stop", "1", "--timeout", "3s"});
    idleFor(4500ms);
    kill(supervisor, SIGCONT);
    const Outcome outcome = stop.finish();
    CHECK(outcome.status == 0);
    CHECK_THAT(outcome.errors, !has("nothing has come"));
}
