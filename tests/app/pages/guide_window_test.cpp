// The requirement, the guide, and the next step that each result offers, with real clicks.
#include "tests/support/board.h"
#include "tests/support/catch.h"
#include "tests/support/made_up_system.h"
#include "tests/support/paper_runs.h"
#include "tests/support/planting.h"
#include "tests/support/stores.h"
#include "tests/support/window.h"

#include <QApplication>
#include <QLineEdit>
#include <QMenu>
#include <QPushButton>
#include <QTableView>
#include <QTest>
#include <filesystem>
#include <qcustomplot.h>
#include <unistd.h>

using namespace latlab;
using namespace latlab::test;

namespace {

class ClickCounter : public QObject {
public:
    ClickCounter() { qApp->installEventFilter(this); }

    bool eventFilter(QObject* watched, QEvent* event) override {
        clicks += event->type() == QEvent::MouseButtonPress && watched->isWidgetType() ? 1 : 0;
        return false;
    }

    int clicks = 0;
};

/// Types into whichever field has the focus. A tab character moves on to the next one.
void typeBlind(const Window& window, const QString& text) {
    for (const QChar letter : text) {
        letter == '\t' ? QTest::keyClick(window.main.focusWidget(), Qt::Key_Tab)
                       : QTest::keyClicks(window.main.focusWidget(), letter);
    }
}

void awaitGuideStatus(const Window& window, const std::string& part) {
    REQUIRE(waitUntil(
        [&] {
            return contains(window.text("guideStatus"), part) ||
                   window.shown("guideFailure") != nullptr;
        },
        std::chrono::minutes(3)));
    const std::string failure =
        window.shown("guideFailure") == nullptr ? "" : window.text("guideFailure");
    REQUIRE_THAT(failure, Catch::Matchers::Equals(""));
}

void startShortGuide(const Window& window, const std::string& deadline) {
    window.goTo("Guide");
    window.type("require.interval", "2ms");
    window.type("require.deadline", deadline);
    window.type("guideTrial", "100ms");
    window.click("guideNext");
}

void skipSteps(const Window& window, const Words& titles) {
    for (const std::string& title : titles) {
        awaitGuideStatus(window, "Next: " + title);
        window.click("skipStep");
    }
}

int listedRows(const Window& window) {
    return window.find<QTableView>("runs")->model()->rowCount();
}

} // namespace

TEST_CASE("from a new board to a saved report takes at most twelve clicks", "[long]") {
    const Scratch scratch;
    const Board board({"--kernel", "plain"});
    const Target target = board.target();
    std::filesystem::create_directories(scratch.path(".ssh"));
    scratch.write(".ssh/config", "IdentityFile " + target.identityFile + '\n');
    const Window window;
    const ClickCounter counter;
    window.click("addBoard");
    typeBlind(window, QString::fromStdString(target.address));
    window.click("connect");
    window.click("accept"); // the host key
    window.click("goGuide");
    REQUIRE(window.says("suggestion", "The lab suggests CPU 1, the last core, because"));
    typeBlind(window, "1ms\t2s\t\t\t\t\t\t\t\t300ms");
    window.click("guideNext");
    for (const char* step :
         {"Clock source", "Priority", "Memory locking", "Affinity", "Other findings"}) {
        awaitGuideStatus(window, std::string("Next: ") + step);
        window.click("guideNext");
    }
    REQUIRE(
        waitUntil([&] { return window.shown("guideReport") != nullptr; }, std::chrono::minutes(3)));
    CHECK_THAT(window.text("requirement"),
               has("period 1 ms · deadline 2 s · CPU 1 · scheduler load") && !has("300"));
    window.click("guideReport");
    window.chooseFile(scratch.path("report.html"));
    REQUIRE(window.says("guideDone", "Saved"));
    CHECK(counter.clicks == 12);
    CHECK_THAT(readFile(scratch.path("report.html")), has("The deadline of 2 s was met") &&
                                                          has("mlockall(MCL_CURRENT") &&
                                                          has("taskset -c 1") && has("<svg"));
    CHECK(board.latlab({"check"}).json()["tuning"].empty());

    window.find<QPushButton>("guideMore")->menu()->actions().front()->trigger();
    window.type("cover.serial", "SN-42");
    window.click("coverDone");
    window.click("guideReport");
    window.chooseFile(scratch.path("signed.pdf"));
    REQUIRE(window.says("guideDone", "signed.pdf"));
    CHECK_THAT(textOfPdf(scratch.path("signed.pdf"), 1), has("SN-42") && has("to spare") &&
                                                             has("under the scheduler load") &&
                                                             has("Still open"));
}

