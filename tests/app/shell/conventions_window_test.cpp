// What any desktop program owes its user: menus, keys, a tab order, names for a screen reader, and
// a window that opens as it was left.
#include "agent/common/util/text.h"
#include "core/util/log.h"
#include "tests/support/catch.h"
#include "tests/support/process.h"
#include "tests/support/stores.h"
#include "tests/support/window.h"

#include <QAccessible>
#include <QApplication>
#include <QComboBox>
#include <QDir>
#include <QLineEdit>
#include <QListWidget>
#include <QMenuBar>
#include <QPlainTextEdit>
#include <QScrollArea>
#include <QTest>
#include <QTextBlock>
#include <QTextBrowser>

using namespace latlab;
using namespace latlab::test;

namespace {

/// Opens the entry's menu, and clicks it. Returns whether it was enabled.
bool chooseEntry(Window& window, const QString& text) {
    auto* bar = window.main.findChild<QMenuBar*>();
    for (QAction* title : bar->actions()) {
        QMenu* menu = title->menu();
        for (QAction* entry : menu->actions()) {
            if (entry->text().remove('&').section('\t', 0, 0) == text) {
                QTest::mouseClick(bar, Qt::LeftButton, {}, bar->actionGeometry(title).center());
                REQUIRE(waitUntil([&] { return menu->isVisible(); }));
                const bool enabled = entry->isEnabled();
                if (enabled) { // Qt 6.8 ignores a click in a menu unless the mouse has moved
                    menu->setActiveAction(entry);
                    QTest::keyClick(menu, Qt::Key_Return);
                }
                menu->close();
                return enabled;
            }
        }
    }
    throw std::runtime_error("no menu has " + text.toStdString());
}

void activate(Window& window) {
    QCoreApplication::processEvents(); // a menu that has closed gives up the focus
    window.main.activateWindow();
    REQUIRE(
        waitUntil([&] { return QGuiApplication::focusWindow() == window.main.windowHandle(); }));
}

std::string spokenName(QWidget* widget) {
    QAccessibleInterface* face = QAccessible::queryAccessibleInterface(widget);
    // On Linux, a combo box's own name is its choice.
    return (qobject_cast<QComboBox*>(widget) != nullptr ? widget->accessibleName()
                                                        : face->text(QAccessible::Name))
        .toStdString();
}

std::string described(QWidget* widget) {
    return widget->metaObject()->className() + (' ' + widget->objectName().toStdString()) + " \"" +
           spokenName(widget) + '"';
}

/// Whether the eye has to go back: up in one column, or left in one row.
bool liesBefore(const QWidget* next, const QWidget* last) {
    const QRect to(next->mapToGlobal(QPoint()), next->size());
    const QRect from(last->mapToGlobal(QPoint()), last->size());
    const bool sameRow = to.top() < from.center().y() && from.top() < to.center().y();
    const bool sameColumn = to.left() < from.right() && from.left() < to.right();
    return (sameRow && to.right() < from.left()) || (sameColumn && to.bottom() < from.top());
}

bool scrollsApart(const QWidget* next, const QWidget* last) {
    return std::ranges::any_of(last->window()->findChildren<QScrollArea*>(), [&](const auto* area) {
        return area->isAncestorOf(last) && !area->isAncestorOf(next);
    });
}

/// Presses Tab once around the window, and lists what is wrong on the way.
std::string tabAround(Window& window) {
    activate(window);
    idleFor(std::chrono::milliseconds(100)); // for the layouts
    QWidget* first = window.find("targets");
    first->setFocus();
    std::string faults;
    for (int presses = 0; presses < 300; ++presses) {
        QWidget* last = QApplication::focusWidget();
        QTest::keyClick(last, Qt::Key_Tab);
        QWidget* next = QApplication::focusWidget();
        if (next == first) {
            return presses < 4 ? "the page has no control" : faults;
        }
        if (next == last) {
            return faults + "Tab does not leave " + described(last);
        }
        if (spokenName(next).empty()) {
            faults += "no name: " + described(next) + " after " + described(last) + '\n';
        }
        if (liesBefore(next, last) && !scrollsApart(next, last)) {
            faults += "backwards: " + described(last) + " to " + described(next) + '\n';
        }
    }
    return faults + "Tab never comes round";
}

} // namespace

