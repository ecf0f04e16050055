// The Overview page, and runs that go on without the window.
#include "app/plots/timeline_plot.h"
#include "tests/support/catch.h"
#include "tests/support/farm.h"
#include "tests/support/made_up_system.h"
#include "tests/support/stores.h"
#include "tests/support/window.h"

#include <QCheckBox>
#include <QTest>
#include <csignal>

using namespace latlab;
using namespace latlab::test;
using namespace std::chrono_literals;

namespace {

constexpr int stateColumn = 2;
constexpr int currentColumn = 4;

bool cellSays(const Window& window, int row, int column, const QString& part) {
    const auto* table = window.find<QTableWidget>("overview");
    return waitUntil(
        [&] { return row < table->rowCount() && table->item(row, column)->text().contains(part); });
}

void chooseBoard(const Window& window) {
    REQUIRE(waitUntil([&] { return window.find<QListWidget>("targets")->count() == 2; }));
    window.clickRow("targets", 1);
}

} // namespace

TEST_CASE("one click starts a preset on many targets and a dead one holds up none") {
    const Scratch scratch;
    const auto servers = saveFarm(scratch, 3);
    const auto dead = saveDeadBoard("a-dead-one");
    const Window window;
    window.goTo("Dashboard");
    REQUIRE(window.says("startAll", "Start on 4 targets"));
    window.pick("presetForAll", "Gentle");
    window.type("durationForAll", "soon");
    window.click("startAll");
    CHECK(window.says("overviewFailure", "soon"));
    window.type("durationForAll", "5 min");
    window.type("deadlineForAll", "1 h");
    window.click("startAll");
    for (const int row : {2, 3, 4}) {
        CHECK(cellSays(window, row, stateColumn, "left"));
        CHECK(cellSays(window, row, currentColumn, "s"));
        CHECK(cellSays(window, row, 1, "."));
        CHECK(waitUntil(
            [&] { return window.find<QCustomPlot>("history")->graph(row)->dataCount() > 0; }));
    }
    CHECK(cellSays(window, 1, stateColumn, "Connecting"));
    CHECK(window.says("overviewCount", "4 of 5"));

    window.clickRow("targets", 3); // each is on the Measure page too
    window.goTo("Measure");
    CHECK(waitUntil([&] { return window.samples() > 0; }));
    window.stop();
    window.goTo("Dashboard");
    REQUIRE(window.says("stopAll", "Stop 3 runs"));
    window.click("stopAll");
    CHECK(window.says("overviewCount", "0 of 5"));
    for (const int row : {2, 3, 4}) {
        CHECK(cellSays(window, row, stateColumn, "stopped, no verdict"));
    }
}

TEST_CASE("each target's own requirement gives its run from the dashboard the deadline") {
    const Scratch scratch;
    const auto servers = saveFarm(scratch, 2);
    const auto targets = Stores(defaultDatabasePath()).targets();
    const Words deadlines{"1h", "1ns"};
    for (std::size_t i = 0; i < deadlines.size(); ++i) {
        REQUIRE(latlabSays({"require", "--target", targets.at(i).name, "--deadline", deadlines[i]})
                    .status == 0);
    }
    const Window window;
    window.goTo("Dashboard");
    REQUIRE(window.says("startAll", "Start on 2 targets"));
    window.pick("presetForAll", "Gentle");
    window.type("durationForAll", "1 s");
    window.click("startAll");
    CHECK(cellSays(window, 1, stateColumn, "met"));
    CHECK(cellSays(window, 2, stateColumn, "missed"));
}

TEST_CASE("a long run outlives a lost link and the window and is offered at the next start") {
    const Scratch scratch;
    RemoteBoard board(scratch);
    int samples = 0;
    {
        Window window;
        chooseBoard(window);
        CHECK_FALSE(window.find<QCheckBox>("keepRunning")->isChecked());
        window.type("timer.duration", "1 h");
        CHECK(window.find<QCheckBox>("keepRunning")->isChecked());
        window.click("start");
        REQUIRE(waitUntil([&] { return window.samples() > 0; }));
        board.server.stop();
        CHECK(window.says("reconnecting", "Reconnecting"));
        samples = window.samples();
        board.server.start();
        CHECK(
            waitUntil([&] { return window.samples() > samples && !window.shown("reconnecting"); }));
        samples = window.samples();
        window.main.close();
        REQUIRE(waitUntil([&] { return !window.main.isVisible(); }));
    }
    const Window window;
    CHECK(window.says("waitingRuns", "was left running on board"));
    window.click("pickUp");
    CHECK(waitUntil([&] { return window.samples() > samples; }));
    CHECK(window.says("timer.duration", "1 h"));
    CHECK(window.shown("waitingRuns") == nullptr);
    window.stop();
    CHECK(latlabSays({"runs", "--json"}).json().at(0)["state"] == "stopped");
    CHECK(scratch.runEnds());
}

