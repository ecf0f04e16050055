// Every page and dialog in a small window. $LATLAB_SCREENSHOTS names a folder for their pictures.
#include "app/widgets/theme.h"
#include "tests/support/catch.h"
#include "tests/support/made_up_system.h"
#include "tests/support/planting.h"
#include "tests/support/ssh_server.h"
#include "tests/support/window.h"

#include <QListWidget>
#include <QScrollArea>
#include <QTabBar>
#include <QTest>
#include <qcustomplot.h>

using namespace latlab;
using namespace latlab::test;

namespace {

constexpr QSize projector(1024, 600);

/// The widgets that are too small for their contents, or that reach out of their window.
std::string cutOffIn(const QWidget* window) {
    QStringList faults;
    for (const QWidget* widget : window->findChildren<QWidget*>()) {
        const auto* label = qobject_cast<const QLabel*>(widget);
        const auto* scroll = qobject_cast<const QScrollArea*>(widget);
        const bool needsItsWidth =
            qobject_cast<const QPushButton*>(widget) != nullptr ||
            qobject_cast<const QCheckBox*>(widget) != nullptr ||
            qobject_cast<const QTabBar*>(widget) != nullptr ||
            (label != nullptr && !label->wordWrap() && label->minimumWidth() == 0);
        const int needed =
            scroll != nullptr ? scroll->widget()->width()
            : needsItsWidth && widget->sizePolicy().horizontalPolicy() != QSizePolicy::Ignored
                ? widget->sizeHint().width()
                : 0;
        const bool losesLines = label != nullptr && label->wordWrap() &&
                                label->heightForWidth(label->width()) > label->height();
        if (widget->isVisible() && widget->window() == window &&
            (needed > widget->width() || losesLines ||
             widget->mapTo(window, widget->rect().topRight()).x() > window->width())) {
            faults << widget->metaObject()->className() + (' ' + widget->objectName()) + ' ' +
                          widget->property("text").toString().left(40);
        }
    }
    return faults.join('\n').toStdString();
}

double plottedFraction(const QWidget* window) {
    double area = 0;
    for (const QWidget* widget : window->findChildren<QWidget*>()) {
        if (qobject_cast<const QCustomPlot*>(widget) != nullptr ||
            QStringList{"effects", "schedule", "stageA", "stageB", "latencyStrip"}.contains(
                widget->objectName())) {
            const QRect seen = widget->visibleRegion().boundingRect();
            area += seen.width() * seen.height();
        }
    }
    return area / window->width() / window->height();
}

class Tour {
public:
    explicit Tour(const Scratch& scratch) : scratch(scratch) { window.main.resize(projector); }

    /// Checks the window, or else the dialog that is open.
    void look(const std::string& name) {
        CAPTURE(name);
        idleFor(std::chrono::milliseconds(400)); // for layouts and previews
        QWidget* dialog = window.shown<QDialog>({});
        QWidget* shown = dialog != nullptr ? dialog : &window.main;
        if (dialog != nullptr) {
            dialog->resize(dialog->size().boundedTo(projector - QSize(40, 60)));
            idleFor(std::chrono::milliseconds(400));
        }
        // A full HD screen at 200% has 960 by 540 points.
        const auto* pages =
            window.main.centralWidget()->findChild<QStackedWidget*>({}, Qt::FindDirectChildrenOnly);
        std::string sizes;
        for (int i = 0; i < pages->count(); ++i) {
            const QSize least = pages->widget(i)->minimumSizeHint();
            sizes += std::to_string(least.width()) + 'x' + std::to_string(least.height()) + ' ';
        }
        CAPTURE(sizes);
        CHECK(shown->minimumSizeHint().width() <= 960);
        CHECK(shown->minimumSizeHint().height() <= 540);
        CHECK(shown->size().boundedTo(projector) == shown->size());
        const std::string faults = cutOffIn(shown);
        CAPTURE(faults);
        CHECK(faults.empty());
        photograph(shown, name);
    }

    void lookAtResult(const std::string& name) {
        look(name);
        CAPTURE(name);
        CHECK(plottedFraction(&window.main) >= 0.5);
    }

