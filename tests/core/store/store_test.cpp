#include "agent/common/util/line_buffer.h"
#include "agent/common/wire/wire.h"
#include "agent/run/update_log.h"
#include "core/store/slice_rows.h"
#include "core/store/sqlite_file.h"
#include "tests/support/catch.h"
#include "tests/support/files.h"
#include "tests/support/process.h"
#include "tests/support/samples.h"
#include "tests/support/scratch.h"
#include "tests/support/stores.h"

using namespace latlab;
using namespace latlab::test;
using namespace std::chrono_literals;

TEST_CASE("a run comes back from the database as it was in memory") {
    const Scratch scratch;
    Random random(7);
    Run run = emptyRun(3);
    run.name = "'); DROP TABLE runs; -- <b>µ</b>";
    run.deadline = 80us;
    run.facts = {{"kernel_release", "6.1"}};
    run.plan.loads = {parseLoad("cpu:percent=3")};
    run.warnings = {{"not-realtime", "because"}};
    // Long enough for the slices to widen twice.
    auto updates = randomUpdates(random, 400, 3, 3'300'000'000);
    updates[9].slices[1].add(-300'000'000'000, 5);
    updates.back().ending = Ending{};
    updates.back().metrics = {{"page_faults", 2}};

    Stores store(scratch.path("runs.db"));
    const std::int64_t id = store.createRun(run);
    for (std::size_t at = 0; at < updates.size(); at += 8) {
        store.append(id, std::span(updates).subspan(at, 8));
    }
    for (const Update& update : updates) {
        run.apply(update);
    }
    const Run back = Stores(scratch.path("runs.db")).loadRun(id);
    CHECK(back.series == run.series);
    CHECK(back.events == run.events);
    CHECK(back.plan.settings == run.plan.settings);
    CHECK(back.plan.loads == run.plan.loads);
    CHECK(std::tie(back.name, back.deadline, back.facts, back.warnings, back.metrics, back.state) ==
          std::tie(run.name, run.deadline, run.facts, run.warnings, run.metrics, run.state));
    CHECK(store.listRuns().at(0).maxNs == run.total().moments.maxNs);

    SQLite::Database database = openDatabase(scratch.path("runs.db"));
    Tally fromSlices;
    fromSlices.merge(SliceRows(database, id, 1).total({0, INT64_MAX}));
    CHECK(fromSlices.histogram == run.series[1].tally.histogram);
}

TEST_CASE("cutting and resuming the update stream anywhere stores identical totals") {
    const Scratch scratch;
    Random random(GENERATE(range(0, 8)));
    const auto updates = randomUpdates(random, 150, 2);
    Stores store(scratch.path("runs.db"));
    const std::int64_t whole = store.createRun(emptyRun(2));
    store.append(whole, updates);

    const std::int64_t cut = store.createRun(emptyRun(2));
    agent::UpdateLog log(false, {4, 4000, 2}); // small, so that waiting updates merge
    std::size_t produced = 0;
    while (produced < updates.size() || !log.allStored()) {
        for (auto more = random() % 20; more > 0 && produced < updates.size(); --more) {
            log.append(updates[produced++]);
        }
        std::string stream;
        while (const std::string* line = log.next()) {
            stream += *line + '\n';
        }
        LineBuffer lines(maxMessageBytes);
        lines.append(stream.substr(0, random() % (stream.size() * 3 / 2 + 1)));
        std::vector<Update> arrived;
        while (const auto line = lines.take()) {
            arrived.push_back(std::get<Update>(decodeMessage(*line)));
        }
        const std::int64_t stored = store.append(cut, arrived);
        if (random() % 2 == 0) { // otherwise the acknowledgement is lost
            log.acknowledge(stored);
        }
        REQUIRE(log.resume(stored));
    }
    const Run expected = store.loadRun(whole);
    const Run found = store.loadRun(cut);
    CHECK(found.cursor == 150);
    CHECK(found.events == expected.events);
    CHECK(found.series[0].tally == expected.series[0].tally);
    CHECK(found.series[1].tally == expected.series[1].tally);
}

TEST_CASE("a gap in the updates is refused and nothing of its batch is stored") {
    const Scratch scratch;
    Random random(8);
    auto updates = randomUpdates(random, 3, 1);
    updates.erase(updates.begin() + 1);
    Stores store(scratch.path("runs.db"));
    const std::int64_t id = store.createRun(emptyRun(1));
    CHECK(failureOf([&] { store.append(id, updates); }).id == "protocol-error");
    CHECK(store.loadRun(id).cursor == 0);
}

TEST_CASE("a run reads as running while its writer lives and as interrupted after") {
    const Scratch scratch;
    auto writer = std::make_unique<Stores>(scratch.path("runs.db"));
    Stores reader(scratch.path("runs.db"));
    const std::int64_t id = writer->createRun(emptyRun(1));
    CHECK(reader.loadRun(id).state == RunState::Running);
    CHECK(writer->listRuns().at(0).state == RunState::Running);
    CHECK(failureOf([&] { reader.deleteRuns({id}); }).id == "run-in-progress");
    writer.reset();
    CHECK(reader.loadRun(id).state == RunState::Interrupted);
    CHECK(reader.listRuns().at(0).state == RunState::Interrupted);
}

TEST_CASE("the id of a deleted run is never used again") {
    const Scratch scratch;
    Stores store(scratch.path("runs.db"));
    const std::int64_t id = store.createRun(emptyRun(1));
    store.closeRun(id, RunState::Stopped, {});
    store.deleteRuns({id});
    store.purgeRuns({id});
    CHECK(store.createRun(emptyRun(1)) > id);
    CHECK(failureOf([&] { store.findRun(std::to_string(id)); }).id == "no-such-run");
    CHECK(
        openDatabase(scratch.path("runs.db")).execAndGet("SELECT count(*) FROM series").getInt() ==
        1);
}

TEST_CASE("a deleted run is hidden, and can be brought back until it is purged") {
    const Scratch scratch;
    Stores store(scratch.path("runs.db"));
    for (int i = 0; i < 3; ++i) {
        store.closeRun(store.createRun(emptyRun(1)), RunState::Stopped, {});
    }
    store.deleteRuns({1, 2, 3});
    CHECK((store.listRuns().empty() && !store.lastRunOn("local")));
    CHECK(failureOf([&] { store.findRun("1"); }).id == "no-such-run");
    openDatabase(scratch.path("runs.db"))
        .exec("UPDATE runs SET deleted_at = deleted_at - 90000 WHERE id = 2");
    store.restoreRuns({1});
    store.purgeRuns({1});
    CHECK(failureOf([&] { store.restoreRuns({2, 3}); }).id == "no-such-run");
    CHECK(store.listRuns().size() == 2);
}

TEST_CASE("purging runs gives their space back, also in a file of release 0.1") {
    const Scratch scratch;
    const std::string path = scratch.path("runs.db");
    if (GENERATE(false, true)) {
        scratch.write("runs.db",
                      execute({"gzip", "-dc", dataPath("release-0.1/runs.db.gz")}).output);
    }
    Stores store(path);
    const auto bytes = [&] { return readFile(path).size() + readFile(path + "-wal").size(); };
    const std::size_t emptyBytes = bytes();
    Random random(3);
    const auto updates = randomUpdates(random, 1000, 4);
    std::vector<std::int64_t> ids;
    for (int i = 0; i < 9; ++i) {
        ids.push_back(store.createRun(emptyRun(4)));
        store.append(ids.back(), updates);
        store.closeRun(ids.back(), RunState::Stopped, {});
    }
    const std::size_t grownBytes = bytes() - emptyBytes;
    const Run kept = store.loadRun(ids.back());
    ids.pop_back();
    store.deleteRuns(ids);
    store.purgeRuns(ids);
    CHECK(bytes() < emptyBytes + grownBytes / 6);
    CHECK(store.loadRun(kept.id).series == kept.series);
}

TEST_CASE("the list of runs has each run's verdict, also after a late warning") {
    const Scratch scratch;
    Stores store(scratch.path("runs.db"));
    Random random(5);
    Run run = emptyRun(1);
    run.deadline = 1s;
    const std::int64_t id = store.createRun(run);
    auto updates = randomUpdates(random, 20, 1);
    updates.back().ending = Ending{RunState::Stopped};
    store.append(id, std::span(updates).first(19));
    CHECK(store.listRuns().at(0).verdict == Verdict::None);
    CHECK(store.listRuns().at(0).isMetSoFar);
    store.append(id, updates);
    CHECK(store.listRuns().at(0).verdict == Verdict::Met);
    store.saveChecks(id, {}, {}, {{"tuning-changed", "It changed."}});
    CHECK(store.listRuns().at(0).verdict == Verdict::None);
}

TEST_CASE("the list names the warning about a virtual machine last") {
    const Scratch scratch;
    Stores store(scratch.path("runs.db"));
    Run run = emptyRun(1);
    run.warnings = {{"virtual-machine", "a"}, {"load-died", "b"}};
    store.createRun(run);
    CHECK(store.listRuns().at(0).warningIds == "load-died, virtual-machine");
}

TEST_CASE("targets are saved and renamed without overwriting one another") {
    const Scratch scratch;
    Stores store(scratch.path("runs.db"));
    const Target first{"a",     "root@a:22",      "key", "hosts", "config",
                       "agent", RootAccess::Sudo, true,  1min};
    store.saveTarget(first);
    store.saveTarget({"b", "b"});
    CHECK(failureOf([&] { store.saveTarget({"a", "b"}, "b"); }).id == "target-exists");
    store.saveTarget({"c", "b"}, "b");
    CHECK(store.targets() == std::vector<Target>{first, {"c", "b"}});
}

TEST_CASE("a database cannot make this computer run a program or call a host") {
    const Scratch scratch;
    Stores store(scratch.path("runs.db"));
    store.saveTarget({.address = "elsewhere", .agentFile = "/bin/reboot", .timeout = 1min});
    CHECK(store.targets() == std::vector<Target>{{.timeout = 1min}});
}

TEST_CASE("a migration keeps the data and one that fails changes nothing") {
    const Scratch scratch;
    const std::string path = scratch.path("runs.db");
    const std::int64_t id = Stores(path).createRun(emptyRun(1));
    std::vector steps(currentSchema().migrations.begin(), currentSchema().migrations.end());
    const auto later = [&] { return Schema{"", currentSchema().oldestVersion, steps}; };
    steps.push_back("ALTER TABLE runs ADD COLUMN extra DEFAULT 7");
    steps.push_back("this is not SQL");
    CHECK_THROWS(openDatabase(path, later()));
    CHECK(Stores(path).loadRun(id).series.size() == 1);
    steps.pop_back();
    CHECK(openDatabase(path, later()).execAndGet("SELECT extra FROM runs").getInt() == 7);
    CHECK(failureOf([&] { const Stores older(path); }).id == "database-newer");
}
