// From one tick in the form to a spike's cause and its check, by clicks.
#include "tests/support/catch.h"
#include "tests/support/planting.h"
#include "tests/support/window.h"

#include <QTableView>
#include <QTest>
#include <qcustomplot.h>

using namespace latlab;
using namespace latlab::test;

namespace {

/// Clicks the ring of the spike that has this place among the worst.
void clickRing(const Window& window, const char* plotName, int rank) {
    auto* plot = window.find<QCustomPlot>(plotName);
    for (int i = 0; i < plot->plottableCount(); ++i) {
        if (QCPAbstractPlottable* rings = plot->plottable(i); rings->name() == "spikes") {
            REQUIRE(waitUntil([&] { return rings->interface1D()->dataCount() > rank; }));
            QTest::mouseClick(plot, Qt::LeftButton, {},
                              rings->interface1D()->dataPixelPosition(rank).toPoint());
        }
    }
}

} // namespace

TEST_CASE("a click on a spike tells its cause, and leads to the checklist") {
    SKIP_UNLESS(agentCanTrace(), "needs root, for tracing");
    const Scratch scratch;
    REQUIRE(latlabSays({"run", "--cpus", "0", "--duration", "1500ms", "--explain-above", "25ms",
                        "--load", "stall:length=60ms,count=1,delay=300ms", "--load",
                        "stall:length=35ms,count=1,delay=1s"})
                .status == 0);
    const Window window;
    window.goTo("Runs");
    window.clickRow("runs", 0);
    window.click("open");
    // Other work on this computer can add spikes, whose rings then hide those near them.
    const auto place = [&] { return window.find<QLabel>("spikeCount")->text().section(' ', 0, 0); };
    const auto isBeyondWorst = [&] { return waitUntil([&] { return place().toInt() > 1; }); };
    clickRing(window, "timeline", 1);
    CHECK(isBeyondWorst());
    CHECK_FALSE(window.shown("histogram"));
    for (int left = place().toInt(); left > 1; --left) {
        window.click("worseSpike");
    }
    CHECK(window.says("spikeCount", "1 of "));
    window.click("showSpikes");
    clickRing(window, "tail", 1);
    CHECK(isBeyondWorst());

    const QAbstractItemModel* causes = window.find<QTableView>("causes")->model();
    const QModelIndexList planted =
        causes->match(causes->index(0, 0), Qt::DisplayRole, "Task latlab-stall");
    REQUIRE(planted.size() == 1);
    window.clickRow("causes", planted[0].row());
    CHECK(window.says("spikeSentence", "latlab-stall, "));
    CHECK_THAT(window.find("schedule")->accessibleDescription().toStdString(),
               has("latlab-stall · ") && has("latlab-timer · FIFO 80"));
    window.click("spikeCheck");
    CHECK(waitUntil([&] { return window.shown("card.competing-tasks") != nullptr; }));
}

TEST_CASE("a spike from another target does not lead to this one's checklist") {
    SKIP_UNLESS(agentCanTrace(), "needs root, for tracing");
    const Scratch scratch;
    REQUIRE(latlabSays({"run", "--duration", "1s", "--explain-above", "25ms", "--load",
                        "stall:length=60ms,count=1"})
                .status == 0);
    REQUIRE(execute({"sqlite3", defaultDatabasePath(), "UPDATE run_targets SET name = 'root@gone'"})
                .status == 0);
    const Window window;
    window.goTo("Runs");
    window.clickRow("runs", 0);
    window.click("open");
    window.click("showSpikes");
    CHECK_FALSE(window.find("spikeCheck")->isEnabled());
}

TEST_CASE("one tick explains a live run, with hints where there is no trace") {
    const Scratch scratch;
    const Window window;
    window.click("timer.explain");
    window.click("start");
    window.click("showSpikes");
    CHECK(window.says("spikeCount", "1 of "));
    CHECK(window.says("spikeRemark", "CPU "));
    window.stop();
    window.click("timer.explain");
    window.click("start");
    CHECK(waitUntil([&] {
        return window.shown("histogram") != nullptr && window.shown("showSpikes") == nullptr;
    }));
    window.stop();
}