TEST_CASE("the guide's steps are skipped and undone, and it continues after a restart") {
    const Scratch scratch;
    const MadeUpSystem system(scratch);
    const Facts before = system.state();
    {
        Window window;
        startShortGuide(window, "");
        CHECK(window.says("guideFailure", "needs a period and a deadline"));
        startShortGuide(window, "5s");
        skipSteps(window, {"Clock source", "Priority", "Memory locking", "Affinity"});
        awaitGuideStatus(window, "Next: Other findings. Apply the fixes for: ");
        window.click("guideNext");
        awaitGuideStatus(window, "round 2");
        CHECK(window.find("histogramGrid")->findChildren<QCustomPlot*>().size() == 2);
        window.main.close();
        REQUIRE(waitUntil([&] { return !window.main.isVisible(); }));
        CHECK(system.state() == before);
    }
    const Window window;
    window.goTo("Guide");
    REQUIRE(window.says("guideNext", "Continue"));
    window.click("guideNext");
    REQUIRE(
        waitUntil([&] { return window.shown("guideReport") != nullptr; }, std::chrono::minutes(3)));
    CHECK(system.state() == before);
    const auto stored = [] {
        return latlabSays({"tune", "guide", "--show", "1", "--json"}).json();
    };
    const Json whole = stored();
    CHECK(whole["steps"][4]["rounds"] == 6);

    const bool hasFixes = !whole["tuning"]["fixes"].empty(); // unless noise made them seem worse
    if (hasFixes) {
        window.click("guideKeep");
        REQUIRE(window.says("guideDone", "applied"));
    }
    CHECK((system.state() != before) == hasFixes);
    window.clickTab("Others");
    window.click("reviseStep");
    CHECK(window.says("guideConclusion", "Undone"));
    CHECK(waitUntil([&] { return system.state() == before; }));
    CHECK(stored()["tuning"]["fixes"].empty());
    window.click("reviseStep");
    REQUIRE(window.says("guideNext", "Result"));
    CHECK(stored() == whole); // nothing had to be measured again

    window.goTo("Runs");
    REQUIRE(waitUntil([&] { return window.shown("runs") != nullptr && listedRows(window) > 0; }));
    const int closed = listedRows(window); // a stopped trial is a run of its own
    CHECK(closed <= 2);
    window.clickRow("runs", 0);
    CHECK(listedRows(window) == closed + whole["trial_count"].get<int>());
    QTest::keyClick(window.find("runs"), Qt::Key_Left);
    CHECK(listedRows(window) == closed);
}

TEST_CASE("a guide that misses the deadline offers the traced run and a long run") {
    SKIP_UNLESS(agentCanTrace(), "needs root, for tracing");
    const Scratch scratch;
    REQUIRE(latlabSays(
                {"require", "--cpus", "0", "--load", "stall:length=60ms,period=400ms,delay=100ms"})
                .status == 0);
    const MadeUpSystem system(scratch);
    const Window window;
    REQUIRE(window.says("requirement", "stall load"));
    startShortGuide(window, "25ms");
    skipSteps(window, {"Clock source", "Priority", "Memory locking", "Affinity", "Other findings"});
    REQUIRE(window.says("guideNext", "Confirm"));
    window.click("guideNext");
    window.find("guideReport");
    CHECK_THAT(window.text("guideConclusion"), has("The deadline of 25 ms was missed"));
    CHECK(window.main.minimumSizeHint().width() <= 960);
    window.click("guideLongRun");
    CHECK(window.says("measureFailure", "set up for 12 hours"));
    CHECK(window.text("timer.duration") == "12 h");
    CHECK(window.text("timer.interval") == "2 ms");
    CHECK(window.text("deadline") == "25 ms");
    window.goTo("Guide");
    window.click("guideWhy");
    CHECK(window.says("spikeCount", "1 of "));
}

