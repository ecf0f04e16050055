// From picking a running program to a finding and its schedule, by clicks.
#include "app/plots/schedule_view.h"
#include "tests/support/catch.h"
#include "tests/support/planting.h"
#include "tests/support/window.h"

#include <QTableView>
#include <QTest>
#include <QWheelEvent>

using namespace latlab;
using namespace latlab::test;

TEST_CASE("a picked program shows its finding, its threads and a schedule that zooms") {
    SKIP_UNLESS(agentCanTrace(), "needs root, for tracing");
    const Scratch scratch;
    const Process program({built("faulty"), "inversion"});
    const Window window;
    window.pick("test", "Your own program");
    window.click("pickProcess");
    const auto* processes = window.find<QTableView>("processes");
    REQUIRE(waitUntil([&] { return processes->model()->rowCount() > 1; }));
    window.type("processSearch", "faulty " + std::to_string(program.id()));
    window.click("accept");
    window.type("application.duration", "3 s");
    window.click("start");
    REQUIRE(window.says("verdict", "control missed its 10 ms deadline"));
    REQUIRE(window.says("runTitle", "finished"));

    window.click("why");
    const QAbstractItemModel* findings = window.find<QTableView>("causes")->model();
    const QModelIndexList planted =
        findings->match(findings->index(0, 0), Qt::DisplayRole, "control: Priority inversion");
    REQUIRE(planted.size() == 1);
    window.clickRow("causes", planted[0].row());
    CHECK(window.says("findingFix", "held by logger"));
    auto* schedule = window.find<app::ScheduleView>("schedule");
    schedule->repaint();
    CHECK_THAT(schedule->accessibleDescription().toStdString(),
               has("CPU 0") && has("control") && has("planner") && has("logger"));
    QWheelEvent wheel(schedule->rect().center(), {}, {}, {0, 480}, {}, {}, Qt::NoScrollPhase,
                      false);
    QApplication::sendEvent(schedule, &wheel);
    const auto zoomed = schedule->zoom().value();
    QTest::keyClick(schedule, Qt::Key_Right);
    CHECK(schedule->zoom().value().from > zoomed.from);
    CHECK(schedule->zoom().value().size() == Approx(zoomed.size()));
    window.click("resetZoom");
    CHECK_FALSE(schedule->zoom());

    window.click("showThreads");
    CHECK(window.find<QTableView>("threads")->model()->rowCount() >= 3);
    CHECK(window.says("estimates", "estimates from observed times"));
}
