// Long lists, long runs and long logs, each beside a plain tool that does the least possible.
#include "agent/common/util/text.h"
#include "core/model/tally_blob.h"
#include "tests/support/catch.h"
#include "tests/support/process.h"
#include "tests/support/samples.h"
#include "tests/support/stores.h"
#include "tests/support/timing.h"
#include "tests/support/window.h"

#include <QTableView>
#include <cstdio>
#include <qcustomplot.h>

using namespace latlab;
using namespace latlab::test;

namespace {

/// Without waitUntil's pauses, which would be in the time.
void spinUntil(const std::function<bool()>& done) {
    while (!done()) {
        QApplication::processEvents(QEventLoop::WaitForMoreEvents);
    }
}

double sqliteMs(const std::string& query) {
    return medianMs(5, [&] {
        return millisecondsOf([&] {
            REQUIRE(
                execute({"sqlite3", defaultDatabasePath(), ".output /dev/null", query}).status ==
                0);
        });
    });
}

/// Four CPUs at 1 kHz for 69 hours, with a temperature, a frequency and two loads' rates.
WholeRun billionSamples() {
    constexpr std::int64_t sliceNs = 10'000'000'000;
    Random random(1);
    WholeRun whole{emptyRun(4)};
    Run& run = whole.run;
    run.state = RunState::Finished;
    run.elapsedNs = 25'000 * sliceNs;
    for (std::size_t series = 0; series < 4; ++series) {
        const Tally slice = tallyOf(randomSamples(random, 10'000, 4e3, 2e4));
        const std::string packed = packedTally(slice);
        for (std::int64_t atNs = 0; atNs < run.elapsedNs; atNs += sliceNs) {
            whole.slices.push_back(
                {series, {atNs, atNs + sliceNs, 4000, slice.moments.maxNs, atNs}, packed});
            run.series[series].tally.merge(slice);
        }
    }
    for (std::int64_t atNs = 0; atNs < run.elapsedNs; atNs += sliceNs) {
        for (const char* name : {"temperature", "frequency", "load:memory", "load:disk"}) {
            run.readings.push_back(
                {name, atNs, atNs + sliceNs, static_cast<double>(40 + random() % 9)});
        }
    }
    return whole;
}

} // namespace

TEST_CASE("listing 10,000 runs") {
    const Scratch scratch;
    REQUIRE(latlabSays({"run", "--loops", "100"}).status == 0);
    {
        Stores store(defaultDatabasePath());
        std::vector<WholeRun> copies(9999, {store.loadRun(1)});
        for (WholeRun& copy : copies) {
            copy.run.uuid = emptyRun(1).uuid;
        }
        store.addRuns(copies);
    }
    const double ms = medianMs(5, [] {
        const Window window;
        auto* table = window.main.findChild<QTableView*>("runs");
        REQUIRE(window.says("start", "Start"));
        return millisecondsOf([&] {
            window.goTo("Runs");
            spinUntil([&] { return table->model()->rowCount() == 10'000 && table->isVisible(); });
            table->viewport()->repaint();
        });
    });
    std::printf("10,000 runs on screen: %.0f ms, %.1f times sqlite3 printing their rows\n", ms,
                ms / sqliteMs("SELECT * FROM runs JOIN run_targets ON run = id"));
}

TEST_CASE("opening a run of a billion samples") {
    const Scratch scratch;
    Stores(defaultDatabasePath()).addRuns(std::vector{billionSamples()});
    const double peerMs =
        sqliteMs("SELECT start_ns, end_ns, min_ns, max_ns, max_at_ns FROM slices");
    for (const char* name : {"histogram", "timeline"}) {
        const double ms = medianMs(5, [&] {
            const Window window;
            window.goTo("Runs");
            REQUIRE(window.says("runCount", "1"));
            return millisecondsOf([&] {
                window.click("open");
                spinUntil([&] {
                    const auto* plot = window.shown<QCustomPlot>(name);
                    return plot != nullptr && plot->graphCount() > 0 &&
                           plot->graph(0)->dataCount() > 0;
                });
                window.main.centralWidget()->repaint();
                REQUIRE(window.samples() == 1'000'000'000);
            });
        });
        std::printf(
            "A run of 10^9 samples, to its %s: %.0f ms, %.2f times sqlite3 printing its slices\n",
            name, ms, ms / peerMs);
    }
}

TEST_CASE("importing a table of 10 million rows") {
    const Scratch scratch;
    const std::string table = shellWord(scratch.path("table"));
    const auto shell = [](const std::string& script) {
        return millisecondsOf([&] { REQUIRE(execute({"sh", "-c", script}).status == 0); });
    };
    shell(
        R"(awk 'BEGIN { print "time,cpu,latency_us"; for (i = 0; i < 1e7; i++) printf "%d,%d,%.1f\n", i, i % 4, 5 + i % 900 / 10 }' >)" +
        table);
    const double ms = shell("ulimit -d 65536; " + shellWord(built("latlab")) + " import " + table);
    const double awkMs = shell("awk -F, '{ count[$2, $3]++ }' " + table);
    CHECK(latlabSays({"show", "1", "--json"}).json()["total"]["samples"] == 10'000'000);
    std::printf(
        "10 million rows of CSV, within 64 MB of memory: %.1f s, %.2f times awk counting them\n",
        ms / 1000, ms / awkMs);
}

TEST_CASE("importing a log of 1 GB") {
    const Scratch scratch;
    const std::string log = shellWord(scratch.path("log"));
    const auto shell = [](const std::string& script) {
        return millisecondsOf([&] { REQUIRE(execute({"sh", "-c", script}).status == 0); });
    };
    shell(
        R"(awk 'BEGIN { for (i = 0; i < 37100000; i++) printf "%8d:%8d:%8d\n", i % 4, i / 4, 5 + i % 90 }' >)" +
        log);
    const double ms = shell("ulimit -d 65536; " + shellWord(built("latlab")) + " import " + log);
    const double awkMs = shell("awk -F: '{ count[$1, $3]++ }' " + log);
    CHECK(latlabSays({"show", "1", "--json"}).json()["total"]["samples"] == 37'100'000);
    std::printf(
        "1 GB of cyclictest -v, within 64 MB of memory: %.1f s, %.2f times awk counting it\n",
        ms / 1000, ms / awkMs);
}
