// Data that leaves the lab, and comes back.
#include "agent/common/util/text.h"
#include "core/analysis/verdict.h"
#include "core/export/archive.h"
#include "core/export/data.h"
#include "core/export/export_format.h"
#include "core/export/junit.h"
#include "core/text/run_json.h"
#include "core/util/save_file.h"
#include "tests/support/catch.h"
#include "tests/support/files.h"
#include "tests/support/samples.h"
#include "tests/support/scratch.h"
#include "tests/support/stores.h"

#include <QXmlStreamReader>
#include <filesystem>

using namespace latlab;
using namespace latlab::test;
using namespace std::chrono_literals;

namespace {

const std::vector<std::string> awkwardNames{"<b>x</b>", "=1+1",  "a\"b,c",
                                            "'=x",      "-2;@y", "µ & \"\""};

Run variedRun(Random& random, bool withExtremes) {
    Run run = emptyRun(1 + random() % 4);
    run.id = static_cast<std::int64_t>(random() % 100'000 + 1);
    run.name = awkwardNames[random() % awkwardNames.size()];
    for (const Update& update : randomUpdates(random, random() % 250, run.series.size())) {
        run.apply(update);
    }
    if (withExtremes) {
        for (const std::int64_t ns : {-200'000'000'000L, -5000L, 0L, 300'000'000'000L}) {
            run.series.back().tally.add(random() % 2 == 0 ? ns : 7, 0);
        }
        run.series.push_back({{"irq", "=IRQ", "irq_latency", {}, {}},
                              tallyOf(randomSamples(random, random() % 3, 1, 9))});
        if (random() % 3 == 0) {
            run.warnings.push_back({"still-stalled", "so it is"});
        }
    }
    run.state = RunState::Finished;
    return run;
}

void checkSameStatistics(const Run& back, const Run& run) {
    CHECK(back.name == run.name);
    CHECK(back.maxIsLowerBound() == run.maxIsLowerBound());
    CHECK(back.total().moments.samples == run.total().moments.samples);
    REQUIRE(back.series.size() == run.series.size());
    for (std::size_t i = 0; i < run.series.size(); ++i) {
        const Statistics a = statisticsOf(back.series[i].tally);
        const Statistics b = statisticsOf(run.series[i].tally);
        CHECK(back.series[i].info.name == run.series[i].info.name);
        CHECK(back.series[i].tally.histogram == run.series[i].tally.histogram);
        CHECK(std::tie(a.samples, a.missedPeriods, a.overflows, a.minNs, a.maxNs, a.p50Ns, a.p99Ns,
                       a.p999Ns) == std::tie(b.samples, b.missedPeriods, b.overflows, b.minNs,
                                             b.maxNs, b.p50Ns, b.p99Ns, b.p999Ns));
        CHECK(a.meanNs.value_or(-1) == Approx(b.meanNs.value_or(-1)).epsilon(1e-12));
        CHECK(a.stddevNs.value_or(-1) ==
              Approx(b.stddevNs.value_or(-1)).epsilon(1e-9).margin(1e-3));
    }
}

} // namespace

TEST_CASE("CSV and JSON come back with the same figures") {
    Random random(5);
    for (int round = 0; round < 12; ++round) {
        const std::vector<Run> runs{variedRun(random, true), variedRun(random, false)};
        for (const std::string& file : {csvOf(runs), jsonWithHistograms(runs)}) {
            INFO("round " << round << ": " << file.substr(0, 20));
            const auto back = importRuns(textSource("file", file));
            REQUIRE(back.size() == 2);
            checkSameStatistics(back[0].run, runs[0]);
            checkSameStatistics(back[1].run, runs[1]);
        }
    }
}

TEST_CASE("an imported run keeps its figures and its doubts through every export") {
    std::vector<std::string> files{"000001\t000010\n000002\t000000\n000003\t000004\n"};
    for (const char* name :
         {"cyclictest-histogram.txt", "cyclictest-screen.txt", "rtla-timerlat.txt", "oslat.txt",
          "written/xenomai-gnuplot.txt", "written/osadl.json", "written/latency-hist.txt"}) {
        files.push_back(dataFile(name));
    }
    for (const std::string& file : files) {
        INFO(file.substr(0, 60));
        const WholeRun whole{imported(file)};
        checkSameStatistics(imported(csvOf({&whole.run, 1})), whole.run);
        checkSameStatistics(imported(jsonWithHistograms({&whole.run, 1})), whole.run);
        CHECK(imported(archiveOf({&whole, 1})).series == whole.run.series);
    }
    for (const std::size_t i : {0, 1}) {
        checkSameStatistics(imported(cyclictestHistogramOf(std::vector{imported(files[i])})),
                            imported(files[i]));
    }
    for (const std::size_t i : {2, 3, 5}) { // no histogram, wide bins, negative samples
        CHECK(failureOf([&] { cyclictestHistogramOf(std::vector{imported(files[i])}); }).id ==
              "cannot-export");
    }
}

TEST_CASE(
    "cyclictest's histogram comes back with the same figures, and percentiles to the microsecond") {
    Random random(6);
    for (int round = 0; round < 12; ++round) {
        const Run run = variedRun(random, false);
        const Run back = imported(cyclictestHistogramOf({&run, 1}));
        REQUIRE(back.series.size() == run.series.size());
        for (std::size_t i = 0; i < run.series.size(); ++i) {
            const Statistics a = statisticsOf(back.series[i].tally);
            const Statistics b = statisticsOf(run.series[i].tally);
            const auto cut = [](std::optional<std::int64_t> ns) {
                return ns ? std::optional(*ns / 1000 * 1000) : ns;
            };
            CHECK(std::tuple(a.samples, a.minNs, a.maxNs, a.p50Ns) ==
                  std::tuple(b.samples, b.minNs, b.maxNs, cut(b.p50Ns)));
            CHECK(a.overflows == countAbove(run.series[i].tally, 999'999).count);
            CHECK(a.meanNs.value_or(0) == Approx(b.meanNs.value_or(0)).epsilon(1e-12));
            CHECK(a.stddevNs.value_or(0) == Approx(b.stddevNs.value_or(0)).epsilon(1e-9));
        }
    }
}

TEST_CASE("no export turns a run that broke off into one that met its deadline") {
    Run run = emptyRun(1);
    run.plan.test = "noise";
    run.series[0].tally = tallyOf({5000, 9000});
    run.state = RunState::Interrupted;
    run.warnings = {{"virtual-machine", "It is one."}};
    for (const std::string& file :
         {csvOf({&run, 1}), jsonWithHistograms({&run, 1}), cyclictestHistogramOf({&run, 1})}) {
        const Run back = imported(file, {.deadline = 1s});
        CHECK((verdictOf(back) == Verdict::None && warns(back, "virtual-machine") &&
               back.plan.test == "noise"));
    }
}

TEST_CASE("a .latlab file carries a run whole, and only once") {
    const Scratch scratch;
    Random random(8);
    Stores mine(scratch.path("mine.db"));
    Stores theirs(scratch.path("theirs.db"));
    for (const std::string& name : awkwardNames) {
        Run run = emptyRun(1 + random() % 3);
        run.name = name;
        run.tags = {"a", name.substr(0, 2)};
        run.notes = name + "\nsecond line";
        run.deadline = 50us;
        run.facts = {{"hostname", "their-laptop"}};
        run.plan.loads = {parseLoad("cpu:percent=3")};
        auto updates = randomUpdates(random, 60, run.series.size(), 2'500'000'000);
        updates.back().ending = Ending{RunState::Failed, brokenFailure("x", "y", "z")};
        const std::int64_t id = mine.createRun(run);
        mine.append(id, std::span(updates).first(30));
        const WholeRun early = mine.loadWhole(id);
        mine.append(id, updates);
        const WholeRun whole = mine.loadWhole(id);

        const auto add = [&](const WholeRun& sent) {
            return theirs.addRuns(importRuns(textSource("file", archiveOf({&sent, 1})))).at(0);
        };
        const std::int64_t earlyId = add(early).id;
        CHECK(theirs.loadRun(earlyId).state == RunState::Interrupted);
        theirs.relabel(earlyId, {name, run.tags, "Seen"});
        const Stores::Added added = add(whole);
        CHECK((!added.wasHere && add(whole).wasHere && add(early).id == added.id));
        Run back = theirs.loadRun(added.id);
        CHECK(targetLabel(back) == "their-laptop");
        back.id = id;
        CHECK(std::exchange(back.notes, early.run.notes) == "Seen");
        CHECK(imported(archiveOf({&whole, 1})).notes == run.notes);
        CHECK(runJson(back) == runJson(mine.loadRun(id)));
        CHECK(back.series == mine.loadRun(id).series);
        CHECK(back.readings == whole.run.readings);
        CHECK(theirs.loadWhole(added.id).slices == whole.slices);
    }
    CHECK(theirs.listRuns().size() == awkwardNames.size());
    CHECK_FALSE(theirs.lastRunOn("local"));
}

TEST_CASE("a .latlab file of version 1 opens, and a newer or a torn one is refused") {
    const std::string file = dataFile("version-1.latlab");
    const WholeRun whole = importRuns(textSource("file", file)).at(0);
    CHECK(std::tuple(whole.run.total().moments.samples, whole.run.origin) ==
          std::tuple(500U, Origin::Emulated));
    CHECK((whole.snapshot && !whole.slices.empty() && !whole.run.checks.findings.empty()));
    CHECK_THAT(failureOf([&] { imported(file.substr(0, file.size() / 2)); }).message,
               has("cut short"));
    CHECK_THAT(failureOf([] { imported(R"({"format":"latlab","version":2})"); }).message,
               has("version 2") && has("up to 1"));
}

TEST_CASE("no cell of the CSV is a formula, and a cut one is refused") {
    Random random(9);
    Run run = variedRun(random, true);
    run.name = "=1+1";
    const std::string csv = csvOf({&run, 1});
    CHECK_THAT(csv, has(R"("'=1+1")") && has(R"("'=IRQ")") && !has("\"="));
    CHECK(failureOf([&] { imported(csv.substr(0, csv.find('\n', csv.size() / 2) + 1)); }).id ==
          "truncated-file");
    checkSameStatistics(imported(join(split(join(split(csv, ','), ";"), '.'), ",")),
                        run); // saved in Germany
}

TEST_CASE("JUnit fails a missed deadline, and passes only a met one") {
    std::vector<Run> runs(4, emptyRun(1));
    for (Run& run : runs) {
        run.name = "<b>x</b> & \"y\"";
        run.state = RunState::Finished;
        run.series[0].tally = tallyOf({5000, 9000});
        run.deadline = 10us;
    }
    runs[1].deadline = 6us;
    runs[2].deadline.reset();
    runs[3].state = RunState::Interrupted;
    QXmlStreamReader xml(QByteArray::fromStdString(junitOf(runs)));
    QStringList seen;
    while (!xml.atEnd()) {
        if (xml.readNext() == QXmlStreamReader::StartElement &&
            QStringList{"testcase", "failure", "skipped", "error", "b"}.contains(xml.name())) {
            seen << xml.name().toString() + xml.attributes().value("name").toString();
        }
    }
    const QString test = "testcase<b>x</b> & \"y\"";
    CHECK_FALSE(xml.hasError());
    CHECK(seen == QStringList{test, test, "failure", test, "skipped", test, "error"});
}

TEST_CASE("saving replaces neither a database nor a device") {
    const Scratch scratch;
    const Stores store(scratch.path("runs.db"));
    CHECK_THAT(failureOf([&] { saveFile(scratch.path("runs.db"), "x"); }).message, has("database"));
    std::filesystem::create_symlink("/dev/full", scratch.path("full"));
    CHECK_THAT(failureOf([&] { saveFile(scratch.path("full"), "x"); }).message, has("space"));
    CHECK(exportFormatFor("", "a.b/plot.PDF").format == ExportFormat::Pdf);
    CHECK(exportFormatFor("junit", "plot.png").dataOf == &junitOf);
    CHECK(failureOf([] { exportFormatFor("", "plot.jpg"); }).id == "unknown-format");
}
