// The Experiments page, with real clicks and the real agent on a made-up system.
#include "agent/common/util/text.h"
#include "tests/support/catch.h"
#include "tests/support/made_up_system.h"
#include "tests/support/process.h"
#include "tests/support/window.h"

#include <QComboBox>
#include <QDialog>
#include <QLineEdit>
#include <QTableView>
#include <QTest>

using namespace latlab;
using namespace latlab::test;

namespace {} // namespace

TEST_CASE("an experiment is stopped by closing the window and resumed in the next") {
    const Scratch scratch;
    const MadeUpSystem system(scratch);
    const Facts before = system.state();
    {
        Window window;
        window.goTo("Experiments");
        window.pick("experimentPreset", "Mitsubishi's four loads");
        CHECK(window.says("experimentStatus", "4 combinations × 10 rounds: about 7 min"));
        window.type("levels.0", "idle");
        CHECK(window.says("experimentStatus", "two or more values"));
        window.pick("factor.0", "Fix: CPU frequency");
        window.type("rounds", "4");
        window.type("timer.duration", "400ms");
        window.click("startExperiment");
        REQUIRE(window.says("experimentStatus", "Round 2"));
        window.goTo("Measure");
        CHECK_FALSE(window.find("start")->isEnabled());
        window.main.close();
        REQUIRE(waitUntil([&] { return !window.main.isVisible(); }));
        CHECK(system.state() == before);
    }
    const Window window;
    window.goTo("Experiments");
    CHECK(window.says("conclusion", "too few rounds"));
    window.click("resumeExperiment");
    REQUIRE(waitUntil([&] {
        return window.find<QComboBox>("storedExperiments")->currentText().endsWith("finished");
    }));
    CHECK_THAT(window.find("effects")->accessibleDescription().toStdString(),
               has("governor: off → on") && !has("too few"));
    CHECK(window.find<QTableView>("combinations")->model()->index(1, 1).data() == "4");
    CHECK(window.find("histogramGrid")->findChildren<QWidget*>("histogram").size() == 2);
    CHECK(system.state() == before);

    window.click("exportExperiment");
    window.chooseFile(scratch.path("result.csv"));
    CHECK(window.says("experimentSaved", "result.csv"));
    CHECK_THAT(readFile(scratch.path("result.csv")), has("effect,"));
    window.click("deleteExperiment");
    QTest::keyClick(window.find<QDialog>(), Qt::Key_Escape);
    CHECK(latlabSays({"experiment", "--list", "--json"}).json().size() == 1);
    window.click("deleteExperiment");
    window.click("accept");
    CHECK(waitUntil([&] { return window.shown("storedExperiments") == nullptr; }));
    CHECK(latlabSays({"runs", "--json"}).json().size() >= 8);
}

TEST_CASE("the window finds the one fix that matters and keeps it when asked", "[long]") {
    const Scratch scratch;
    const MadeUpSystem system(scratch);
    const Facts before = system.state();
    const std::string governor = cpuFile(1, "cpufreq/scaling_governor");
    // Unless the governor is fixed, this load stops the test for a while.
    const std::string stall =
        scratch.script("stall", "grep -q performance \"$LATLAB_SYSTEM_ROOT" + governor +
                                    "\" && exec sleep 60\n"
                                    "for id in $(pgrep -x latlab-worker); do\n"
                                    "    grep -qsF " +
                                    shellWord(scratch.path("")) +
                                    " /proc/$id/environ || continue\n"
                                    "    sleep 0.05; kill -STOP $id; sleep 0.2; kill -CONT $id\n"
                                    "done; exec sleep 60");
    const Window window;
    window.goTo("Experiments");
    window.clickTab("Tuning");
    CHECK(window.says("experimentStatus", "needs a deadline"));
    window.type("experimentDeadline", "100ms");
    window.type("budget", "2min");
    window.type("timer.duration", "400ms");
    window.click("load.scheduler");
    window.click("load.command");
    window.type("command.run", stall);
    window.click("startExperiment");
    REQUIRE(
        waitUntil([&] { return window.shown("keepTuning") != nullptr; }, std::chrono::minutes(4)));
    CHECK_THAT(window.text("conclusion"), has("CPU frequency"));
    CHECK(system.state() == before);
    window.click("keepTuning");
    CHECK(window.says("tuningStatus", "The tuning is applied"));
    CHECK(system.read(governor) == "performance");
    CHECK(latlabSays({"check", "--json"}).json()["tuning"].at(0)["owner"] == "kept");
}
