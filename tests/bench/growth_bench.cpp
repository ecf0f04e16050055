// Every export, list and page at a usual size and at ten times that. Each size is the other's peer:
// the larger may take ten times as long, and a little more for sorting and caches.
#include "agent/common/util/kernel_text.h"
#include "agent/common/util/text.h"
#include "core/experiment/experiment.h"
#include "core/model/tally_blob.h"
#include "tests/support/catch.h"
#include "tests/support/process.h"
#include "tests/support/samples.h"
#include "tests/support/stores.h"
#include "tests/support/timing.h"
#include "tests/support/window.h"

#include <QApplication>
#include <QTableView>
#include <cstdio>

using namespace latlab;
using namespace latlab::test;

namespace {

constexpr double allowedGrowth = 15;

struct RunSize {
    std::size_t threads = 2;
    int events = 0;
    int slices = 20;
};

void addEvents(Run& run, int count) {
    using enum Event::Kind;
    const std::array kinds{LoadOn, Mark, Kernel, Output, LoadOff, LoadOn, LoadDone};
    for (int i = 0; i < count; ++i) {
        const Event::Kind kind = kinds.at(i % kinds.size());
        const bool isLoad = kind <= LoadDied;
        run.events.push_back({run.elapsedNs / count * i, kind,
                              isLoad ? "stall" : "Line " + std::to_string(i) + " of the run",
                              kind == LoadOn ? parseLoad("stall").settings : Settings()});
    }
}

WholeRun runOfSize(const RunSize& size) {
    constexpr std::int64_t sliceNs = 10'000'000'000;
    Random random(1);
    WholeRun whole{emptyRun(size.threads)};
    Run& run = whole.run;
    run.state = RunState::Finished;
    run.deadline = std::chrono::microseconds(500);
    run.elapsedNs = size.slices * sliceNs;
    for (std::size_t series = 0; series < size.threads; ++series) {
        const Tally slice = tallyOf(randomSamples(random, 100, 4e3, 2e5));
        run.series[series].info.effective.values = {{"cpus", std::to_string(series)},
                                                    {"policy", "fifo"},
                                                    {"interval", std::chrono::milliseconds(100)}};
        for (std::int64_t atNs = 0; atNs < run.elapsedNs; atNs += sliceNs) {
            whole.slices.push_back({series,
                                    {atNs, atNs + sliceNs, 4000, slice.moments.maxNs, atNs},
                                    packedTally(slice)});
            run.series[series].tally.merge(slice);
        }
    }
    for (std::int64_t atNs = 0; atNs < run.elapsedNs; atNs += sliceNs) {
        run.readings.push_back({"temperature", atNs, atNs + sliceNs, 40});
    }
    addEvents(run, size.events);
    return whole;
}

double commandMs(const Words& words, const std::string& database) {
    return medianMs(3, [&] {
        return millisecondsOf([&] {
            const Outcome outcome =
                execute(Words{"sh", "-c", R"(exec "$@" >/dev/null)", "sh", built("latlab")} +
                        words + Words{"--db", database});
            INFO(outcome.errors);
            REQUIRE(outcome.status == 0);
        });
    });
}

/// The two databases have the usual size and ten times that.
void printGrowth(const std::string& what, const std::array<std::string, 2>& databases,
                 const std::function<double(const std::string&)>& measureMs) {
    const double usualMs = measureMs(databases[0]);
    const double largeMs = measureMs(databases[1]);
    std::printf("  %-42s %6.0f ms %6.0f ms %5.1f times\n", what.c_str(), usualMs, largeMs,
                largeMs / usualMs);
    CAPTURE(what);
    CHECK(largeMs / usualMs <= allowedGrowth);
}

void printCommands(const std::array<std::string, 2>& databases,
                   const std::vector<std::string>& commands) {
    for (const std::string& command : commands) {
        printGrowth(command, databases, [&](const std::string& database) {
            return commandMs(wordsOf(command), database);
        });
    }
}

/// From an action until the window has drawn what the condition waits for.
double drawnMs(const Window& window, const std::function<void()>& action,
               const std::function<bool()>& done) {
    return millisecondsOf([&] {
        action();
        while (!done()) {
            QApplication::processEvents(QEventLoop::WaitForMoreEvents);
        }
        window.main.centralWidget()->repaint();
    });
}

void printPages(const std::array<std::string, 2>& databases) {
    const auto onRunsPage = [&](const char* what,
                                const std::function<double(const Window&)>& measure) {
        printGrowth(what, databases, [&](const std::string& database) {
            return medianMs(3, [&] {
                const Window window(database);
                window.goTo("Runs");
                REQUIRE(window.says("runCount", "2"));
                return measure(window);
            });
        });
    };
    const auto open = [](const Window& window) {
        return drawnMs(
            window, [&] { window.click("open"); },
            [&] { return window.shown("verdict") != nullptr && !window.text("verdict").empty(); });
    };
    onRunsPage("the run's page", open);
    onRunsPage("its details", [&](const Window& window) {
        open(window);
        return drawnMs(
            window, [&] { window.click("details"); }, [] { return true; });
    });
    onRunsPage("the comparison's page", [](const Window& window) {
        window.clickRow("runs", 1, Qt::ShiftModifier);
        return drawnMs(
            window, [&] { window.click("compare"); },
            [&] { return window.shown("histogram") != nullptr; });
    });
}

} // namespace

