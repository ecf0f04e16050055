// What release 0.1 stored opens whole, and keeps "met" unless its own record shows a cause.
#include "agent/common/util/text.h"
#include "core/learn/lesson.h"
#include "core/practice/board_cache.h"
#include "tests/support/catch.h"
#include "tests/support/files.h"
#include "tests/support/process.h"
#include "tests/support/scratch.h"

#include <filesystem>
#include <set>

using namespace latlab;
using namespace latlab::test;

namespace {

std::string releasedFile(const std::string& name) {
    return execute({"gzip", "-dcf", dataPath("release-0.1/" + name)}).output;
}

/// Each value that the release printed is still there. Only words and judgements may change.
void checkKept(const Json& now, const Json& released, const std::set<std::string>& changing = {}) {
    for (const auto& [key, value] : released.items()) {
        if (key != "verdict" && key != "evidence" && !changing.contains(key)) {
            CAPTURE(released.value("name", ""), key);
            for (const Json& step : Json::diff(value, now.at(key))) { // objects may gain keys
                CAPTURE(step);
                const auto path = step["path"].get<std::string>();
                // Why a check matters is not read from the run: it is today's text.
                const bool reworded =
                    key == "checks" && step["op"] == "replace" && path.ends_with("/why");
                CHECK((reworded || (step["op"] == "add" && !path.ends_with('-'))));
            }
        }
    }
}

std::string verdictText(const Json& run) {
    std::string text = run["verdict"].is_null() ? "none" : run["verdict"].get<std::string>();
    for (const Json& reason : run["verdict_reasons"]) {
        text += ' ' + reason["id"].get<std::string>();
    }
    return text;
}

const std::map<std::string, std::string> releasedVerdicts{
    {"clean", "met"},
    {"late", "missed"},
    {"held-up", "none periods-missed"}, // for 59 periods of 1 ms, against 30 ms
    {"held-up-briefly", "met"},         // the same, against 400 ms
    {"held-up-a-period", "missed"},     // one of 10 ms, against 5 ms
    {"long-work", "missed"},
    {"short-work", "met"},
    {"dead-load", "none load-died"},
    {"no-gap", "met"},
    {"no-task", "none task-not-found"},
    {"no-deadline", "none"},
    {"stopped", "none stopped-early"},
    {"open-ended", "met"},
    {"imported", "met"}};

} // namespace

TEST_CASE("a database of release 0.1 opens whole, whether it can be written or not") {
    const Scratch scratch;
    const std::string db = scratch.write("runs.db", releasedFile("runs.db.gz"));
    if (GENERATE(false, true)) {
        std::filesystem::permissions(db, std::filesystem::perms::owner_read);
    }
    const Json released = Json::parse(releasedFile("runs.json.gz"));
    const Json runs = latlabSays({"runs", "--json", "--db", db}).json();
    const std::vector<std::string> lines = split(latlabSays({"runs", "--db", db}).output, '\n');
    REQUIRE(runs.size() == 19);
    std::size_t judged = 0;
    for (std::size_t i = 0; i < runs.size(); ++i) {
        checkKept(runs[i], released.at(i));
        if (const auto wanted = releasedVerdicts.find(runs[i]["name"]);
            wanted != releasedVerdicts.end()) {
            CAPTURE(wanted->first);
            CHECK(verdictText(runs[i]) == wanted->second);
            CHECK_THAT(lines.at(i + 1),
                       has(wanted->second == "none"             ? "–"
                           : wanted->second.starts_with("none") ? " no verdict "
                                                                : ' ' + wanted->second + ' '));
            ++judged;
        }
    }
    CHECK(judged == releasedVerdicts.size());
    const Json experiment = latlabSays({"experiment", "--show", "1", "--json", "--db", db}).json();
    checkKept(experiment, Json::parse(releasedFile("experiment.json")), {"summary"});
    CHECK(experiment.at("summary") ==
          "There are too few rounds to conclude anything: 2 of the 3 that are needed.");
}

