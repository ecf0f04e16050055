// The Pendulum page, by clicks and by a presenter's keys.
#include "agent/common/util/text.h"
#include "agent/system/cpus.h"
#include "agent/system/scheduling.h"
#include "app/plots/pendulum_stage.h"
#include "app/plots/strip_chart.h"
#include "tests/support/catch.h"
#include "tests/support/process.h"
#include "tests/support/ssh_server.h"
#include "tests/support/window.h"

#include <QTest>
#include <filesystem>
#include <sched.h>

using namespace latlab;
using namespace latlab::test;

namespace {

void pressKey(Window& window, Qt::Key key) {
    window.main.activateWindow();
    REQUIRE(QTest::qWaitForWindowActive(&window.main));
    QTest::keyClick(&window.main, key);
}

bool canShowScenes() {
    return geteuid() == 0 && agent::tryScheduling({SCHED_FIFO, 99}) == 0 &&
           agent::usableCpus().size() > 1;
}

bool stageSays(const Window& window, const char* stage, const QString& title) {
    return waitUntil([&] {
        const app::StagePicture& picture = window.find<app::Stage>(stage)->picture();
        return picture.latencyNs && picture.title.contains(title);
    });
}

} // namespace

TEST_CASE("a scene's fall is replayed, exported, and replayed again with no target") {
    SKIP_UNLESS(canShowScenes(), "needs root and two CPUs");
    const Scratch scratch;
    {
        Window window;
        window.goTo("Pendulum");
        const auto* chart = window.find<app::StripChart>("latencyStrip");
        const std::int64_t shortLimitNs = chart->strip().limitNs;
        window.type("stage.interval", "30ms");
        window.click("startPendulum");
        CHECK(window.says("pendulumFailure", "needs a period of 7.20 ms or less"));
        CHECK(chart->strip().limitNs == 0);
        window.type("stage.interval", "4ms");
        window.type("stage.pole", "80");
        CHECK(chart->strip().limitNs > shortLimitNs);
        window.click("scene.inversion");
        CHECK(window.says("b.switch", "Priority inheritance"));
        window.click("startPendulum");
        const auto* stage = window.find<app::Stage>("stageB");
        REQUIRE(waitUntil([&] {
            return stage->picture().falls > 0 &&
                   stage->picture().latencyNs > stage->picture().limitNs;
        }));
        CHECK_FALSE(window.main.findChild<QAbstractButton*>("start")->isEnabled());
        window.click("b.switch");
        CHECK(stageSays(window, "stageB", "B · Priority inheritance"));
        window.click("nudge");
        window.click("replay");
        CHECK(window.says("pendulumCaption", "Fall "));
        CHECK(chart->strip().isReplay);
        window.click("exportFall");
        window.chooseFile(scratch.path("fall"));
        CHECK(window.says("fallSaved", "Saved fall.gif"));
        window.click("startPendulum");
        CHECK(window.says("pendulumHint", "Saved as run 1."));
    }
    const Json run = latlabSays({"show", "1", "--json"}).json();
    CHECK(run["deadline_ns"] == run["metrics"]["stall_limit_ns"]);
    CHECK_THAT(run["events"].dump(), has("nudge") && has("inherit") && has("fall"));
    const Window window;
    window.goTo("Runs");
    window.clickRow("runs", 0);
    window.click("open");
    window.click("replayFalls");
    CHECK(window.says("pendulumHint", "Recorded in run 1"));
    CHECK(window.says("pendulumCaption", "Fall 1 of"));
    CHECK(waitUntil([&] {
        return std::ranges::any_of(std::array{"stageA", "stageB"}, [&](const char* name) {
            return window.find<app::Stage>(name)->picture().alarm.startsWith("Fell ");
        });
    }));
    CHECK(scratch.processes("latlab-worker").empty());
}