TEST_CASE("About shows the licences") {
    const Scratch scratch;
    Window window;
    REQUIRE(chooseEntry(window, "About Latency Lab"));
    window.click("showLicences");
    CHECK_THAT(window.find("licences")->findChild<QPlainTextEdit*>()->toPlainText().toStdString(),
               has("QCustomPlot") && has("MIT"));
}

TEST_CASE("a menu's entry works the shown page's control, and is grey without one") {
    const Scratch scratch;
    Window window;
    CHECK_FALSE(chooseEntry(window, "Export…"));
    CHECK(chooseEntry(window, "Start or stop"));
    REQUIRE(waitUntil([&] { return window.samples() > 0; }));
    activate(window);
    QTest::keyClick(&window.main, Qt::Key_F5);
    REQUIRE(window.says("start", "Start"));

    chooseEntry(window, "Runs");
    REQUIRE(window.says("runCount", "1 run"));
    CHECK_FALSE(chooseEntry(window, "Start or stop"));
    window.clickRow("runs", 0);
    CHECK_FALSE(chooseEntry(window, "Compare"));
    CHECK(chooseEntry(window, "Delete runs"));
    CHECK(window.says("notice", "Deleted run 1"));
    CHECK(chooseEntry(window, "Undo deletion"));
    CHECK(window.says("notice", "Restored run 1"));

    CHECK(chooseEntry(window, "Add a board…"));
    CHECK(window.find<QListWidget>("pages")->currentRow() == 0);
    activate(window);
    QTest::keyClick(&window.main, Qt::Key_O, Qt::ControlModifier);
    window.chooseFile(LATLAB_SOURCE_DIR "/resources/samples.latlab");
    CHECK(window.says("notice", "Imported"));
}

TEST_CASE("Tab goes round every page in reading order, and each stop has a name") {
    const Scratch scratch;
    Window window;
    const auto check = [&](const std::string& where) {
        const std::string faults = tabAround(window);
        INFO(where + ": " + faults);
        CHECK(faults.empty());
    };
    const auto checkPages = [&] {
        const auto* pages = window.find<QListWidget>("pages");
        for (int row = 0; row < pages->count(); ++row) {
            window.clickRow("pages", row);
            check(pages->item(row)->text().toStdString());
        }
    };
    window.click("start");
    REQUIRE(waitUntil([&] { return window.samples() > 0; }));
    window.stop();
    checkPages();
    window.goTo("Runs");
    window.click("samples");
    REQUIRE(window.says("notice", "Imported"));
    REQUIRE(window.says("runCount", "4 selected"));
    window.click("compare");
    window.find("back");
    check("a comparison");
    window.click("back");
    window.clickRow("runs", 0);
    check("a chosen run");
    window.click("addBoard");
    check("a new board");
    window.click("addPractice");
    check("a practice board");
}

