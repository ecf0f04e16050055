// The Measure page.
#include "agent/common/util/text.h"
#include "app/plots/histogram_plot.h"
#include "tests/support/catch.h"
#include "tests/support/process.h"
#include "tests/support/window.h"

#include <QTest>
#include <csignal>

using namespace latlab;
using namespace latlab::test;
using app::HistogramPlot;

namespace {

void measureBriefly(const Window& window) {
    window.click("moreSettings");
    window.type("timer.threads", "2");
    window.type("timer.duration", "300ms");
    window.click("start");
    REQUIRE(window.says("start", "Start"));
    REQUIRE(waitUntil([&] { return window.samples() > 0; }));
    QTest::qWait(50);
}

} // namespace

TEST_CASE("Start fills the histogram and the stopped run is there after a restart") {
    const Scratch scratch;
    int samples = 0;
    {
        const Window window;
        window.click("start");
        const auto* histogram = window.find<HistogramPlot>();
        REQUIRE(waitUntil([&] { return plotted(histogram) > 0; }));
        const int early = plotted(histogram);
        REQUIRE(waitUntil([&] { return plotted(histogram) > early; }));
        CHECK(window.says("status", " left"));
        CHECK(latlabSays({"runs", "--json"}).json().at(0)["state"] == "running");
        CHECK(window.main.size() == QSize(1280, 720));
        window.stop();
        samples = latlabSays({"show", "1", "--json"}).json()["total"]["samples"];
        CHECK(waitUntil(
            [&] { return plotted(histogram) == samples && window.samples() == samples; }));
    }
    const Window window;
    window.goTo("Runs");
    const auto* runs = window.find<QTableView>("runs")->model();
    REQUIRE(runs->rowCount() == 1);
    CHECK(runs->index(0, 4).data().toString() == "stopped");
    window.click("open");
    CHECK(plotted(window.find<HistogramPlot>()) == samples);
    CHECK(window.samples() == samples);
}

TEST_CASE("a wrong setting is explained in place and stays as it was typed") {
    const Scratch scratch;
    const Window window;
    window.type("timer.priority", "200");
    window.click("start");
    CHECK(window.says("measureFailure", "from 1 to 99"));
    CHECK(window.text("timer.priority") == "200");
    CHECK(window.find("timer.priority")->property("role").toString() == "wrong");
    window.type("timer.priority", "20");
    window.type("timer.cpus", "999");
    window.click("start");
    CHECK(window.says("measureFailure", "CPU 999 does not exist"));
    window.type("timer.cpus", "");
    window.type("deadline", "1ns");
    measureBriefly(window);
    CHECK(window.shown("measureFailure") == nullptr);
    CHECK(window.says("verdict", "Missed the 1 ns deadline"));
}

TEST_CASE("a load ticked during a run starts and is marked on the timeline") {
    const Scratch scratch;
    const Window window;
    window.click("start");
    const auto* timeline = window.find<QCustomPlot>("timeline");
    window.click("load.cpu");
    CHECK(waitUntil([&] {
        return std::ranges::any_of(timeline->findChildren<QCPItemText*>(), [](const auto* label) {
            return label->visible() && label->text() == "cpu load";
        });
    }));
    CHECK_FALSE(scratch.processes("latlab-load").empty());
    window.click("load.cpu");
    CHECK(waitUntil([&] { return scratch.processes("latlab-load").empty(); }));

    window.click("setUp.cpu");
    window.type("cpu.cpus", "999");
    window.click("load.cpu");
    CHECK(window.says("measureFailure", "CPU 999"));
    CHECK_FALSE(window.find<QCheckBox>("load.cpu")->isChecked());
    CHECK(window.text("start") == "Stop");
}

TEST_CASE("the histogram zooms and reads out and hides series without hiding the maximum") {
    const Scratch scratch;
    const Window window;
    measureBriefly(window);
    auto* plot = window.find<HistogramPlot>();
    const int all = plotted(plot);
    window.click("linearAxis");
    CHECK(plot->xAxis->scaleType() == QCPAxis::stLinear);
    CHECK(plotted(plot) == all);
    window.click("logAxis");

    const auto peak = std::ranges::max(*plot->graph(0)->data(), {}, &QCPGraphData::value);
    const QPointF at(plot->xAxis->coordToPixel(peak.key) + 1.5, plot->height() / 2.0);
    QMouseEvent hover(QEvent::MouseMove, at, at, Qt::NoButton, {}, {});
    QApplication::sendEvent(plot, &hover);
    CHECK_THAT(plot->readOutText().toStdString(),
               has(": " + std::to_string(std::lround(peak.value))));

    const QPointF left(plot->axisRect()->left() + 2, at.y());
    QWheelEvent wheel(left, left, {}, {0, 120 * 30}, {}, {}, Qt::NoScrollPhase, false);
    QApplication::sendEvent(plot, &wheel);
    CHECK(plot->maximumText().toStdString() == "max " + window.text("maximum") + " →");
    window.click("resetZoom");
    CHECK(plotted(plot) == all);

    window.clickRow("figures", 1);
    CHECK_FALSE(plot->graph(0)->visible());
    CHECK_FALSE(window.find<QCustomPlot>("timeline")->graph(0)->visible());
    CHECK(plot->maximumText().toStdString() == "max " + window.text("maximum"));
}

