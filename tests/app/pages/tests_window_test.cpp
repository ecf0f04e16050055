// Choosing tests, loads and presets on the Measure page.

#include "app/plots/histogram_plot.h"
#include "tests/support/catch.h"
#include "tests/support/made_up_system.h"
#include "tests/support/process.h"
#include "tests/support/stores.h"
#include "tests/support/window.h"

#include <QTest>

using namespace latlab;
using namespace latlab::test;

namespace {

/// Through its pop-up list.
void pickFrom(const Window& window, const char* name, const QString& text) {
    auto* box = window.find<QComboBox>(name);
    QTest::mouseClick(box, Qt::LeftButton);
    REQUIRE(waitUntil([&] { return box->view()->isVisible() && box->findText(text) >= 0; }));
    QTest::keyClicks(box->view(), text.left(4));
    QTest::keyClick(box->view(), Qt::Key_Enter);
    REQUIRE(box->currentText() == text);
}

bool timelineSays(const Window& window, const QString& start) {
    return waitUntil([&] {
        return std::ranges::any_of(
            window.find("timeline")->findChildren<QCPItemText*>(),
            [&](const auto* label) { return label->visible() && label->text().startsWith(start); });
    });
}

} // namespace

TEST_CASE("jitter is introduced and then plotted on both sides of zero") {
    const Scratch scratch;
    const Window window;
    pickFrom(window, "test", "Jitter");
    CHECK(window.find("diagram")->accessibleName().startsWith("From one wake-up to the next"));
    window.type("jitter.interval", "2ms");
    window.type("jitter.duration", "500ms");
    window.click("start");
    REQUIRE(window.says("start", "Start"));
    CHECK(window.says("findings", "The period ran from"));
    const auto* histogram = window.find<app::HistogramPlot>();
    const Json total = latlabSays({"show", "1", "--json"}).json()["total"];
    CHECK(waitUntil([&] {
        return histogram->xAxis->range().lower < total["min_ns"] &&
               window.find<QCustomPlot>("timeline")->yAxis->range().lower < total["min_ns"];
    }));
    CHECK_FALSE(window.find("logAxis")->isEnabled());

    pickFrom(window, "test", "Timer");
    window.click("start");
    CHECK(waitUntil([&] { return histogram->xAxis->scaleType() == QCPAxis::stLogarithmic; }));
}

TEST_CASE("a test that the target lacks is greyed out with the option that it needs") {
    const Scratch scratch;
    const MadeUpSystem system(scratch);
    system.write("/sys/kernel/tracing/instances/.keep", "");
    system.write("/sys/kernel/tracing/available_tracers", "timerlat nop");
    const Window window;
    CHECK(window.says("lacking", "CONFIG_HWLAT_TRACER"));
    const auto* tests = window.find<QComboBox>("test");
    const auto item = [&](const char* label) {
        return tests->model()->index(tests->findText(label), 0);
    };
    CHECK_FALSE(item("Hardware latency").flags().testFlag(Qt::ItemIsEnabled));
    CHECK(
        item("Hardware latency").data(Qt::ToolTipRole).toString().contains("CONFIG_HWLAT_TRACER"));
    CHECK(item("Interrupt latency").flags().testFlag(Qt::ItemIsEnabled));
}

TEST_CASE("a load shows its rate and the timeline shows heat and a mark") {
    const Scratch scratch;
    const MadeUpSystem system(scratch);
    system.write("/sys/class/thermal/thermal_zone0/temp", "41000");
    const Window window;
    window.click("start");
    window.click("setUp.network");
    window.type("network.rate", "2");
    window.click("load.network");
    CHECK(window.says("rate.network", "bit/s"));
    window.type("mark", "<b>USB");
    QTest::keyClick(window.find("mark"), Qt::Key_Return);
    CHECK(timelineSays(window, "<b>USB"));
    CHECK(timelineSays(window, "41.0 °C"));
    window.click("load.command");
    CHECK(window.says("measureFailure", "no command"));
    window.type("command.run", "echo hello; exit 3");
    window.click("load.command");
    CHECK(window.says("warnings", "status 3"));
    window.click("details");
    CHECK(window.says("page", "hello"));
}