TEST_CASE("the window opens as it was left") {
    const Scratch scratch;
    const QString file = QString::fromStdString(scratch.path("window.ini"));
    Stores(defaultDatabasePath()).saveTarget({.name = "bench, 2", .address = "127.0.0.1:1"}, "");
    {
        Window window;
        window.main.resize(1200, 700);
        REQUIRE(waitUntil([&] { return window.find<QListWidget>("targets")->count() == 2; }));
        window.clickRow("targets", 1);
        window.type("deadline", "200 us");
        window.type("timer.interval", "250 us");
        window.goTo("Pendulum");
        window.type("stage.pole", "80");
        window.type("stage.interval", "soon");
        window.goTo("Runs");
        chooseEntry(window, "Dark");
        window.main.state().write(file);
        chooseEntry(window, "Colours of the desktop");
        CHECK_FALSE(app::Theme::current().dark);
    }
    Window window;
    window.main.restore(app::WindowState::read(file));
    CHECK(waitUntil(
        [&] { return window.main.grab().toImage().pixelColor(3, 300).lightness() < 80; }));
    CHECK(window.main.height() == 700);
    CHECK(window.find<QListWidget>("pages")->currentItem()->text() == "Runs");
    CHECK(waitUntil([&] { return window.find<QListWidget>("targets")->currentRow() == 1; }));
    window.goTo("Measure");
    CHECK(window.text("deadline").starts_with("200"));
    CHECK(window.text("timer.interval").starts_with("250"));
    window.goTo("Pendulum");
    CHECK(window.text("stage.pole") == "80");
    CHECK(window.text("stage.interval").starts_with("4"));
    chooseEntry(window, "Colours of the desktop");
}

TEST_CASE("a damaged memory of the window is as good as none") {
    const Scratch scratch;
    Window window;
    const auto before = window.main.state();
    const std::string settings = GENERATE("{", "[]", R"("{\"test\": \"gone\"}")");
    window.main.restore(app::WindowState::read(QString::fromStdString(scratch.write(
        "window.ini", "geometry=x\nappearance=7\npage=Gone\ntarget=gone\nsettings=" + settings))));
    idleFor(std::chrono::milliseconds(50));
    const auto after = window.main.state();
    CHECK(std::tie(after.appearance, after.page, after.target, after.settings) ==
          std::tie(before.appearance, before.page, before.target, before.settings));
}

TEST_CASE("the log is shown as it grows, and saved with the versions") {
    const Scratch scratch;
    Window window;
    activate(window);
    chooseEntry(window, "Show log");
    const auto* text = window.find<QPlainTextEdit>("logText");
    logInfo(appLog, "<b>A later line</b>");
    CHECK(
        waitUntil([&] { return text->toPlainText().contains("latlab.app: <b>A later line</b>"); }));
    window.click("saveLog");
    window.chooseFile(scratch.path("log.txt"));
    REQUIRE(
        waitUntil([&] { return QFile::exists(QString::fromStdString(scratch.path("log.txt"))); }));
    CHECK_THAT(readFile(scratch.path("log.txt")), has("Latency Lab " LATLAB_VERSION) &&
                                                      has(qVersion()) && has("libssh") &&
                                                      has("latlab.store: Opening"));
}

TEST_CASE("F1 opens the manual, and each link in it leads to a page or a heading") {
    const Scratch scratch;
    Window window;
    activate(window);
    QTest::keyClick(&window.main, Qt::Key_F1);
    auto* manual = window.find<QTextBrowser>("manual");
    std::vector links{manual->source()};
    chooseEntry(window, "Keyboard shortcuts");
    links.push_back(manual->source());
    for (std::size_t i = 0; i < links.size(); ++i) {
        const QUrl link = links[i];
        INFO(link.toString().toStdString());
        REQUIRE(QFile::exists(':' + link.path()));
        manual->setSource(link);
        QStringList headings{""};
        for (QTextBlock block = manual->document()->begin(); block.isValid();
             block = block.next()) {
            for (const auto& range : block.textFormats()) {
                headings += range.format.anchorNames();
                const QUrl next = link.resolved(range.format.anchorHref());
                if (!range.format.anchorHref().isEmpty() && next.scheme() == "qrc" &&
                    std::ranges::count(links, next) == 0) {
                    links.push_back(next);
                }
            }
        }
        CHECK(headings.contains(link.fragment()));
    }
    for (const QString& page : QDir(LATLAB_SOURCE_DIR "/docs").entryList({"*.md"})) {
        INFO(page.toStdString());
        CHECK(std::ranges::count(links, page, [](const QUrl& url) { return url.fileName(); }) > 0);
    }
}