TEST_CASE("the requirement is stated once, and every page starts from it") {
    const Scratch scratch;
    const MadeUpSystem system(scratch);
    {
        const Window window;
        CHECK(window.says("requirement", "no requirement"));
        window.click("editRequirement");
        window.type("require.interval", "soon");
        window.click("saveRequirement");
        CHECK(window.says("guideFailure", "soon"));
        window.goTo("Measure");
        window.require(
            {{"interval", "2ms"}, {"deadline", "3s"}, {"cpus", "0"}, {"priority", "70"}});
        CHECK(window.find<QLineEdit>("timer.interval")->text() == "2 ms");
    }
    const Window window;
    CHECK(window.says("requirement",
                      "period 2 ms · deadline 3 s · CPU 0 · priority 70 · scheduler load"));
    CHECK(window.find<QLineEdit>("deadline")->text() == "3 s");
    window.goTo("Experiments");
    CHECK(window.find<QLineEdit>("experimentDeadline")->text() == "3 s");
    CHECK(window.find<QLineEdit>("timer.cpus")->text() == "0");
    window.goTo("Checklist");
    window.click("next.governor");
    window.click("apply.governor");
    REQUIRE(window.says("card.governor", "Temporary"));
    CHECK(system.read(cpuFile(0, "cpufreq/scaling_governor")) == "performance");
    window.click("confirm.governor");
    REQUIRE(waitUntil([&] { return window.samples() > 0; }));
    CHECK(window.shown("settings") == nullptr);
    window.stop();
    const Json run = latlabSays({"show", "1", "--json"}).json();
    CHECK(run["deadline_ns"] == 3'000'000'000);
    CHECK(run["settings"]["priority"] == 70);
    CHECK(run["settings"]["cpus"] == "0");
    CHECK(run["loads"].size() == 1);
    CHECK(run["tuning"].size() == 1);
}

TEST_CASE("the requirement's program is picked from the target's processes") {
    const Scratch scratch;
    const Process program({"sh", "-c", "printf planted-loop >/proc/$$/comm; sleep 60; true"});
    const Window window;
    window.goTo("Guide");
    window.click("pickProcess");
    const auto* processes = window.find<QTableView>("processes");
    REQUIRE(waitUntil([&] { return processes->model()->rowCount() > 1; }));
    window.type("processSearch", "planted-loop " + std::to_string(program.id()));
    window.click("accept");
    CHECK(window.text("require.process") == "planted-loop");
}

TEST_CASE("a round trip takes the requirement's period and allowance, and confirms a fix") {
    const Scratch scratch;
    const MadeUpSystem system(scratch);
    SKIP_UNLESS(geteuid() == 0, "needs root, for ICMP");
    Stores(defaultDatabasePath())
        .saveRequirement("local", checkedRequirement({.interval = "20ms",
                                                      .deadline = "3s",
                                                      .cpus = "0",
                                                      .allowedMisses = "2 in a row"}));
    const Window window;
    window.goTo("Measure");
    REQUIRE(window.says("requirement", "2 in a row"));
    window.pick("test", "Round trip to a device");
    CHECK(window.text("ping.interval") == "20 ms");
    CHECK(window.text("ping.allow_misses") == "2 in a row");

    window.type("ping.address", "127.0.0.1");

    window.click("start");
    REQUIRE(waitUntil([&] { return window.samples() > 0; }));
    window.stop();
    window.goTo("Checklist");
    window.click("next.governor");
    window.click("apply.governor");
    window.click("confirm.governor");
    REQUIRE(waitUntil([] { return latlabSays({"show", "2"}).status == 0; }));
    window.stop();
    const Json run = latlabSays({"show", "2", "--json"}).json();
    CHECK(run["settings"]["address"] == "127.0.0.1");
    CHECK(run["allowed_misses"] == "2 in a row");
}

TEST_CASE("a miss offers its cause, and a met deadline offers the report") {
    SKIP_UNLESS(agentCanTrace(), "needs root, for tracing");
    const Scratch scratch;
    REQUIRE(latlabSays({"run", "--cpus", "0", "--duration", "1s", "--deadline", "25ms", "--load",
                        "stall:length=60ms,count=1,delay=300ms"})
                .status == 1);
    REQUIRE(latlabSays({"run", "--duration", "100ms", "--deadline", "5s"}).status == 0);
    const Window window;
    window.goTo("Runs");
    window.clickRow("runs", 0);
    window.click("open");
    window.click("report");
    CHECK(window.find<QComboBox>("export.format")->currentText() == "Report as PDF");
    window.click("closeExport");
    CHECK(window.shown("why") == nullptr);
    window.click("back");
    window.clickRow("runs", 1);
    window.click("open");
    window.click("why");
    CHECK(window.says("spikeCount", "1 of "));
    REQUIRE(window.says("start", "Start"));
    CHECK_THAT(latlabSays({"show", "3", "--json"}).json()["spikes"].dump(), has("latlab-stall"));
}

TEST_CASE("one target's requirement does not stay in the forms for another") {
    const Scratch scratch;
    Stores store(defaultDatabasePath());
    store.saveTarget({.name = "bench", .address = "127.0.0.1:1"});
    store.saveRequirement("bench", checkedRequirement({"2ms", "50us", "3", "70", {"memory"}}));
    const Window window;
    REQUIRE(waitUntil(
        [&] { return window.find<QAbstractItemView>("targets")->model()->rowCount() == 2; }));
    for (const auto& [page, deadline] :
         {std::pair("Measure", "deadline"), {"Experiments", "experimentDeadline"}}) {
        window.goTo(page);
        const auto form = [&, field = deadline] {
            std::string text =
                window.find<QAbstractButton>("load.memory")->isChecked() ? "memory" : "idle";
            for (const char* name : {field, "timer.cpus", "timer.priority", "timer.interval"}) {
                text += ',' + window.text(name);
            }
            return text;
        };
        window.clickRow("targets", 1);
        CHECK(form() == "memory,50 µs,3,70,2 ms");
        window.clickRow("targets", 0);
        CHECK(form() == "idle,,,80,1 ms");
        window.type(deadline, "7 ms");
        window.clickRow("targets", 1);
        CHECK(form() == "memory,50 µs,3,70,2 ms");
        window.clickRow("targets", 0);
        CHECK(form() == "idle,7 ms,,80,1 ms");
    }
}
