// The Plans page, with real clicks and the real agent.
#include "tests/support/catch.h"
#include "tests/support/process.h"
#include "tests/support/window.h"

#include <QComboBox>
#include <QDialog>
#include <QLabel>
#include <QTableView>
#include <QTest>

using namespace latlab;
using namespace latlab::test;

TEST_CASE("a plan is opened, stopped, resumed, accepted and exported in the window") {
    const Scratch scratch;
    const std::string text = "name: Sign-off\ngate: yes\nsteps:\n"
                             "- {name: First, set: {cpus: 0}, loops: 100, deadline: 20s}\n"
                             "- {name: Second, set: {cpus: 0}, duration: 3s, loads: "
                             "['command:run=sleep 9'], deadline: 20s}\n";
    const Window window;
    const auto shownEndsWith = [&](const char* end) {
        return waitUntil(
            [&] { return window.find<QComboBox>("storedPlans")->currentText().endsWith(end); });
    };
    window.goTo("Plans");
    window.click("openPlan");
    window.chooseFile(scratch.write("plan.yaml", text + "- {name: Third, loops: many}\n"));
    CHECK(window.says("planSteps", "line 6"));
    scratch.write("plan.yaml", text);
    CHECK(window.says("planSteps", "2. Second"));
    window.click("startPlan");
    CHECK(window.find<QDialog>()->findChildren<QLabel*>().at(1)->text().contains("sleep 9"));
    window.click("accept");
    REQUIRE(window.says("planStatus", "Step 2 of 2"));
    window.click("startPlan");
    REQUIRE(shownEndsWith("stopped"));
    window.click("resumePlan");
    window.click("accept");
    REQUIRE(shownEndsWith("no verdict"));
    CHECK(window.says("planConclusion", "no baseline yet"));
    window.click("acceptPlan");
    CHECK(window.says("planConclusion", "Passed on This computer: 2 steps."));

    window.click("exportPlan");
    window.chooseFile(scratch.path("result.xml"));
    CHECK(window.says("planSaved", "result.xml"));
    CHECK_THAT(readFile(scratch.path("result.xml")), has(R"(tests="2" failures="0" errors="0")"));

    scratch.write("plan.yaml", "name: Sign-off\nsteps:\n- {name: First, set: {cpus: 0, mlockall: "
                               "off}, loops: 100, deadline: 1ns}\n");
    window.click("startPlan");
    REQUIRE(shownEndsWith("failed"));
    window.clickTab("History");
    REQUIRE(window.says("historyChange", "Plan 2 · No conclusion against the result before"));
    const QAbstractItemModel* differences = window.find<QTableView>("historyDifferences")->model();
    CHECK(differences->match(differences->index(0, 1), Qt::DisplayRole, "mlockall").size() == 1);
    QWidget* chart = window.find("planHistory");
    QTest::mouseClick(chart, Qt::LeftButton, {}, {chart->width() / 4, chart->height() / 2});
    CHECK(window.says("historyChange", "This is the first result"));
    window.click("openStepRun");
    CHECK(window.says("runTitle", "First (plan 1)"));
}