TEST_CASE("many threads start as one curve and loops replace the preset's duration") {
    const Scratch scratch;
    const Window window;
    window.click("moreSettings");
    QWheelEvent wheel({5, 5}, {5, 5}, {}, {0, -120}, {}, {}, Qt::NoScrollPhase, false);
    QApplication::sendEvent(window.find("timer.policy"), &wheel);
    CHECK(window.find<QComboBox>("timer.policy")->currentText() == "fifo");
    window.type("timer.threads", "12");
    window.type("timer.loops", "50");
    window.click("start");
    const auto* plot = window.find<HistogramPlot>();
    REQUIRE(waitUntil([&] { return plotted(plot) == 600; }));
    CHECK((plot->graph(12)->visible() && !plot->graph(0)->visible()));
    auto* table = window.find<QTableWidget>("figures");
    const QPoint cell = table->visualItemRect(table->item(2, 3)).center();
    QTest::mouseClick(table->viewport(), Qt::LeftButton, {}, cell);
    QTest::mouseDClick(table->viewport(), Qt::LeftButton, {}, cell);
    CHECK(plot->graph(1)->visible());
    CHECK(plotted(plot) == 50);
}

TEST_CASE("a killed agent is reported beside the data and the next run works") {
    const Scratch scratch;
    const Window window;
    window.click("start");
    REQUIRE(waitUntil([&] { return window.samples() > 0; }));
    kill(scratch.processes("latlab-agent").at(0), SIGKILL);
    CHECK(window.says("runFailure", "killed by signal"));
    REQUIRE(window.says("start", "Start"));
    CHECK(window.samples() > 0);
    measureBriefly(window);
    CHECK(window.shown("runFailure") == nullptr);
}

TEST_CASE("a run without a verdict says why, in a colour of its own") {
    const Scratch scratch;
    const Window window;
    window.type("deadline", "1 min");
    window.click("start");
    REQUIRE(window.says("verdict", "Meeting the 1 min deadline so far"));
    CHECK(window.find("maximum")->property("role") == "good");
    CHECK(window.shown("verdictReasons") == nullptr);
    window.stop(); // before the preset's minute is over
    CHECK(window.says("verdict", "No verdict on the 1 min deadline, because the run ended early"));
    CHECK(window.says("verdictReasons", "of the 1 min that were requested"));
    CHECK(window.find("maximum")->property("role") == "undecided");
}

TEST_CASE("closing the window stops and keeps the run") {
    const Scratch scratch;
    Window window;
    window.click("load.scheduler");
    window.click("start");
    REQUIRE(waitUntil([&] { return window.samples() > 0; }));
    window.main.close();
    REQUIRE(waitUntil([&] { return !window.main.isVisible(); }));
    CHECK(latlabSays({"show", "1", "--json"}).json()["state"] == "stopped");
    CHECK(scratch.runEnds());
}

TEST_CASE("a damaged database is explained in the window") {
    const Scratch scratch;
    const Window window(scratch.write("notes.db", "these are my notes, not a database"));
    CHECK(window.says("measureFailure", "damaged"));
    window.find("measureFailure")->hide();
    window.click("start");
    CHECK(window.says("measureFailure", "damaged"));
    CHECK(readFile(scratch.path("notes.db")) == "these are my notes, not a database");
}

TEST_CASE("the window and its plots follow the system to a dark palette") {
    const Scratch scratch;
    const Window window;
    measureBriefly(window);
    const auto isDark = [&](const char* name) {
        return window.find(name)->grab().toImage().pixelColor(2, 2).lightness() < 100;
    };
    REQUIRE_FALSE(isDark("histogram"));
    const QPalette light = QApplication::palette();
    QPalette dark(QColor(0x31363b), QColor(0x2a2e32));
    dark.setColor(QPalette::Base, QColor(0x1b1e20));
    QApplication::setPalette(dark);
    CHECK(
        waitUntil([&] { return isDark("histogram") && isDark("sidebar") && isDark("settings"); }));
    QApplication::setPalette(light);
}

TEST_CASE("every preset starts a run and every setting has a tooltip") {
    const Scratch scratch;
    const Window window;
    auto* presets = window.find<QComboBox>("preset");
    REQUIRE(presets->count() > 1);
    for (int i = 0; i < presets->count(); ++i) {
        window.click("start");
        CHECK(waitUntil([&] { // this computer may have no RTC
            return contains(window.text("status"), " done") ||
                   (window.shown("measureFailure") != nullptr &&
                    contains(window.text("measureFailure"), "/dev/rtc0"));
        }));
        if (window.text("start") != "Start") {
            window.stop();
        }
        QTest::keyClick(presets, Qt::Key_Down);
    }
    const Json runs = latlabSays({"runs", "--json"}).json();
    const auto nth = [&](std::size_t number) { return runs.at(runs.size() - number); };
    CHECK(nth(2)["loads"].at(0)["name"] == "scheduler");
    CHECK(nth(4)["settings"]["loops"] == 100'000'000);
    CHECK((nth(6)["test"] == "thread-switch" && nth(6)["loads"].at(0)["name"] == "network"));
    CHECK((runs.at(1)["settings"]["cpus"] == "0" && runs.at(0)["settings"]["cpus"] != "0"));
    for (const QWidget* widget : window.main.findChildren<QWidget*>()) {
        if (widget->inherits("QLineEdit") || widget->inherits("QComboBox") ||
            widget->inherits("QCheckBox")) {
            CAPTURE(widget->objectName().toStdString());
            CHECK_FALSE(widget->toolTip().isEmpty());
        }
    }
}
