// The Runs page: the list, a stretch of a run, comparing, importing and exporting.
#include "agent/common/util/text.h"
#include "app/figures/exporting.h"
#include "app/plots/histogram_plot.h"
#include "tests/support/catch.h"
#include "tests/support/files.h"
#include "tests/support/process.h"
#include "tests/support/samples.h"
#include "tests/support/stores.h"
#include "tests/support/window.h"

#include <QTableWidget>
#include <QTest>
#include <set>
#include <sys/stat.h>

using namespace latlab;
using namespace latlab::test;

namespace {

std::vector<Update> storeRun(const std::string& name, const std::string& target,
                             const std::string& kernel, std::size_t updates) {
    Random random(updates);
    Run run = emptyRun(2);
    run.name = name;
    run.target = target;
    run.facts = {{"kernel_release", kernel}};
    auto all = randomUpdates(random, updates, 2);
    all.back().ending = Ending{};
    Stores store(defaultDatabasePath());
    store.append(store.createRun(run), all);
    return all;
}

bool lists(const Window& window, const std::string& ids) {
    const auto* model = window.main.findChild<QTableView*>("runs")->model();
    return waitUntil([&] {
        std::string shown;
        for (int row = 0; row < model->rowCount(); ++row) {
            shown += model->index(row, 0).data().toString().toStdString();
        }
        return shown == ids;
    });
}

Json storedRuns() {
    return latlabSays({"runs", "--json"}).json();
}

void dropOn(Window& window, const std::string& path) {
    QMimeData data;
    data.setUrls({QUrl::fromLocalFile(QString::fromStdString(path))});
    QDragEnterEvent enter({600, 300}, Qt::CopyAction | Qt::MoveAction, &data, Qt::LeftButton,
                          Qt::ShiftModifier);
    QApplication::sendEvent(&window.main, &enter);
    QDropEvent drop({600, 300}, Qt::CopyAction | Qt::MoveAction, &data, Qt::LeftButton,
                    Qt::ShiftModifier);
    QApplication::sendEvent(&window.main, &drop);
    CHECK(drop.dropAction() == Qt::CopyAction);
}

} // namespace

TEST_CASE("runs are searched, filtered, sorted and labelled") {
    const Scratch scratch;
    storeRun("Baseline", "pi", "6.1", 30);
    storeRun("Tuned", "pi", "6.1-rt", 10);
    storeRun("Älter", "bone", "6.1-rt", 20);
    const Window window;
    window.goTo("Runs");
    REQUIRE(lists(window, "321"));
    window.pick("filter.kernel", "6.1-rt");
    CHECK(lists(window, "32"));
    window.pick("filter.target", "pi");
    CHECK(lists(window, "2"));
    window.type("runName", "<b>x</b>");
    window.type("runTags", "night, best");
    QTest::keyClicks(window.find("runNotes"), "Fan replaced");
    window.pick("filter.kernel", "Any kernel");
    window.pick("filter.target", "Any target");
    window.clickRow("runs", 2); // at once, before the notes were stored
    window.pick("filter.tag", "night");
    CHECK(lists(window, "2"));
    const Json stored = storedRuns().at(1);
    CHECK(std::tuple(stored["name"], stored["tags"], stored["notes"]) ==
          std::tuple("<b>x</b>", Json{"best", "night"}, "Fan replaced"));
    window.pick("filter.tag", "Any tag");
    window.type("search", "fan PI");
    CHECK(lists(window, "2"));
    window.type("search", "nothing");
    CHECK(window.says("page", "No run matches"));
    window.type("search", "");
    auto* header = window.find<QTableView>("runs")->horizontalHeader();
    QTest::mouseClick(header->viewport(), Qt::LeftButton, {},
                      {header->sectionViewportPosition(6) + 20, 8});
    CHECK(lists(window, "231")); // by length

    window.clickRow("runs", 0);
    window.type("runTags", std::string(70, 't'));
    window.clickRow("runs", 1);
    CHECK(window.says("labelsFailure", "Run 2 is not changed"));
    CHECK(window.find<QLineEdit>("runTags")->text().size() == 70);
    window.clickRow("runs", 0);
    window.click("open");
    window.click("details");
    CHECK(window.says("page", "<b>x</b>"));
    for (const QLabel* label : window.main.findChildren<QLabel*>()) {
        CHECK((label->textFormat() == Qt::PlainText || label->text().isEmpty()));
    }
}