    void lookAtDialog(const std::string& name) {
        auto* dialog = window.find<QDialog>();
        look(name);
        dialog->reject();
    }

    const Scratch& scratch;
    Window window;

private:
    static void photograph(QWidget* shown, const std::string& name) {
        const QString folder = qEnvironmentVariable("LATLAB_SCREENSHOTS");
        if (folder.isEmpty()) {
            return;
        }
        for (const auto& [suffix, appearance] :
             {std::pair("dark", app::Appearance::Dark), {"light", app::Appearance::Light}}) {
            app::applyAppearance(appearance);
            idleFor(std::chrono::milliseconds(300));
            shown->grab().save(folder + '/' + QString::fromStdString(name) + '-' + suffix + ".png");
        }
    }
};

void tourSetUp(Tour& tour) {
    const Window& window = tour.window;
    tour.look("measure-new");
    window.click("addBoard");
    tour.look("add-board");
    window.click("addPractice");
    tour.look("add-practice");
    window.click("disconnect");
    tour.look("connection");
    window.goTo("Checklist");
    REQUIRE(window.says("check", "Check again"));
    for (const char* tab : {"Summary", "Affinity", "Threads", "Changes"}) {
        window.clickTab(tab);
        tour.look(std::string("checklist-") + tab[0]);
    }
    window.goTo("Experiments");
    tour.look("experiments-new");
    window.find("experimentMode");
    window.clickTab("Worst load");
    tour.look("worst-load-new");
    window.clickTab("Compare");
    window.click("showSettings");
    window.goTo("Learn");
    tour.look("learn");
    window.click("lesson.priority");
    tour.look("lesson");
    window.click("step2");
    tour.look("lesson-code");
    window.click("step5");
    window.click("showHint");
    tour.look("exercise");
    window.click("allLessons");
    window.click("makeCourse");
    tour.lookAtDialog("make-course");
}

void tourGuide(Tour& tour) {
    const Window& window = tour.window;
    window.goTo("Guide");
    REQUIRE(window.says("suggestion", "The lab suggests CPU 1"));
    window.type("require.interval", "1ms");
    window.type("require.deadline", "5s");
    window.type("guideTrial", "100ms");
    tour.look("guide-requirement");
    window.click("guideNext");
    REQUIRE(window.says("guideStatus", "Next: Clock source"));
    tour.lookAtResult("guide-baseline");
    window.click("skipStep");
    REQUIRE(window.says("guideStatus", "Next: Priority"));
    window.click("skipStep");
    REQUIRE(window.says("guideStatus", "Next: Memory"));
    window.clickTab("Affinity");
    tour.look("guide-preview");
    window.click("guideNext");
    REQUIRE(window.says("guideStatus", "Next: Affinity"));
    tour.lookAtResult("guide-step");
    window.click("skipStep");
    REQUIRE(window.says("guideStatus", "Next: Other"));
    window.click("skipStep");
    REQUIRE(window.says("guideNext", "Confirm"));
    window.click("guideNext");
    window.find("guideReport");
    tour.lookAtResult("guide-result");
}

void tourResults(Tour& tour) {
    const Window& window = tour.window;
    window.goTo("Measure");
    window.click("start");
    REQUIRE(waitUntil([&] { return window.samples() > 1000; }));
    tour.look("measure");
    // On a noisy machine, a line on overruns or recurring spikes takes its room from the plots.
    double ofLine = 0;
    for (const QLabel* line : window.main.findChildren<QLabel*>("findings")) {
        ofLine += line->isVisible() ? 1.0 * line->height() / projector.height() : 0;
    }
    CHECK(plottedFraction(&window.main) + ofLine >= 0.5);
    window.stop();
    window.find("settings");
    tour.look("measure-unfolded");
    window.goTo("Runs");
    window.click("samples");
    REQUIRE(window.says("notice", "Imported"));
    REQUIRE(window.says("runCount", "4 selected"));
    tour.look("runs");
    window.click("compare");
    window.find("back");
    tour.lookAtResult("comparison");
    window.click("back");
    window.clickRow("runs", 0);
    window.click("open");
    window.find("back");
    tour.lookAtResult("run");
    window.click("export");
    tour.lookAtDialog("export");
    window.click("back");
    window.click("import");
    window.chooseFile(tour.scratch.write("numbers.csv", "12\n15\n11\n"));
    window.find("importPreview");
    tour.lookAtDialog("import");
    window.clickRow("runs", window.find<QTableView>("runs")->model()->rowCount() - 1);
    window.click("open");
    window.click("why");
    tour.lookAtResult("spikes");
    window.goTo("Dashboard");
    tour.lookAtResult("dashboard");
    window.goTo("Pendulum");
    tour.lookAtResult("pendulum");
}

void tourProgram(Tour& tour) {
    const Window& window = tour.window;
    window.goTo("Measure");
    window.pick("test", "Your own program");
    tour.look("program-new");
    window.click("pickProcess");
    tour.lookAtDialog("processes");
    window.type("application.launch", built("faulty") + " inversion,faults");
    window.type("application.duration", "3 s");
    window.type("deadline", "");
    window.click("start");
    REQUIRE(window.says("runTitle", "finished"));
    tour.lookAtResult("program");
    window.click("showSpikes");
    tour.lookAtResult("findings");
    window.click("showThreads");
    tour.look("threads");
}

void tourDialogs(Tour& tour) {
    const Window& window = tour.window;
    window.click("addBoard");
    const SshServer server(tour.scratch);
    window.type("address", server.address());
    window.click("connect");
    window.find("accept");
    tour.lookAtDialog("host-key");
    for (const auto& [entry, name] : {std::pair("&Manual", "manual"), {"Show &log", "log"}}) {
        const auto actions = window.main.findChildren<QAction*>();
        (*std::ranges::find(actions, entry, &QAction::text))->trigger();
        tour.lookAtDialog(name);
    }
}

} // namespace