TEST_CASE("a clicker steps through the scenes of a presentation") {
    SKIP_UNLESS(canShowScenes(), "needs root and two CPUs");
    const Scratch scratch;
    Window window;
    window.goTo("Pendulum");
    const int usualHeight = window.find("pendulumCaption")->fontMetrics().height();
    pressKey(window, Qt::Key_F);
    CHECK(window.main.isFullScreen());
    CHECK(window.shown("sidebar") == nullptr);
    CHECK(waitUntil(
        [&] { return window.find("pendulumCaption")->fontMetrics().height() > usualHeight; }));
    for (const auto& [before, after] : {std::pair("Normal thread", "Real-time priority"),
                                        {"Memory not locked", "Memory locked"},
                                        {"On the busy CPU", "On a free CPU"},
                                        {"Plain mutex", "Priority inheritance"}}) {
        pressKey(window, Qt::Key_PageDown);
        REQUIRE(stageSays(window, "stageB", before));
        CHECK(stageSays(window, "stageA", after));
        pressKey(window, Qt::Key_Right);
        REQUIRE(stageSays(window, "stageB", after));
    }
    pressKey(window, Qt::Key_PageUp);
    CHECK(stageSays(window, "stageB", "Plain mutex"));
    pressKey(window, Qt::Key_5);
    CHECK(window.says("pendulumFailure", "needs two targets"));
    CHECK(window.says("pendulumPractice", "two practice boards: 160 MB to download"));
    pressKey(window, Qt::Key_PageUp);
    CHECK(stageSays(window, "stageB", "Plain mutex"));
    pressKey(window, Qt::Key_Escape);
    CHECK_FALSE(window.main.isFullScreen());
    CHECK(window.shown("sidebar") != nullptr);
    for (const QLabel* label :
         window.main.findChild<QWidget*>("pendulumFailure")->findChildren<QLabel*>()) {
        CHECK(label->fontInfo().pixelSize() == window.main.fontInfo().pixelSize());
    }
    window.main.close();
    REQUIRE(waitUntil([&] { return !window.main.isVisible(); }));
    CHECK(latlabSays({"show", "5", "--json"}).json()["state"] == "stopped");
    CHECK(scratch.runEnds());
}

TEST_CASE("a target that cannot show a scene says why, and offers a practice board") {
    const Scratch scratch;
    const Window window;
    window.click("addBoard");
    window.pick("way", "A command, such as adb or a container's exec");
    window.type("viaCommand", "prlimit --rtprio=0:0 " + join(asOrdinaryUser(), " ") + " sh");
    window.type("targetName", "powerless");
    window.click("connect");
    REQUIRE(window.says("steps", "✓ Probe"));
    window.goTo("Pendulum");
    CHECK(window.says("pendulumFailure", "needs real-time priorities"));
    CHECK(window.says("pendulumPractice", "Use a practice board: 80 MB to download"));
    std::filesystem::create_directories(scratch.path("data/latency-lab/boards"));
    for (const std::string part : {"kernel", "image", "packages"}) {
        scratch.write("data/latency-lab/boards/rt." + part, "");
    }
    window.goTo("Connection");
    window.goTo("Pendulum");
    CHECK(window.says("pendulumPractice", "Use a practice board [P]"));
}

TEST_CASE("two practice boards stand side by side", "[long]") {
    const Scratch scratch;
    Window window;
    window.goTo("Pendulum");
    window.click("scene.kernels");
    window.click("pendulumPractice");
    window.click("startPendulum"); // while they boot
    REQUIRE(window.says("startPendulum", "Start"));
    pressKey(window, Qt::Key_PageDown);
    REQUIRE(waitUntil([&] { return window.find<app::Stage>("stageB")->picture().falls > 1; },
                      std::chrono::seconds(400)));
    CHECK(stageSays(window, "stageA", "A · PREEMPT_RT"));
    CHECK(stageSays(window, "stageB", "B · preempt=full"));
    CHECK(window.says("pendulumHint", "slow interrupt handler"));
    window.click("replay");
    CHECK(window.says("pendulumCaption", "fell after a stall"));
    window.click("startPendulum");
    CHECK(window.says("pendulumHint", " s. Saved as runs"));

    // A talk that is on a practice board gets its second board without a question.
    window.pick("a.target", "This computer");
    window.clickRow("targets", 1);
    window.click("startPendulum");
    CHECK(stageSays(window, "stageA", "A · PREEMPT_RT"));
    CHECK(window.says("startPendulum", "Stop"));
}