TEST_CASE("notes that cannot be stored stay in their field") {
    const Scratch scratch;
    storeRun("First", "pi", "6.1", 5);
    storeRun("Second", "pi", "6.1", 5);
    chmod(defaultDatabasePath().c_str(), 0444);
    const Window window;
    window.goTo("Runs");
    REQUIRE(lists(window, "21"));
    QTest::keyClicks(window.find("runNotes"), "Precious");
    window.clickRow("runs", 1);
    CHECK(window.says("labelsFailure", "read-only"));
    CHECK(window.find<QPlainTextEdit>("runNotes")->toPlainText() == "Precious");
}

TEST_CASE("a deletion can be undone until the window closes") {
    const Scratch scratch;
    {
        const Window window;
        window.goTo("Runs");
        for (int i = 0; i < 3; ++i) { // by another program, while the page is open
            storeRun("Run", "pi", "6.1", 5);
        }
        REQUIRE(lists(window, "321"));
        window.clickRow("runs", 0);
        window.clickRow("runs", 2, Qt::ControlModifier);
        window.click("delete");
        REQUIRE(lists(window, "2"));
        window.click("delete");
        CHECK(window.says("page", "No runs yet"));
        CHECK(storedRuns().empty());
        window.click("undo");
        REQUIRE(lists(window, "2"));
    }
    Stores store(defaultDatabasePath());
    CHECK(store.loadWhole(2).slices.size() > 4);
    CHECK(failureOf([&] { store.loadRun(1); }).id == "no-such-run");
}

TEST_CASE("Run again measures again, but only fills in a run for an unknown target") {
    const Scratch scratch;
    REQUIRE(latlabSays({"run", "--loops", "40", "--priority", "33", "--name", "Mine"}).status == 0);
    storeRun("Elsewhere", "pi", "6.1", 5);
    const Window window;
    window.goTo("Runs");
    REQUIRE(lists(window, "21"));
    window.click("again");
    CHECK(waitUntil([&] { return window.shown("start") != nullptr; }));
    CHECK(window.says("page", "pi is not among your targets"));
    window.goTo("Runs");
    window.clickRow("runs", 1);
    window.click("again");
    REQUIRE(waitUntil(
        [&] { return storedRuns().size() == 3 && storedRuns()[0]["state"] == "finished"; }));
    CHECK(storedRuns()[0]["settings"] == storedRuns()[2]["settings"]);
}

TEST_CASE("dragging over the timeline shows that stretch, in whole slices") {
    const Scratch scratch;
    const auto updates = storeRun("Run", "pi", "6.1", 100);
    const auto samplesIn = [&](std::size_t first, std::size_t end) {
        int count = 0;
        for (const Update& update : std::span(updates).subspan(first, end - first)) {
            count += static_cast<int>(update.slices[0].moments.samples +
                                      update.slices[1].moments.samples);
        }
        return count;
    };
    const Window window;
    window.goTo("Runs");
    window.click("open");
    const auto* histogram = window.find<app::HistogramPlot>();
    auto* timeline = window.find<QCustomPlot>("timeline");
    REQUIRE(waitUntil([&] { return plotted(histogram) == samplesIn(0, 100); }));
    const auto* tail = window.find<QCustomPlot>("tail");
    const auto last = *(tail->graph(0)->data()->constEnd() - 1);
    const Moments first = Stores(defaultDatabasePath()).loadRun(1).series[0].tally.moments;
    CHECK(std::pair(last.key, last.value) ==
          std::pair(static_cast<double>(first.maxNs), 1 / static_cast<double>(first.samples)));

    const auto at = [&](double seconds) {
        return QPoint(qRound(timeline->xAxis->coordToPixel(seconds)), 30);
    };
    QTest::mousePress(timeline, Qt::LeftButton, {}, at(4.55));
    QTest::mouseRelease(timeline, Qt::LeftButton, {}, at(2.05));
    CHECK(window.says("page", "Showing 2.0 s to 4.6 s"));
    CHECK(std::pair(plotted(histogram), window.samples()) ==
          std::pair(samplesIn(20, 46), samplesIn(20, 46)));
    QTest::keyClick(timeline, Qt::Key_Right, Qt::ShiftModifier);
    CHECK(window.says("page", "Showing 2.0 s to 4.8 s"));
    window.click("wholeRun");
    CHECK(plotted(histogram) == samplesIn(0, 100));
}