TEST_CASE("every page and dialog is whole on a projector, and plots take half of a result") {
    SKIP_UNLESS(agentCanTrace(), "needs root, or warnings take the room of the plots");
    const Scratch scratch;
    REQUIRE(latlabSays({"run", "--cpus", "0", "--duration", "1s", "--explain-above", "25ms",
                        "--deadline", "25ms", "--load", "stall:length=60ms,count=1,delay=300ms"})
                .status == 1);
    const MadeUpSystem system(scratch);
    REQUIRE(latlabSays(
                {"experiment", "--vary", "priority=70,80", "--rounds", "3", "--duration", "100ms"})
                .status == 0);
    Tour tour(scratch);
    tourSetUp(tour);
    tourGuide(tour);
    tourResults(tour);
    tour.window.goTo("Experiments");
    tour.lookAtResult("experiment");
    tour.window.goTo("Plans");
    tour.look("plans-new");
    const std::string plan = scratch.write(
        "plan.yaml", "name: Sign-off\nsteps:\n- {name: Idle, loops: 100, deadline: 20s}");
    REQUIRE(latlabSays({"plan", "run", plan}).status == 0);
    tour.window.goTo("Runs");
    tour.window.goTo("Plans");
    REQUIRE(tour.window.says("planConclusion", "Passed"));
    tour.lookAtResult("plan");
    tour.window.clickTab("History");
    REQUIRE(tour.window.says("historyChange", "first result"));
    tour.lookAtResult("plan-history");
    tourDialogs(tour);
    app::applyAppearance(app::Appearance::Desktop);
}

TEST_CASE("every page and dialog is whole on a projector, for a followed program too") {
    SKIP_UNLESS(agentCanTrace(), "needs root, for tracing");
    const Scratch scratch;
    Tour tour(scratch);
    tourProgram(tour);
    app::applyAppearance(app::Appearance::Desktop);
}

TEST_CASE("the same at a scale of 200%", "[long]") {
    const Outcome outcome = execute(
        {"env", "QT_SCALE_FACTOR=2", built("window_tests"), "every page and dialog is whole*"});
    INFO(outcome.output);
    CHECK(outcome.status == 0);
}
