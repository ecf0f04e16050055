// Databases that are damaged, protected, full, locked or shared.
#include "agent/common/util/text.h"
#include "tests/support/catch.h"
#include "tests/support/process.h"
#include "tests/support/scratch.h"
#include "tests/support/ssh_server.h"

#include <QScopeGuard>
#include <deque>
#include <filesystem>

using namespace latlab;
using namespace latlab::test;

TEST_CASE("a newer or foreign or damaged database is named and left untouched") {
    const Scratch scratch;
    const std::string db = scratch.path("runs.db");
    REQUIRE(latlabSays({"run", "--loops", "5", "--db", db}).status == 0);
    const auto [harm, id] = GENERATE(table<const char*, const char*>(
        {{"sqlite3 $0 'PRAGMA user_version = 99'", "database-newer"},
         {"rm $0; sqlite3 $0 'CREATE TABLE recipes (name)'", "database-foreign"},
         {"echo 'my notes, which are not a database' >$0", "database-damaged"},
         {"truncate -s 9000 $0", "database-damaged"},
         {"yes | head -c 4096 | dd of=$0 bs=4096 seek=1 conv=notrunc", "database-damaged"}}));
    CAPTURE(harm);
    REQUIRE(execute({"sh", "-c", harm, db}).status == 0);
    const std::string before = readFile(db);
    for (const Words& command : {Words{"runs"}, Words{"run", "--loops", "5"}}) {
        const Outcome outcome = latlabSays(command + Words{"--json", "--db", db});
        CHECK(outcome.status == 2);
        CHECK(outcome.json()["error"]["id"] == id);
    }
    CHECK((readFile(db) == before));
}

TEST_CASE("a read-only database can be read and refuses a new run") {
    const Scratch scratch;
    const std::string db = scratch.path("100% read? only#.db");
    REQUIRE(latlabSays({"run", "--loops", "5", "--db", db}).status == 0);
    std::filesystem::permissions(db, std::filesystem::perms::owner_read);
    const std::string before = readFile(db);
    CHECK(latlabSays({"runs", "--json", "--db", db}).json().at(0)["state"] == "finished");
    const Outcome outcome = latlabSays({"run", "--json", "--db", db});
    CHECK(outcome.status == 4);
    CHECK(outcome.json()["error"]["id"] == "database-read-only");
    CHECK((readFile(db) == before));
}

TEST_CASE("a full disk stops the run and keeps what was stored") {
    const Words ownMounts{"unshare", "--map-root-user", "--mount"};
    SKIP_UNLESS(execute(ownMounts + Words{"true"}).status == 0, "it needs a user namespace")
    const Scratch scratch;
    const auto script = scratch.script("fill", R"(
        mkdir ~/disk && mount -t tmpfs -o size=2m tmpfs ~/disk || exit 99
        "$1" run --json --db ~/disk/runs.db --load cpu:percent=5 >~/printed.json &
        until "$1" runs --json --db ~/disk/runs.db | grep -q '"samples": [1-9]'; do sleep 0.1; done
        cat /dev/zero >~/disk/filler
        wait $!; status=$?
        rm ~/disk/filler; "$1" show 1 --json --db ~/disk/runs.db; exit $status)");
    const Outcome outcome = execute(ownMounts + Words{script, built("latlab")});
    CHECK(outcome.status == 4);
    CHECK(Json::parse(readFile(scratch.path("printed.json")))["error"]["id"] == "disk-full");
    CHECK(outcome.json()["total"]["samples"] > 0);
    CHECK((outcome.json()["state"] == "interrupted" || outcome.json()["state"] == "failed"));
    CHECK(scratch.runEnds());
}

TEST_CASE("programs that meet at a new database all store their runs") {
    const Scratch scratch;
    std::deque<Process> runs;
    for (const char* name : {"a", "b", "c", "d"}) {
        runs.emplace_back(Words{"env", "LATLAB_STATE_DIR=" + scratch.path(name), built("latlab"),
                                "run", "--loops", "700", "--set", "threads=1"});
    }
    for (Process& run : runs) {
        const Outcome outcome = run.finish();
        CAPTURE(outcome.errors);
        CHECK(outcome.status == 0);
    }
    const Json stored = latlabSays({"runs", "--json"}).json();
    CHECK(std::ranges::count_if(
              stored, [](const Json& run) { return run["total"]["samples"] == 700; }) == 4);
}