TEST_CASE("growth with a run's threads, events and length") {
    const auto [title, usual, large] = GENERATE(table<const char*, RunSize, RunSize>(
        {{"102 and 1,024 threads", {.threads = 102}, {.threads = 1024}},
         {"2,000 and 20,000 events", {.events = 2000}, {.events = 20'000}},
         {"200 and 2,000 slices", {.slices = 200}, {.slices = 2000}}}));
    const Scratch scratch;
    const std::array databases{scratch.path("usual.db"), scratch.path("large.db")};
    Stores(databases[0]).addRuns(std::vector{runOfSize(usual), runOfSize(usual)});
    Stores(databases[1]).addRuns(std::vector{runOfSize(large), runOfSize(large)});
    std::printf("%s\n", title);
    std::vector<std::string> commands{"show 1", "show 1 --json", "compare 1 2",
                                      "export 1 2 -o - --format html"};
    for (const std::string format :
         {"html", "report-pdf", "png", "svg", "pdf", "png --plot tail", "png --plot timeline",
          "png --plot osadl", "csv", "json", "cyclictest", "junit", "latlab"}) {
        commands.push_back("export 1 -o - --format " + format);
    }
    printCommands(databases, commands);
    printPages(databases);
}

TEST_CASE("growth with the number of runs") {
    const Scratch scratch;
    REQUIRE(latlabSays({"run", "--loops", "100", "--deadline", "1s"}).status == 0);
    const WholeRun real = Stores(defaultDatabasePath()).loadWhole(1);
    const std::array databases{scratch.path("usual.db"), scratch.path("large.db")};
    for (const auto& [database, thousands] : {std::pair(databases[0], 1), {databases[1], 10}}) {
        std::vector<WholeRun> copies(1000, real);
        for (int batch = 0; batch < thousands; ++batch) {
            for (WholeRun& copy : copies) {
                copy.run.uuid = emptyRun(1).uuid;
                copy.snapshot = std::make_shared<Snapshot>(); // no list reads it
            }
            Stores(database).addRuns(copies);
        }
        REQUIRE(execute({"sqlite3", database, "UPDATE runs SET received = 0"}).status == 0);
    }
    std::printf("1,000 and 10,000 runs\n");
    printCommands(databases, {"runs", "runs --json", "runs --search timer"});
    for (const auto& [what, page, table] : {std::tuple("the Runs page", "Runs", "runs"),
                                            {"the Dashboard page", "Dashboard", "overview"}}) {
        printGrowth(what, databases, [&, page = page, table = table](const std::string& database) {
            return medianMs(3, [&] {
                const Window window(database);
                REQUIRE(window.says("start", "Start"));
                return drawnMs(
                    window, [&] { window.goTo(page); },
                    [&] {
                        const auto* view = window.shown<QTableView>(table);
                        const QAbstractItemModel* model = view != nullptr ? view->model() : nullptr;
                        return model != nullptr &&
                               (model->rowCount() >= 1000 ||
                                !model
                                     ->match(model->index(0, 2), Qt::DisplayRole, "met", 1,
                                             Qt::MatchContains)
                                     .isEmpty());
                    });
            });
        });
    }
    for (const std::string options : {"", " --json"}) {
        const Outcome outcome = execute(
            {"sh", "-c", "exec /usr/bin/time -f %M \"$0\" runs --db \"$1\" >/dev/null" + options,
             built("latlab"), databases[1]});
        const double megabytes = std::stod(outcome.errors) / 1000;
        std::printf("  runs%s of 10,000 takes %.0f MB (goal: 200)\n", options.c_str(), megabytes);
        CHECK(megabytes <= 200);
    }
}

TEST_CASE("growth with an experiment's trials") {
    const Scratch scratch;
    const std::array databases{scratch.path("usual.db"), scratch.path("large.db")};
    for (const auto& [database, rounds] : {std::pair(databases[0], 10), {databases[1], 100}}) {
        Stores store(database);
        Experiment experiment{.plan =
                                  checkedPlan({.base = {.test = "timer"},
                                               .factors = {parseFactor("priority=10,20,30,40"),
                                                           parseFactor("interval=1ms,2ms,3ms,4ms")},
                                               .rounds = rounds}),
                              .targets = {Target()}};
        experiment.id = store.createExperiment(experiment);
        for (int round = 1; round <= rounds; ++round) {
            for (const Levels& levels : experiment.plan.combinations()) {
                Trial trial{Trial::Stage::Compare, round, levels};
                trial.run = store.addRuns(std::vector{runOfSize({.slices = 2})}).front().id;
                store.addTrial(experiment.id, trial);
            }
        }
        store.releaseExperiment(experiment.id, true);
    }
    std::printf("160 and 1,600 trials\n");
    std::vector<std::string> commands{"experiment --list", "experiment --show 1",
                                      "experiment --show 1 --json"};
    for (const std::string format : {"html", "report-pdf", "png", "csv"}) {
        commands.push_back("experiment --show 1 -o - --format " + format);
    }
    printCommands(databases, commands);
}
