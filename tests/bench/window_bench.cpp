// How quickly the window starts and draws, and what it costs. Wall-clock figures depend on the
// machine, so they are printed and not judged.
#include "app/plots/run_plot.h"
#include "app/views/run_view.h"
#include "tests/support/catch.h"
#include "tests/support/samples.h"
#include "tests/support/ssh_server.h"
#include "tests/support/stores.h"
#include "tests/support/timing.h"
#include "tests/support/window.h"

#include <QDir>
#include <QListWidget>
#include <cstdio>

using namespace latlab;
using namespace latlab::test;

namespace {

/// Of this process, while its event loop sleeps as the program's own does.
Spread ownCpuPercent() {
    return {5, [] {
                const std::clock_t before = std::clock();
                QEventLoop loop;
                QTimer::singleShot(2000, &loop, &QEventLoop::quit);
                const double wallMs = millisecondsOf([&] { loop.exec(); });
                return 1e5 * static_cast<double>(std::clock() - before) / CLOCKS_PER_SEC / wallMs;
            }};
}

/// The window connects to this computer once it is shown, has read the database and runs its loop.
double millisecondsToStart(const Scratch& scratch, const std::string& program) {
    REQUIRE(waitUntil([&] { return scratch.processes("latlab-agent").empty(); }));
    std::optional<Process> started;
    return millisecondsOf([&] {
        started.emplace(Words{program});
        REQUIRE(waitUntil([&] { return !scratch.processes("latlab-agent").empty(); }));
    });
}

} // namespace

TEST_CASE("redrawing a run") {
    const std::size_t series = GENERATE(16, 64);
    Random random(1);
    const auto run = std::make_shared<Run>(emptyRun(series));
    for (Update& update : randomUpdates(random, 1100, series)) {
        for (Tally& slice : update.slices) {
            slice.merge(tallyOf(randomSamples(random, 100, 3e3, 3e4)));
        }
        run->apply(update);
    }
    const Scratch scratch;
    DatabaseThread database(defaultDatabasePath());
    app::RunView view(database);
    view.resize(1400, 800);
    view.showRun(run);
    view.show();
    QApplication::processEvents();
    const auto plots = view.findChildren<QCustomPlot*>();
    REQUIRE(plots.size() == 3);
    const auto redrawing = [&](const std::function<void(QCustomPlot*)>& redraw) {
        return Spread(
            41, [&] { return millisecondsOf([&] { std::ranges::for_each(plots, redraw); }); });
    };
    const Spread whole = redrawing([&](QCustomPlot* plot) {
        dynamic_cast<app::RunPlot&>(*plot).showRun(run,
                                                   {series}); // every series, and not their total
        plot->repaint();
    });
    const Spread bare =
        redrawing([](QCustomPlot* plot) { plot->replot(QCustomPlot::rpQueuedRefresh); });
    CHECK(std::cmp_equal(plots.front()->graphCount(), series + 1));
    std::printf("All plots of %zu series at pixel ratio %.0f: %s ms, %.2f times QCustomPlot's "
                "replot into its buffers (goal: %d)\n",
                series, view.devicePixelRatioF(), whole.text().c_str(), whole.median / bare.median,
                series == 16 ? 8 : 33);
}

TEST_CASE("the same at pixel ratio 2") {
    const Outcome outcome =
        execute({"env", "QT_SCALE_FACTOR=2", built("benchmarks"), "redrawing a run"});
    CHECK_THAT(outcome.output, has("at pixel ratio 2"));
    std::fputs(outcome.output.substr(0, outcome.output.find("====")).c_str(), stdout);
}

TEST_CASE("the window's CPU time") {
    const Scratch scratch;
    Window window;
    window.main.resize(1400, 800);
    idleFor(std::chrono::seconds(2));
    const Spread idle = ownCpuPercent();
    window.click("moreSettings");
    window.type("timer.threads", "4");
    window.click("start");
    REQUIRE(waitUntil([&] { return window.samples() > 0; }));
    const Spread watching = ownCpuPercent();
    window.stop();
    std::printf("The window: %s%% of a CPU when idle, and %s%% watching 4 series (goals: none, and "
                "under 5)\n",
                idle.text(2).c_str(), watching.text().c_str());
}

TEST_CASE("from the start of the program to a usable window") {
    const Scratch scratch;
    const Spread bare(9, [] { return millisecondsOf([] { latlabSays({"--version"}); }); });
    const Spread start(9, [&] { return millisecondsToStart(scratch, built("latlab")); });
    std::printf("To a usable window: %s ms, %.1f times \"latlab --version\" (goal: 500)\n",
                start.text(0).c_str(), start.median / bare.median);
}

TEST_CASE("the bundle's start, against that of the program with the system's libraries") {
    const QFileInfoList bundles =
        QDir(built("../dist").c_str()).entryInfoList({"*.tar.xz"}, QDir::Files, QDir::Time);
    SKIP_UNLESS(!bundles.isEmpty(), "there is no bundle in build/dist");
    const Scratch scratch;
    REQUIRE(execute({"tar", "-xf", bundles.first().filePath().toStdString(), "-C", scratch.path(""),
                     "--transform", "s,^[^/]*,bundle,S"})
                .status == 0);
    const Spread ratio(15, [&] {
        return millisecondsToStart(scratch, scratch.path("bundle/latlab")) /
               millisecondsToStart(scratch, built("latlab"));
    });
    std::printf("The bundle, of %.0f MB, starts in %s times the time (goals: 60 MB, 1.5)\n",
                static_cast<double>(bundles.first().size()) / 1e6, ratio.text(2).c_str());
}

TEST_CASE("from Start to the first histogram") {
    const Scratch scratch;
    const SshServer server(scratch);
    const Target board = server.target(server.authorizedKey("key"));
    server.makeKnown(server.port());
    Stores(defaultDatabasePath()).saveTarget(board);
    const auto toHistogram = [](int target) {
        const Window window;
        REQUIRE(waitUntil([&] { return window.find<QListWidget>("targets")->count() == 2; }));
        window.clickRow("targets", target);
        const double time = millisecondsOf([&] {
            window.click("start");
            REQUIRE(waitUntil([&] { return window.samples() > 0; }));
            window.find("histogram")->repaint();
        });
        window.stop();
        return time;
    };
    const Spread here(9, [&] { return toHistogram(0); });
    const Spread there(9, [&] { return toHistogram(1); });
    const Spread ssh(9, [&] {
        return millisecondsOf([&] {
            REQUIRE(execute({"ssh", "-F", "none", "-i", board.identityFile,
                             "-oNoHostAuthenticationForLocalhost=yes", "-p",
                             std::to_string(server.port()), "tester@127.0.0.1", "true"})
                        .status == 0);
        });
    });
    std::printf("To the first histogram: %s ms here; %s ms with connecting over loopback SSH, %.1f "
                "times a bare ssh "
                "command (goal: 1000)\n",
                here.text(0).c_str(), there.text(0).c_str(), there.median / ssh.median);
}
