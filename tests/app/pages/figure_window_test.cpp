// The figure editor, the choices of a comparison, and raw samples on the timeline.
#include "app/plots/tail_plot.h"
#include "app/plots/timeline_plot.h"
#include "tests/support/catch.h"
#include "tests/support/paper_runs.h"
#include "tests/support/process.h"
#include "tests/support/window.h"
#include <QTest>

using namespace latlab;
using namespace latlab::test;

namespace {

void selectRuns(const Window& window, int count) {
    window.goTo("Runs");
    REQUIRE(waitUntil([&] { return window.find<QTableView>("runs")->model()->rowCount() == 6; }));
    window.clickRow("runs", 0);
    window.clickRow("runs", count - 1, Qt::ShiftModifier);
}

void showEditorTab(const Window& window, const QString& title) {
    auto* tabs = window.find("exportDialog")->findChild<QTabBar*>();
    for (int i = 0; i < tabs->count(); ++i) {
        if (tabs->tabText(i) == title) {
            QTest::mouseClick(tabs, Qt::LeftButton, {}, tabs->tabRect(i).center());
        }
    }
}

void saveAs(const Window& window, const char* button, const std::string& path) {
    window.click(button);
    window.chooseFile(path);
    REQUIRE(window.says("exportStatus", path.substr(path.rfind('/'))));
}

} // namespace

TEST_CASE("a figure of three kernels by two loads is made in the window, and again by a script") {
    const Scratch scratch;
    storePaperRuns();
    const Window window;
    selectRuns(window, 6);
    window.click("compare");
    window.find("comparisonSummary");
    window.click("export");
    window.pick("export.style", "Paper");
    window.type("export.width", "150mm");
    showEditorTab(window, "Panels");
    window.pick("export.rows", "By loads");
    window.pick("export.columns", "By kernel");
    QTest::keyClicks(window.find("export.column-title"), "Oldest");
    showEditorTab(window, "Axes");
    window.type("export.x-label", "Wake-up");
    const double truePixels = 150 / 25.4 * window.main.screen()->physicalDotsPerInch();
    CHECK(waitUntil([&] {
        return std::abs(window.find<QLabel>("preview")->pixmap().deviceIndependentSize().width() -
                        truePixels) < 1.5;
    }));
    window.click("previewGrey");
    CHECK(waitUntil([&] { return window.find<QLabel>("preview")->pixmap().toImage().allGray(); }));
    window.click("copyCaption");
    CHECK_THAT(QGuiApplication::clipboard()->text().toStdString(),
               has("6.3, memory load: max 300 µs"));
    saveAs(window, "saveFigure", scratch.path("f.latfig"));
    saveAs(window, "save", scratch.path("window.svg"));
    const std::string svg = readFile(scratch.path("window.svg"));
    CHECK_THAT(svg, has("Oldest") && has("Wake-up") && has("disk load") && has("max 50.0 µs"));
    CHECK(latlabSays({"export", "--figure", scratch.path("f.latfig"), "--format", "svg", "-o", "-"})
              .output == svg);

    window.type("export.x-label", "Changed");
    window.click("openFigure");
    window.chooseFile(scratch.write("bad.latfig", "{}"));
    CHECK(window.says("exportFailure", "bad.latfig"));
    CHECK(window.text("export.x-label") == "Changed");
    window.click("openFigure");
    window.chooseFile(scratch.path("f.latfig"));
    CHECK(window.says("export.x-label", "Wake-up"));
}

TEST_CASE(
    "a comparison in the window takes a series, names and a dragged threshold into its export") {
    const Scratch scratch;
    storePaperRuns();
    const Window window;
    selectRuns(window, 2);
    window.click("compare");
    window.pick("comparedSeries", "CPU 1");
    window.click("nameCurves");
    window.type("curveName1", "Before");
    window.type("curveName2", "After");
    window.click("namesDone");
    CHECK(window.says("comparisonSummary", "250 µs for CPU 1 in \"Before\""));
    const QAbstractItemModel* table = window.find<QTableView>("comparedFigures")->model();
    const auto lastCell = [&](int row) {
        return table->index(row, table->columnCount() - 1).data().toString().toStdString();
    };
    window.type("threshold", "1us");
    CHECK(lastCell(0) == "1,000 (100.0%)");
    auto* tail = window.find<app::TailPlot>();
    const auto at = [tail](double ns) {
        return QPoint(qRound(tail->xAxis->coordToPixel(ns)), tail->height() / 2);
    };
    QTest::mousePress(tail, Qt::LeftButton, {}, at(100e3)); // the deadline's line
    QTest::mouseRelease(tail, Qt::LeftButton, {}, at(275e3));
    CHECK(lastCell(0) == "0");
    CHECK(lastCell(1) == "1 (0.10%)");

    window.click("export");
    window.pick("export.format", "Statistics for Markdown");
    showEditorTab(window, "Curves");
    window.type("export.label2", "Tuned");
    window.click("export.up2");
    const auto* text = window.find<QPlainTextEdit>("textPreview");
    CHECK(waitUntil([&] {
        return text->toPlainText().contains(
            QRegularExpression(R"(\| Tuned \| 1000 .*\n\| Before \| 1000 )"));
    }));
}

TEST_CASE("the window states the size of raw samples, and its timeline zooms down to them") {
    const Scratch scratch;
    const Window window;
    window.type("timer.duration", "1s");
    window.type("timer.threads", "1");
    window.type("timer.keep_samples", "all");
    CHECK(window.says("sampleSize", "about 4 kB"));
    window.click("start");
    REQUIRE(window.says("runTitle", "finished"));
    auto* timeline = window.find<app::TimelinePlot>();
    for (int step = 0; step < 3; ++step) {
        QTest::keyClick(timeline, Qt::Key_Plus);
    }
    const std::string rows = latlabSays({"export", "1", "--format", "samples", "-o", "-"}).output;
    const auto isRawSample = [&](const QCPCurveData& dot) {
        return rows.find('\n' + std::to_string(std::llround(dot.key * 1e9)) + ',') !=
               std::string::npos;
    };
    CHECK(waitUntil([&] {
        const QList<QCPCurve*> curves = timeline->findChildren<QCPCurve*>();
        const auto dots = std::ranges::find(curves, "samples", &QCPCurve::name);
        return dots != curves.end() && (*dots)->dataCount() > 0 &&
               (*dots)->dataCount() <= 1000 * timeline->xAxis->range().size() + 2 &&
               std::all_of((*dots)->data()->constBegin(), (*dots)->data()->constEnd(), isRawSample);
    }));
    CHECK(timeline->xAxis->range().size() < 0.2);
}