TEST_CASE("a new database has the tables of a migrated one, and an older one is refused") {
    const Scratch scratch;
    const auto tablesOf = [](const std::string& db) {
        REQUIRE(latlabSays({"import", dataPath("cyclictest.json"), "--db", db}).status == 0);
        return execute({"sqlite3", db,
                        "SELECT m.name, c.* FROM sqlite_master m, pragma_table_info(m.name) c "
                        "UNION ALL SELECT m.name, c.*, 0, 0, 0 FROM sqlite_master m, "
                        "pragma_index_info(m.name) c ORDER BY 1, 2"})
            .output;
    };
    const std::string migrated = scratch.write("old.db", releasedFile("runs.db.gz"));
    const std::string tables = tablesOf(scratch.path("new.db"));
    CHECK_THAT(tables, has("verdict_quantity") && has("unjudged_runs"));
    CHECK(tables == tablesOf(migrated));

    REQUIRE(execute({"sqlite3", migrated, "PRAGMA user_version = 6"}).status == 0);
    const std::string before = readFile(migrated);
    CHECK(latlabSays({"runs", "--json", "--db", migrated}).json()["error"]["id"] ==
          "database-older");
    CHECK(readFile(migrated) == before);
}

TEST_CASE("a .latlab file of release 0.1 opens whole") {
    const Scratch scratch;
    const Json released = Json::parse(releasedFile("runs.json.gz"));
    const Outcome outcome = latlabSays({"import", "--json", dataPath("release-0.1/runs.latlab")});
    CHECK(outcome.status == 1); // by the deadlines that the runs carry
    const Json runs = outcome.json();
    REQUIRE(runs.size() == 4);
    for (const Json& run : runs) {
        checkKept(run,
                  *std::ranges::find_if(
                      released, [&](const Json& one) { return one["uuid"] == run["uuid"]; }),
                  {"id"});
        CHECK(verdictText(run) == releasedVerdicts.at(run["name"]));
    }
}

TEST_CASE("an agent's file of release 0.1 opens whole") {
    const Scratch scratch;
    const Outcome outcome = latlabSays(
        {"import", "--json", scratch.write("agent-run.txt", releasedFile("agent-run.txt.gz"))});
    CHECK(outcome.status == 5);
    const Json run = outcome.json().at(0);
    Json released = Json::parse(releasedFile("agent-run.json.gz")).at(0);
    // A board's date is trusted for a year, and the run then gets a warning and today's date.
    checkKept(run, released, {"started_at", "warnings", "checks"});
    // The file holds the target's raw facts, which today's checklist judges.
    for (const Json& finding : released["checks"]) {
        CAPTURE(finding["id"]);
        CHECK(findingIn(run, finding["id"])["status"] ==
              (finding["id"] == "smt" ? Json("n/a") : finding["status"]));
    }
    CHECK(verdictText(run) == "none periods-missed");
}

TEST_CASE("a detached run's record that release 0.1 left on a target is collected") {
    const Scratch scratch;
    const std::string record = releasedFile("detached.record");
    const std::string uuid = Json::parse(split(record, '\n').at(1))["start"]["uuid"];
    const std::string folder = "latlab-records-" + std::to_string(geteuid());
    scratch.write(folder + '/' + uuid + ".record", record);
    std::filesystem::permissions(scratch.path(folder), std::filesystem::perms::owner_all);
    const Outcome outcome = latlabSays(
        {"attach", uuid, "--target", "local", "--record-in", scratch.path(""), "--json"});
    INFO(outcome.errors);
    CHECK(outcome.status == 0);
    CHECK(outcome.json()["total"]["samples"] == 300);
    CHECK(outcome.json()["verdict"] == "met");
}

TEST_CASE("a boards file of release 0.1 opens whole") {
    const Scratch scratch;
    const BoardCache boards(scratch.path("boards").c_str());
    boards.unpack(dataPath("release-0.1/tiny.latboards"));
    for (const std::string image : {"plain", "rt"}) {
        for (const std::string part : {"packages", "image", "kernel"}) {
            CHECK(readFile(boards.pathOf(image, part).toStdString()) ==
                  join({"the", part, "of", image + '\n'}, " "));
        }
    }
}

TEST_CASE("a lesson of release 0.1 opens whole") {
    const Lesson lesson = readLesson("07-kernels.yaml", releasedFile("07-kernels.yaml"),
                                     [](const std::string& /*picture*/) { return "<svg/>"; });
    CHECK(lesson.steps.size() == 4);
}