TEST_CASE("a database that is locked for longer than one try loses no sample") {
    const Scratch scratch;
    Process run({built("latlab"), "run", "--duration", "8s", "--set", "threads=1"});
    awaitSamples(1);
    REQUIRE(execute({"sqlite3", scratch.path("data/latency-lab/runs.db"), ".timeout 60000",
                     "BEGIN IMMEDIATE", ".shell sleep 11.5"})
                .status == 0);
    CHECK(run.finish().status == 0);
    const Json total = latlabSays({"show", "1", "--json"}).json()["total"];
    CHECK(total["samples"].get<int>() + total["missed_periods"].get<int>() == 8000);
}

TEST_CASE("a database on a network file system has no write-ahead log, even if it came with one") {
    const Scratch scratch;
    SKIP_UNLESS(access("/dev/fuse", R_OK | W_OK) == 0, "there is no FUSE to mount sshfs with")
    SshServer server(scratch, "Subsystem sftp internal-sftp");
    const std::string key = server.authorizedKey("key");
    const std::string exported = scratch.path("exported");
    const std::string home = scratch.path("home");
    std::filesystem::create_directories(home);
    REQUIRE(latlabSays({"run", "--loops", "5", "--db", exported + "/old.db"}).status == 0);
    REQUIRE(execute({"chmod", "-R", "a+rwX", exported}).status == 0);
    const auto modeOf = [&](const std::string& name) { // by the file's header
        return readFile(exported + '/' + name).at(18) == 2 ? "log" : "journal";
    };
    CHECK(modeOf("old.db") == std::string("log"));
    const std::string address = server.address();
    Process mount({"sshfs", "-f", "-F", "none", "-p", std::to_string(server.port()), "-o",
                   "IdentityFile=" + key + ",NoHostAuthenticationForLocalhost=yes,BatchMode=yes",
                   address.substr(0, address.rfind(':')) + ':' + exported, home});
    const auto unmount = qScopeGuard([&] { execute({"fusermount3", "-uz", home}); });
    REQUIRE(
        waitUntil([&] { return !mount.isRunning() || std::filesystem::exists(home + "/old.db"); }));
    REQUIRE(mount.isRunning());
    for (const std::string name : {"old.db", "new.db"}) {
        CAPTURE(name);
        Process lab({built("latlab"), "run", "--duration", "2s", "--db", home + '/' + name});
        REQUIRE(lab.prints("Measuring run"));
        CHECK_FALSE(std::filesystem::exists(exported + '/' + name + "-shm"));
        CHECK(latlabSays({"runs", "--json", "--db", home + '/' + name}).json().size() ==
              (name == "old.db" ? 2 : 1));
        CHECK(lab.finish().status == 0);
        CHECK(modeOf(name) == std::string("journal"));
    }
}

TEST_CASE("a run that has ended is on its disk, under its name") {
    const Scratch scratch;
    // A detached run's record is written in the same way, by a process that outlives any tracer.
    REQUIRE(execute({"strace", "-y", "-e", "trace=fsync,/^rename", "-o", scratch.path("calls"),
                     built("latlab-agent"), "run", "--loops", "5", "-o", scratch.path("run.txt")})
                .status == 0);
    std::vector<std::string> calls = split(readFile(scratch.path("calls")), '\n');
    std::erase_if(calls, [](const std::string& call) { return !call.ends_with("= 0"); });
    REQUIRE(calls.size() >= 3);
    CHECK_THAT(calls.end()[-3], has("fsync(") && has("/run.txt.new>"));
    CHECK_THAT(calls.end()[-2], has("rename") && has("\"run.txt\""));
    CHECK_THAT(calls.end()[-1], has("fsync(") && has('<' + scratch.path("") + '>'));
}
