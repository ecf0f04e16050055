// Days of samples in minutes, 32 targets at once, and a link that falls silent.
#include "agent/common/util/text.h"
#include "agent/common/wire/wire.h"
#include "app/plots/timeline_plot.h"
#include "tests/support/catch.h"
#include "tests/support/farm.h"
#include "tests/support/lab.h"
#include "tests/support/stores.h"
#include "tests/support/timing.h"
#include "tests/support/window.h"

#include <QTest>
#include <filesystem>
#include <malloc.h>

using namespace latlab;
using namespace latlab::test;
using namespace std::chrono_literals;

namespace {

/// Four threads at 1 kHz under load, which makes for wide histograms.
std::string realSlices() {
    Lab lab;
    std::string lines;
    lab.start({{"threads", "4"}, {"duration", "20s"}}, {parseLoad("scheduler:groups=1,pairs=4")});
    QObject::connect(lab.controller.get(), &RunController::updated, [&](const Update& update) {
        lines += update.ending ? "" : encodeMessage(update) + '\n';
    });
    lab.finish();
    return lines;
}

double residentMb(int pid) {
    return static_cast<double>(statField(pid, 24) * sysconf(_SC_PAGESIZE)) / 1e6;
}

/// This computer's own agent is connected too.
int replayingAgent(const Scratch& scratch) {
    for (const int pid : scratch.processes("latlab-agent")) {
        if (contains(readFile("/proc/" + std::to_string(pid) + "/environ"),
                     "SSH_CONNECTION=127.")) {
            return pid;
        }
    }
    throw std::runtime_error("the replaying agent has gone");
}

/// The median time of a step to the side, drawn, when zoomed in four times.
double panMs(app::TimelinePlot* plot) {
    const auto press = [&](Qt::Key key) {
        return millisecondsOf([&] {
            const QCPRange before = plot->xAxis->range();
            QTest::keyClick(plot, key);
            while (plot->xAxis->range() == before) {
                QApplication::processEvents();
            }
            plot->replot(QCustomPlot::rpImmediateRefresh);
        });
    };
    press(Qt::Key_Plus);
    press(Qt::Key_Plus);
    bool back = false;
    const double ms =
        medianMs(21, [&] { return press((back = !back) ? Qt::Key_PageDown : Qt::Key_PageUp); });
    press(Qt::Key_Home);
    return ms;
}

bool showsValue(const QCustomPlot* plot, double value) {
    for (int i = 0; i < plot->graphCount(); ++i) {
        const auto data = plot->graph(i)->data();
        if (std::any_of(data->begin(), data->end(),
                        [&](const auto& point) { return point.value == value; })) {
            return plot->yAxis->range().contains(value);
        }
    }
    return false;
}

/// How late a timer of 10 ms fires on the window's thread: the 99th percentile and the worst.
std::pair<double, double> inputDelayMs() {
    std::vector<double> delays(1000);
    for (double& delay : delays) {
        QEventLoop loop;
        QTimer::singleShot(10, Qt::PreciseTimer, &loop, &QEventLoop::quit);
        delay = millisecondsOf([&] { loop.exec(); }) - 10;
    }
    std::ranges::sort(delays);
    return {delays[989], delays.back()};
}

} // namespace

