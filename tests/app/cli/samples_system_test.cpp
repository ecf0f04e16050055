// Raw samples from real agents, and the commands that label and delete runs.
#include "agent/common/util/text.h"
#include "tests/support/catch.h"
#include "tests/support/farm.h"
#include "tests/support/paper_runs.h"
#include <csignal>

using namespace latlab;
using namespace latlab::test;

namespace {

struct RowTotals {
    std::int64_t count = 0;
    std::int64_t minNs = INT64_MAX;
    std::int64_t maxNs = INT64_MIN;
    std::int64_t sumNs = 0;
};

std::map<std::string, RowTotals> exportedRows(const std::string& run) {
    const Outcome outcome = latlabSays({"export", run, "--format", "samples", "-o", "-"});
    REQUIRE(outcome.output.starts_with("time_ns,series,cpu,latency_ns\n"));
    std::map<std::string, RowTotals> totals;
    for (const std::string& line :
         split(outcome.output.substr(outcome.output.find('\n') + 1), '\n')) {
        if (const auto cells = split(line, ','); cells.size() == 4) {
            RowTotals& own = totals[cells[1].substr(1, cells[1].size() - 2)];
            const std::int64_t ns = std::stoll(cells[3]);
            own = {own.count + 1, std::min(own.minNs, ns), std::max(own.maxNs, ns), own.sumNs + ns};
        }
    }
    return totals;
}

void checkAgainstRows(const std::string& id) {
    const Json run = latlabSays({"show", id, "--json"}).json();
    auto rows = exportedRows(id);
    CHECK(run["raw_samples"]["missing"] == 0);
    CHECK(run["total"]["samples"] > 100);
    for (const Json& series : run["series"]) {
        const RowTotals own = rows[series["name"]];
        REQUIRE(series["samples"] == own.count);
        CHECK(series["min_ns"] == own.minNs);
        CHECK(series["max_ns"] == own.maxNs);
        CHECK(
            series["mean_ns"].get<double>() ==
            Approx(static_cast<double>(own.sumNs) / static_cast<double>(own.count)).epsilon(1e-9));
    }
}

} // namespace

TEST_CASE("raw samples give the run's count, minimum, maximum and mean, and import again") {
    const Scratch scratch;
    const Words test = GENERATE(Words{"--set", "work=20us"}, Words{"--test", "jitter"},
                                Words{"--test", "thread-switch"});
    const Outcome outcome =
        latlabSays(Words{"run", "--json", "--duration", "1s", "--set", "keep_samples=all"} + test);
    CHECK_THAT(outcome.errors, has("The raw samples will take about "));
    checkAgainstRows("1");
    latlabSays({"export", "1", "--format", "samples", "-o", scratch.path("s.csv")});
    const Json again = latlabSays({"import", scratch.path("s.csv"), "--json"}).json().at(0);
    for (const char* key : {"samples", "min_ns", "max_ns", "p99_ns"}) {
        CHECK(again["total"][key] == outcome.json()["total"][key]);
    }
}

TEST_CASE("raw samples are whole across a cut link, and match a run that the cut ends") {
    const Scratch scratch;
    RemoteBoard board(scratch);
    const Words run{"run", "--target", "board", "--set", "keep_samples=all"};
    REQUIRE(latlabSays(run + Words{"--detach", "--duration", "6s"}).status == 0);
    Process follower({built("latlab"), "attach", "1"});
    for (const int samples : {1500, 4000}) {
        awaitSamples(samples);
        board.proxy.cut(700);
    }
    CHECK(follower.finish().status == 0);
    checkAgainstRows("1");

    REQUIRE(scratch.runEnds());
    Process attached(Words{built("latlab")} + run);
    REQUIRE(attached.prints("Measuring run 2"));
    awaitSamples(1000);
    board.proxy.cut(700);
    CHECK(attached.finish().status == 4);
    checkAgainstRows("2");
}

TEST_CASE("an agent alone keeps raw samples in its file") {
    const Scratch scratch;
    REQUIRE(execute({built("latlab-agent"), "run", "-o", scratch.path("run"), "--duration", "1s",
                     "--set", "keep_samples=all"})
                .status == 0);
    REQUIRE(latlabSays({"import", scratch.path("run")}).status == 0);
    checkAgainstRows("1");
}

TEST_CASE("a threshold keeps only the samples above it, and a stall at the end is among them") {
    const Scratch scratch;
    Process lab(
        {built("latlab"), "run", "--json", "--set", "threads=1", "--set", "keep_samples=300ms"});
    awaitSamples(100);
    holdWorker(scratch.processes("latlab-worker").at(0), std::chrono::milliseconds(400));
    kill(scratch.processes("latlab-worker").at(0), SIGSTOP);
    idleFor(std::chrono::milliseconds(500));
    lab.signal(SIGINT);
    const Json run = lab.finish().json();
    const RowTotals rows = exportedRows("1").begin()->second;
    CHECK(rows.minNs > 300'000'000);
    CHECK(run["total"]["max_ns"] == rows.maxNs);
    CHECK(run["raw_samples"] == Json{{"kept", rows.count}, {"missing", 0}});
}

TEST_CASE("raw samples that are wrong, too many or absent are refused") {
    const Scratch scratch;
    storePaperRuns();
    const auto [words, cause] = GENERATE(table<Words, const char*>(
        {{{"run", "--set", "keep_samples=50"}, "such as 50us"},
         {{"run", "--set", "keep_samples=all", "--interval", "10us", "--set", "threads=1000",
           "--duration", "366d"},
          "TB, and there is room for"},
         {{"export", "1", "--format", "samples", "-o", "-"}, "no raw samples"}}));
    const Outcome outcome = latlabSays(words);
    CHECK(outcome.status == 2);
    CHECK_THAT(outcome.errors, has(cause));
    CHECK(latlabSays({"runs", "--json"}).json().size() == 6);
}

TEST_CASE("the command line renames, tags, annotates and deletes runs") {
    const Scratch scratch;
    storePaperRuns();
    CHECK(latlabSays({"rename", "2", "'; DROP TABLE runs"}).status == 0);
    CHECK(latlabSays({"tag", "2", "b, a", "c"}).status == 0);
    CHECK(latlabSays({"tag", "2", "--remove", "b"}).status == 0);
    CHECK(latlabSays({"tag", "2", "--remove", "a", "absent"}).status == 2);
    CHECK(latlabSays({"annotate", "2", "first"}).status == 0);
    CHECK(latlabSays({"rename", "2", std::string(300, 'x')}).status == 2);
    const Json run = latlabSays({"annotate", "2", "second", "--json"}).json();
    CHECK(run == latlabSays({"show", "2", "--json"}).json());
    CHECK(run["name"] == "'; DROP TABLE runs");
    CHECK(run["tags"] == Json::array({"a", "c"}));
    CHECK(run["notes"] == "first\nsecond");
    CHECK(latlabSays({"annotate", "2", "--clear", "--json"}).json()["notes"] == Json(""));

    CHECK_THAT(latlabSays({"delete", "2"}).errors, has("--yes"));
    CHECK(latlabSays({"delete", "2", "99", "--yes"}).status == 2);
    CHECK(latlabSays({"runs", "--json"}).json().size() == 6);
    CHECK(latlabSays({"delete", "2", "3", "--yes", "--json"}).json()["deleted"] ==
          Json::array({2, 3}));
    CHECK(latlabSays({"runs", "--json"}).json().size() == 4);
}