TEST_CASE("selected runs are compared, overlaid or stacked, with what differed") {
    const Scratch scratch;
    storeRun("Short", "pi", "6.1", 20);
    storeRun("Long", "pi", "6.1-rt", 200);
    const Window window;
    window.goTo("Runs");
    REQUIRE(lists(window, "21"));
    window.clickRow("runs", 1, Qt::ShiftModifier);
    window.click("compare");
    CHECK(window.says("comparisonSummary", "differed in kernel"));
    CHECK(window.says("comparisonWarnings", "B lasted 20 s and A only 2.0 s"));
    const auto* plot = window.find<app::HistogramPlot>();
    for (const int run : {0, 1}) {
        double fraction = 0;
        for (const QCPGraphData& bar : *plot->graph(run)->data()) {
            fraction += bar.value > plot->yAxis->range().lower ? bar.value : 0;
        }
        CHECK(fraction == Approx(1));
    }
    window.click("counts");
    window.click("stacked");
    CHECK(plotted(plot) == storedRuns()[1]["total"]["samples"]);
    window.pick("reference", "BeagleBone Black, timer");
    CHECK(window.says("credit", "Toyooka"));
    CHECK(window.find("comparedRuns")->accessibleName() == "A: Short, B: Long");
    window.click("showTables");
    window.clickTab("What differed");
    CHECK(window.find<QTableView>("differences")->model()->index(0, 3).data() == "6.1-rt");
    window.pick("baseline", "Run 1: Short");
    QTest::keyClick(window.find("baseline"), Qt::Key_Down);
    CHECK(window.says("comparisonWarnings", "A lasted 20 s"));
}

TEST_CASE("files come in by dialog, by drop and by paste, and a missing unit is asked for") {
    const Scratch scratch;
    Window window;
    dropOn(window, dataPath("cyclictest-histogram.txt"));
    CHECK(window.says("maximum", "5.29 ms"));
    CHECK(window.says("warnings", "159 overflows"));
    CHECK(window.shown("timeline") == nullptr);
    window.click("back");
    window.click("import");
    window.chooseFile(dataPath("cyclictest-ns-histogram.txt"));
    CHECK(window.says("previewNotes", "line 61"));
    CHECK(window.shown("previewRows") == nullptr);
    window.pick("importUnit", "Nanoseconds");
    CHECK(window.says("previewResult", "maximum 259 µs"));
    window.click("acceptImport");
    CHECK(window.says("maximum", "259 µs"));
    window.click("back");
    QGuiApplication::clipboard()->setText("5\n7\n");
    window.click("paste");
    CHECK(window.says("previewResult", "2 samples. Choose their unit."));
    CHECK_FALSE(window.find("acceptImport")->isEnabled());
    window.pick("importUnit", "Milliseconds");
    CHECK(window.says("previewResult", "maximum 7.00 ms"));
    window.click("acceptImport");
    CHECK(window.says("maximum", "7.00 ms"));
    CHECK(storedRuns().size() == 3);

    REQUIRE(mkfifo(scratch.path("never").c_str(), 0600) == 0);
    dropOn(window, scratch.path("never"));
    CHECK(window.says("importing", "Reading never"));
    window.click("cancelImport");
    CHECK(waitUntil([&] { return window.shown("importing") == nullptr; }));
    CHECK(storedRuns().size() == 3);
}

TEST_CASE("the preview asks for a decimal mark that the numbers do not tell") {
    const Scratch scratch;
    Window window;
    dropOn(window, scratch.write("commas.csv", "12,5\n480,75\n13,25\n"));
    CHECK(window.says("previewNotes", "Choose the decimal mark."));
    window.pick("importDecimal", "Comma (1.234,5)");
    CHECK(window.says("previewResult", "3 samples"));
    CHECK(window.find<QTableWidget>("previewRows")->item(1, 0)->text() == "480,75");
    window.pick("importUnit", "Microseconds");
    CHECK(window.says("previewResult", "maximum 481 µs"));
}

