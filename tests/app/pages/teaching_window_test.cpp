// The Learn page, the practice board's form and the sample runs, by clicks and keys.
#include "agent/common/util/text.h"
#include "app/plots/pendulum_stage.h"
#include "core/model/practice_spec.h"
#include "tests/support/catch.h"
#include "tests/support/files.h"
#include "tests/support/process.h"
#include "tests/support/ssh_server.h"
#include "tests/support/stores.h"
#include "tests/support/window.h"

#include <QDialog>
#include <QTableView>
#include <qcustomplot.h>

using namespace latlab;
using namespace latlab::test;

namespace {

void openOwnLesson(const Window& window, const Scratch& scratch) {
    scratch.write("own/dot.svg", dataFile("lessons/dot.svg"));
    scratch.write("own/a.yaml", dataFile("lessons/format-1.yaml"));
    scratch.write("own/b.yaml", "format: 1\nid: b\ntitel: Oops\n");
    window.goTo("Learn");
    window.click("loadLessons");
    window.chooseFile(scratch.path("own"));
    CHECK(window.says("lessonProblem", "b.yaml, line 3"));
    window.click("lesson.own");
    CHECK(window.says("lessonTitle", "15. A lesson of one's own <b>"));
}

} // namespace

TEST_CASE("a lesson is taken by clicks and its progress is kept until it is reset") {
    const Scratch scratch;
    {
        const Window window;
        openOwnLesson(window, scratch);
        window.click("nextStep");
        window.click("carryOut");
        CHECK(window.says("stepFailure", "Make a prediction first"));
        window.click("choice2");
        window.type("lesson.interval", "soon");
        window.click("carryOut");
        CHECK(window.says("stepFailure", "interval"));
        window.type("lesson.interval", "100ms");
        window.click("carryOut");
        CHECK(window.says("explanation", "No difference"));
        CHECK(window.says("nextStep", "Skip this step")); // the goal is not met
        window.type("lesson.interval", "1ms");
        window.pick("lessonLength", "Long runs");
        window.click("carryOut");
        CHECK(window.says("lessonVerdict", "“The second”. The measurement confirms that"));
        CHECK(window.says("step2", "✓"));
        window.click("nextStep");
        window.click("choice1");
        CHECK(window.says("lessonVerdict", "Not quite"));
        window.click("choice2");
        CHECK(window.says("explanation", "That is why"));
    }
    const Window window;
    window.goTo("Learn");
    CHECK(window.says("lesson.own", "3 of 5 steps done"));
    window.click("lesson.own");
    CHECK(window.says("stepTitle", "Look"));
    window.click("carryOut");
    CHECK(window.says("explanation", "timers"));
    window.click("step2");
    CHECK(window.says("explanation", "as many"));
    CHECK(window.find<QCustomPlot>("histogram")->graphCount() == 3);
    window.click("allLessons");
    for (const auto& [name, content] :
         {std::pair("sheet.html", "data:image/png"), {"sheet.pdf", "/Subtype /Image"}}) {
        window.click("worksheet");
        window.chooseFile(scratch.path(name));
        CHECK(window.says("courseSummary", std::string("Saved ") + name));
        CHECK(contains(readFile(scratch.path(name)), content));
    }
    window.click("resetProgress");
    window.find<QDialog>()->accept();
    CHECK(window.says("lesson.own", "5 min"));
    CHECK(latlabSays({"runs", "--json"}).json().size() == 4);
}

TEST_CASE("a lesson's last step leads to the next lesson") {
    const Scratch scratch;
    const Window window;
    window.goTo("Learn");
    window.click("lesson.deadlines");
    window.click("step4");
    window.click("nextStep");
    CHECK(window.says("lessonTitle", "2. Clock sources"));
    CHECK(window.says("stepTitle", "Two kinds of clock"));
}

TEST_CASE("a step that is stopped or cannot start is not done") {
    SKIP_UNLESS(execute({"chrt", "-f", "80", "true"}).status == 0, "needs real-time rights");
    const Scratch scratch;
    const Window window;
    openOwnLesson(window, scratch);
    window.click("step5");
    const QByteArray path = qgetenv("PATH");
    qputenv("PATH", scratch.path("none").c_str());
    window.click("carryOut");
    CHECK(window.says("stepFailure", "needs QEMU"));
    qputenv("PATH", path);
    window.click("allLessons");
    window.click("lesson.evidence");
    window.click("step2");
    window.pick("lessonLength", "Long runs");
    window.click("choice1");
    window.click("carryOut");
    CHECK(window.says("stepStatus", "Measuring"));
    window.click("carryOut");
    CHECK(window.says("carryOut", "Run the experiment"));
    CHECK(window.says("nextStep", "Skip this step"));
    CHECK(scratch.runEnds());
}

TEST_CASE("a step that needs rights which the target lacks offers a practice board") {
    const Scratch scratch;
    Stores(defaultDatabasePath()).saveTarget(PracticeSpec{.counted = false}.target());
    const Window window;
    window.click("addBoard");
    window.pick("way", "A command, such as adb or a container's exec");
    window.type("viaCommand", "prlimit --rtprio=0:0 " + join(asOrdinaryUser(), " ") + " sh");
    window.type("targetName", "powerless");
    window.click("connect");
    REQUIRE(window.says("steps", "✓ Probe"));
    window.goTo("Learn");
    window.click("lesson.clocks");
    window.click("step3");
    CHECK(window.says("stepStatus", "needs a real-time priority"));
    CHECK(window.shown("carryOut") == nullptr);
    window.click("step4"); // its runs can do without
    CHECK(window.says("stepStatus", "Measures for"));
    window.click("step3");
    window.click("usePractice");
    CHECK(window.says("stepStatus", "practice board"));
    window.find("carryOut");
}

TEST_CASE("the sample runs can be compared at once") {
    const Scratch scratch;
    const Window window;
    window.goTo("Runs");
    window.click("samples");
    CHECK(window.says("runCount", "4 selected"));
    CHECK(window.shown("samples") == nullptr);
    window.click("compare");
    CHECK(waitUntil([&] { return window.find<QCustomPlot>("histogram")->graphCount() == 5; }));
}

TEST_CASE("a practice board is added in the window and is off when that closes", "[long]") {
    const Scratch scratch;
    {
        const Window window;
        window.click("addPractice");
        window.click("loadBoards");
        window.chooseFile(scratch.write("notes.latboards", "notes"));
        CHECK(window.says("boardFileFailure", "not a file of practice boards"));
        window.pick("practiceKernel", "Full preemption");
        window.click("connect");
        CHECK(window.says("steps", "Downloading"));
        REQUIRE(waitUntil([&] { return window.shown("goMeasure") != nullptr; },
                          std::chrono::seconds(400)));
        CHECK(window.says("boardFileStatus", "Three kernels"));
        window.goTo("Pendulum");
        window.click("startPendulum");
        // The board's time is counted in instructions, so no noise of this computer can decide it.
        REQUIRE(waitUntil([&] { return window.find<app::Stage>("stageB")->picture().falls > 0; },
                          std::chrono::seconds(120)));
        window.click("startPendulum");
        CHECK(window.says("pendulumHint", "A had 0 falls"));
        CHECK(scratch.processes("qemu-system-x86").size() == 1);
    }
    CHECK(scratch.processes("qemu-system-x86").empty());
    const Json run = latlabSays({"show", "1", "--json"}).json();
    CHECK(run["origin"] == "emulated");
    CHECK_THAT(run["facts"]["preempt"].get<std::string>(), has("(full)"));
}