TEST_CASE("ten days on four CPUs") {
    const Scratch scratch;
    scratch.write("server/real", realSlices());
    const SshServer server(scratch);
    server.makeKnown(server.port());
    Target target = server.target(server.authorizedKey("key"));
    target.agentFile = built("replay_agent");
    target.timeout = 10min;
    const std::string database = scratch.path("long.db");
    Stores store(database);
    store.saveTarget(target);
    const Window window(database);
    REQUIRE(waitUntil([&] { return window.find<QListWidget>("targets")->count() == 2; }));
    window.clickRow("targets", 1);
    window.type("timer.duration", "300 h");
    window.click("start");
    std::vector<std::pair<double, double>> memory;
    for (const std::int64_t seconds : {8640, 86'400, 864'000}) {
        Run run;
        for (int waits = 0; run.elapsedNs < seconds * 1'000'000'000; ++waits) {
            REQUIRE(waits < 600);
            QEventLoop loop;
            QTimer::singleShot(1s, &loop, &QEventLoop::quit);
            loop.exec();
            run = store.loadRun(1, Stores::Detail::Statistics);
            REQUIRE(run.state == RunState::Running);
        }
        auto* plot = window.find<app::TimelinePlot>();
        CHECK(waitUntil([&] { return showsValue(plot, 1e9); }));
        const double stepMs = panMs(plot);
        malloc_trim(0); // of the backlog that racing has made
        memory.emplace_back(residentMb(replayingAgent(scratch)), residentMb(getpid()));
        execute({"sqlite3", database, "PRAGMA wal_checkpoint(TRUNCATE)"});
        const auto megabytes = [](const std::string& path) {
            return static_cast<double>(std::filesystem::file_size(path)) / 1e6;
        };
        const auto rate = [&](const char* name, std::int64_t over) {
            return static_cast<double>(run.metrics.at(name)) / static_cast<double>(over) / 1e3;
        };
        std::printf(
            "%.1f h, %.2g samples: database %.1f MB, link %.1f kB/s (%.1f in the first 2 min), "
            "record %.1f MB, agent %.1f MB, window %.0f MB, a step of panning %.1f ms\n",
            static_cast<double>(seconds) / 3600, static_cast<double>(run.total().moments.samples),
            megabytes(database), rate("sent_bytes", seconds), rate("early_bytes", 120),
            megabytes(server.path("state/" + run.uuid + ".record")), memory.back().first,
            memory.back().second, stepMs);
        CHECK((seconds > 86'400 || megabytes(database) <= 20));
        CHECK(rate("sent_bytes", seconds) <= 20);
        if (memory.size() < 3) {
            QTest::keyClick(window.find("mark"), Qt::Key_Return);
        }
    }
    CHECK(memory[2].first < memory[1].first * 1.15);
    CHECK(memory[2].second < memory[1].second * 1.15);
}

TEST_CASE("32 targets at once") {
    const Scratch scratch;
    const auto servers = saveFarm(scratch, 32);
    const Window window;
    window.goTo("Dashboard");
    REQUIRE(window.says("startAll", "Start on 32 targets"));
    window.pick("presetForAll", "Gentle");
    window.type("durationForAll", "1 h");
    const auto idle = inputDelayMs();
    QTimer::singleShot(5, [&] { window.click("startAll"); }); // so that the click itself is timed
    const auto starting = inputDelayMs();
    Stores store(defaultDatabasePath());
    REQUIRE(waitUntil([&] {
        return std::ranges::count_if(store.histories(0),
                                     [](const History& one) { return !one.peaks.empty(); }) == 32;
    }));
    const auto busy = inputDelayMs();
    CHECK(window.says("overviewCount", "32 of 33"));
    window.click("stopAll");
    REQUIRE(window.says("overviewCount", "0 of 33"));
    for (const Json& run : latlabSays({"runs", "--json"}).json()) {
        CHECK(run["state"] == "stopped");
    }
    std::printf(
        "The window's delay, 99th percentile and worst: %.1f and %.0f ms at rest, %.1f and %.0f ms "
        "while 32 targets start (goal: 200), %.1f and %.0f ms while they measure\n",
        idle.first, idle.second, starting.first, starting.second, busy.first, busy.second);
}

TEST_CASE("noticing a silent link") {
    const Scratch scratch;
    RemoteBoard board(scratch, Target().timeout);
    Lab lab(board.target);
    lab.startDetached({});
    lab.awaitSamples(1000);
    board.proxy.silence();
    const double ms = millisecondsOf(
        [&] { REQUIRE(waitUntil([&] { return lab.controller->isReconnecting(); })); });
    std::printf("A silent link is noticed after %.1f s\n", ms / 1000);
    CHECK(ms <= 10'000);
    CHECK(lab.stop().state == RunState::Stopped);
}