TEST_CASE("a run on a board that will not come back can be given up") {
    const Scratch scratch;
    RemoteBoard board(scratch);
    REQUIRE(latlabSays({"run", "--detach", "--target", "board", "--duration", "1min"}).status == 0);
    board.server.stop();
    const Window window;
    window.click("pickUpLater");
    window.goTo("Dashboard");
    CHECK(cellSays(window, 1, stateColumn, "waits"));
    window.click("pickUpAll");
    CHECK(cellSays(window, 1, stateColumn, "Reconnecting"));
    window.click("giveUp");
    window.click("accept");
    CHECK(cellSays(window, 1, stateColumn, "interrupted"));
}

TEST_CASE("a missed deadline raises one desktop notification") {
    const Scratch scratch;
    const std::string config = scratch.write(
        "bus.conf",
        "<busconfig><listen>unix:path=" + scratch.path("bus") +
            "</listen><policy context='default'><allow send_destination='*' eavesdrop='true'/>"
            "<allow eavesdrop='true'/><allow own='*'/></policy></busconfig>");
    Process bus({"dbus-daemon", "--config-file", config, "--nofork", "--print-address"});
    REQUIRE(bus.prints("unix:"));
    Process listener({"dbus-monitor", "--session"});
    REQUIRE(listener.prints("NameLost"));
    const Window window;
    window.goTo("Dashboard");
    window.type("durationForAll", "1 s");
    window.type("deadlineForAll", "1 ns");
    window.click("startAll");
    CHECK(listener.prints("This computer missed its deadline"));
    CHECK(cellSays(window, 0, stateColumn, "finished, missed 1 ns"));
    listener.signal(SIGTERM);
    const QString heard = QString::fromStdString(listener.finish().output);
    CHECK(heard.count("interface=org.freedesktop.Notifications; member=Notify") == 1);
}

TEST_CASE("a zoomed timeline pans and points to a maximum that is out of view") {
    const Scratch scratch;
    const Window window;
    window.click("start");
    REQUIRE(waitUntil([&] { return window.samples() > 0; }));
    holdWorker(scratch.processes("latlab-worker").at(0), 1s);
    auto* plot = window.find<app::TimelinePlot>();
    REQUIRE(waitUntil([&] { return plot->xAxis->range().upper > 10.5; }));
    window.stop();
    const auto press = [&](Qt::Key key, int times) {
        for (int i = 0; i < times; ++i) {
            const QCPRange before = plot->xAxis->range();
            QTest::keyClick(plot, key);
            REQUIRE(waitUntil([&] { return plot->xAxis->range() != before; }));
        }
    };
    press(Qt::Key_Plus, 3);
    press(Qt::Key_PageDown, 4);
    CHECK(plot->xAxis->range().size() < 3);
    CHECK(plot->maximumText().startsWith("◀ max"));
    press(Qt::Key_Home, 1);
    CHECK(plot->xAxis->range().lower == 0);
    CHECK(plot->maximumText().isEmpty());
}

TEST_CASE("a target that would end a run at logout is warned of") {
    const Scratch scratch;
    const MadeUpSystem system(scratch);
    system.write("/proc/thread-self/cgroup", "0::/user.slice/user-1000.slice/session-4.scope");
    const Window window;
    window.goTo("Dashboard");
    window.type("durationForAll", "1 h");
    window.click("startAll");
    CHECK(cellSays(window, 0, stateColumn, "Ends at logout"));
    window.goTo("Measure");
    window.stop();
    CHECK(window.says("logoutWarning", "KillUserProcesses"));
}
