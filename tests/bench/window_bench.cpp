// How quickly the window draws and how fresh its picture is. Wall-clock figures depend on the
// machine, so they are printed and not judged.
#include "app/pages/run_view.h"
#include "app/plots/run_plot.h"
#include "tests/support/catch.h"
#include "tests/support/samples.h"
#include "tests/support/timing.h"
#include "tests/support/window.h"

#include <cstdio>

using namespace latlab;
using namespace latlab::test;

TEST_CASE("redrawing 16 series") {
    Random random(1);
    const auto run = std::make_shared<Run>(emptyRun(16));
    for (Update& update : randomUpdates(random, 1100, 16)) {
        for (Tally& slice : update.slices) {
            slice.merge(tallyOf(randomSamples(random, 100, 3e3, 3e4)));
        }
        run->apply(update);
    }
    const Scratch scratch;
    Library library(defaultDatabasePath());
    app::RunView view(library);
    view.resize(900, 700);
    view.showRun(run);
    view.show();
    QApplication::processEvents();
    const auto draw = [&](const char* name) {
        auto* plot = dynamic_cast<app::RunPlot*>(view.findChild<QWidget*>(name));
        REQUIRE(plot->graphCount() == 17);
        const double whole = medianMs(41, [&] {
            return millisecondsOf([&] {
                plot->showRun(run, {16});
                plot->repaint();
            });
        });
        const double bare = medianMs(41, [&] {
            return millisecondsOf([&] { plot->replot(QCustomPlot::rpImmediateRefresh); });
        });
        std::printf("%-9s of 16 series: %.1f ms, %.2f times QCustomPlot's own drawing\n", name,
                    whole, whole / bare);
    };
    draw("histogram");
    draw("timeline");
}

TEST_CASE("from Start to the first sample on screen") {
    const Scratch scratch;
    const double ms = medianMs(9, [] {
        const Window window;
        const double time = millisecondsOf([&] {
            window.click("start");
            REQUIRE(waitUntil([&] { return window.samples() > 0; }));
            window.find("histogram")->repaint();
        });
        window.stop();
        return time;
    });
    std::printf("From Start to the first sample on screen: %.0f ms\n", ms);
}