TEST_CASE("a load that has died stays chosen for the next run") {
    const Scratch scratch;
    Stores(defaultDatabasePath())
        .savePreset(presetOf(
            "Mine",
            makeRunRequest("timer", {{"policy", "other"}}, // which warns before the load does
                           {parseLoad("command:run=false")}, "", "")));
    const Window window;
    auto* presets = window.find<QComboBox>("preset");
    REQUIRE(waitUntil([&] { return presets->findText("Mine") > 0; }));
    pickFrom(window, "preset", "Mine");
    window.click("start");
    CHECK(window.says("warnings", "status 1"));
    window.stop();
    CHECK(presets->currentText() == "Mine");
    CHECK(window.find<QCheckBox>("load.command")->isChecked());
}

TEST_CASE("Stall now plants one stall or says why it cannot") {
    const Scratch scratch;
    const Window window;
    window.click("setUp.stall");
    window.type("stall.length", "30ms");
    window.click("start");
    REQUIRE(waitUntil([&] { return window.samples() > 0; }));
    window.click("stallNow");
    if (latlabSays({"show", "1", "--json"}).json()["facts"]["realtime_rights"] == "0") {
        CHECK(window.says("measureFailure", "priority 99"));
        return;
    }
    Json run;
    REQUIRE(waitUntil([&] {
        return (run = latlabSays({"show", "1", "--json"}).json())["events"].size() == 2;
    }));
    CHECK(run["events"][1]["kind"] == "load-done");
    CHECK(run["total"]["max_ns"] > 25'000'000);
    CHECK(timelineSays(window, "stall"));
}

TEST_CASE("a pasted cyclictest line fills the form and both lines follow the form") {
    const Scratch scratch;
    const Window window;
    window.click("showLines");
    pickFrom(window, "test", "Noise");
    CHECK(window.says("latlabLine", "latlab run --test noise --duration 1min"));
    CHECK(window.shown("cyclictestLine") == nullptr);
    window.type("paste", "cyclictest -p 150");
    QTest::keyClick(window.find("paste"), Qt::Key_Return);
    CHECK(window.says("pasteOutcome", "from 1 to 99"));
    CHECK(window.text("noise.priority") == "80"); // not the 15 that was typed on the way
    window.type("paste", "");
    QGuiApplication::clipboard()->setText(
        "sudo cyclictest -l100000 -m -n -Sp90 -i200 -h400 -q --smi\n");
    QTest::keyClick(window.find("paste"), Qt::Key_V, Qt::ControlModifier);
    CHECK(window.says("pasteOutcome", "no equivalent and are ignored: --smi"));
    CHECK(window.text("timer.priority") == "90");
    CHECK(window.text("timer.interval") == "200 µs");
    window.type("timer.priority", "70");
    window.click("load.memory");
    CHECK(window.says("cyclictestLine", "cyclictest -m -a -t -p70 -i200 -d0 -l100000"));
    CHECK(window.says("latlabLine", "--priority 70 --interval 200us --loops 100000 --load memory"));
}

TEST_CASE("a saved preset is there after a restart and for the command line") {
    const Scratch scratch;
    {
        const Window window;
        pickFrom(window, "test", "Page faults");
        window.type("page-fault.pages", "3");
        window.type("deadline", "1h");
        window.click("savePreset");
        window.type("newName", "Quick look");
        window.click("accept");
        REQUIRE(
            waitUntil([&] { return window.main.findChildren<QLineEdit*>("newName").size() == 1; }));
        CHECK(window.text("newName") == "Quick look"); // asked again
        window.type("newName", "My board");
        window.click("accept");
        REQUIRE(waitUntil([&] { return window.shown("deletePreset") != nullptr; }));
    }
    const Json run = latlabSays({"run", "--json", "--preset", "my board", "--loops", "2"}).json();
    CHECK(
        (run["test"] == "page-fault" && run["settings"]["pages"] == 3 && run["verdict"] == "met"));
    const Window window;
    REQUIRE(waitUntil([&] { return window.find<QComboBox>("preset")->findText("My board") > 0; }));
    pickFrom(window, "preset", "My board");
    CHECK(window.text("page-fault.pages") == "3");
    CHECK(window.text("deadline") == "1 h");
    window.click("deletePreset");
    window.click("accept");
    CHECK(waitUntil([&] { return window.find<QComboBox>("preset")->findText("My board") < 0; }));
}