TEST_CASE("a table is previewed before it is stored, and the choices hold for its like") {
    const Scratch scratch;
    Window window;
    const std::string table = "time,irq_latency_us,thread_latency_us\n1,4,12\n2,6,900\n";
    const std::string first = scratch.write("first.csv", table);
    dropOn(window, first);
    CHECK(window.says("previewNotes", "could be in any of the columns"));
    window.click("cancelPreview");
    CHECK(waitUntil([&] { return window.shown("importPreview") == nullptr; }));
    CHECK(storedRuns().empty());

    auto* files = new QMimeData;
    files->setUrls({QUrl::fromLocalFile(QString::fromStdString(first)),
                    QUrl::fromLocalFile(
                        QString::fromStdString(scratch.write("second.csv", table + "3,1,950\n")))});
    QGuiApplication::clipboard()->setMimeData(files);
    window.click("paste");
    auto* rows = window.find<QTableWidget>("previewRows");
    CHECK(rows->item(1, 2)->text() == "900");
    QTest::mouseClick(rows->viewport(), Qt::LeftButton, {},
                      rows->visualItemRect(rows->item(0, 1)).center());
    CHECK(window.says("previewResult", "2 samples, maximum 6.00 µs"));
    window.pick("importColumn", "thread_latency_us");
    CHECK(window.says("previewResult", "maximum 900 µs"));
    window.pick("importUnit", "Nanoseconds");
    CHECK(window.says("previewResult", "maximum 900 ns"));
    window.click("acceptImport");
    CHECK(window.says("notice", "Imported"));
    std::set<std::int64_t> maxima;
    for (const Json& run : storedRuns()) {
        maxima.insert(run["total"]["max_ns"].get<std::int64_t>());
    }
    CHECK(maxima == std::set<std::int64_t>{900, 950});
}

TEST_CASE("an export is previewed, copied and saved, and its failure is explained") {
    const Scratch scratch;
    storeRun("=1+1", "pi", "6.1", 50);
    const Window window;
    window.goTo("Runs");
    window.click("open");
    window.click("export");
    const auto* preview = window.find<QLabel>("preview");
    CHECK(waitUntil([&] { return preview->pixmap().width() > 300; }));
    window.type("export.width", "900px");
    window.type("export.height", "9px");
    CHECK(window.says("exportFailure", "900x9"));
    window.type("export.height", "500px");
    window.click("copy");
    CHECK(
        waitUntil([] { return QGuiApplication::clipboard()->image().size() == QSize(900, 500); }));
    window.click("save");
    window.chooseFile(scratch.path("plot"));
    REQUIRE(window.says("exportStatus", "Saved"));
    const QImage image(QString::fromStdString(scratch.path("plot.png")));
    int inked = 0;
    for (int pixel = 0; pixel < image.width() * image.height(); ++pixel) {
        inked += image.pixelColor(pixel % 900, pixel / 900) ==
                         app::Theme::forExport(false).seriesPen(1).color()
                     ? 1
                     : 0;
    }
    CHECK((inked > 300 && image.pixelColor(0, 0) == Qt::white));

    window.pick("export.format", "Data as CSV");
    const auto* text = window.find<QPlainTextEdit>("textPreview");
    CHECK(waitUntil([&] { return text->toPlainText().contains("\"'=1+1\""); }));
    window.click("save");
    window.chooseFile(scratch.path("sent.latlab"));
    REQUIRE(window.says("exportStatus", "sent.latlab"));
    CHECK(imported(readFile(scratch.path("sent.latlab"))).name == "=1+1");
}

TEST_CASE("an exported plot with a CPU hidden still gives the whole run's maximum") {
    Run run = emptyRun(2);
    Update update{.to = 1,
                  .endNs = 1'000'000'000,
                  .slices = {tallyOf({5000}), tallyOf({777'000})},
                  .ending = Ending{}};
    run.apply(update);
    const app::TypedFigure typed{
        {"plot", {GENERATE("histogram", "tail", "timeline", "cdf", "box")}},
        {"style", {GENERATE("slide", "paper", "report")}},
        {"series", {run.series[0].info.name}}};
    CAPTURE(typed);
    const std::string svg = app::prepareExport(std::make_shared<std::vector<Run>>(1, run),
                                               exportFormatFor("svg", ""), typed)();
    CHECK_THAT(svg, has("With the hidden series") && has("max 777 µs"));
}
