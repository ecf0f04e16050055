// The Checklist page, with real clicks and the real agent on a made-up system.
#include "app/widgets/theme.h"
#include "tests/support/board.h"
#include "tests/support/catch.h"
#include "tests/support/made_up_system.h"
#include "tests/support/stores.h"
#include "tests/support/window.h"

#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QTabBar>
#include <QTableView>
#include <QTest>
#include <filesystem>

using namespace latlab;
using namespace latlab::test;

namespace {

void settle(const Window& window) {
    REQUIRE(window.says("check", "Check again"));
}

void openChecklist(const Window& window) {
    window.goTo("Checklist");
    settle(window);
}

std::string cellOf(const Window& window, const QString& table, int row, int column) {
    return window.find<QTableView>(table)
        ->model()
        ->index(row, column)
        .data()
        .toString()
        .toStdString();
}

int rowWith(const Window& window, const QString& table, int column, const std::string& text) {
    for (int row = 0; row < window.find<QTableView>(table)->model()->rowCount(); ++row) {
        if (cellOf(window, table, row, column) == text) {
            return row;
        }
    }
    return -1;
}

std::string governorFile() {
    return cpuFile(1, "cpufreq/scaling_governor");
}

} // namespace

TEST_CASE("a fix in the window is a trial unless it is kept") {
    const Scratch scratch;
    const MadeUpSystem system(scratch);
    const std::string idleState = cpuFile(1, "cpuidle/state1/disable");
    {
        const Window window;
        openChecklist(window);
        window.click("next.governor");
        CHECK_THAT(window.text("card.governor"),
                   has("warn") && has("ondemand on CPU 1") && has("echo performance > "));
        for (const char* button : {"apply.governor", "undo.governor", "apply.governor"}) {
            window.click(button);
            settle(window);
            CHECK(system.read(governorFile()) == (button[0] == 'u' ? "ondemand" : "performance"));
        }
        CHECK_THAT(window.text("card.governor"), has("pass") && has("Temporary: 1 applied"));
        for (const char* button : {"apply.idle-states", "keep.idle-states"}) {
            window.click(button);
            settle(window);
        }
        CHECK_THAT(window.text("card.idle-states"), has("Kept: 1 applied"));
    }
    CHECK(waitUntil([&] { return system.read(governorFile()) == "ondemand"; }));
    CHECK(system.read(idleState) == "1");
}

TEST_CASE("all changes are shown before they are made and can be exported and undone") {
    const Scratch scratch;
    const MadeUpSystem system(scratch);
    const Facts before = system.state();
    const Window window;
    openChecklist(window);
    window.require({{"cpus", "1"}});
    settle(window);
    window.require({{"process", "ktimers/0"}});
    settle(window);
    window.click("reviewAll");
    CHECK(rowWith(window, "planned", 1, "IRQ 30 (eth0)") >= 0);
    CHECK(system.state() == before);
    window.click("applyReviewed");
    settle(window);
    CHECK(cellOf(window, "journal", rowWith(window, "journal", 1, "IRQ 30 (eth0)"), 4) ==
          "applied");
    CHECK_THAT(window.text("checklistNotes"), has("CPUs kept free of other tasks is refused"));
    CHECK(cellOf(window, "journal", rowWith(window, "journal", 1, "/proc/irq/default_smp_affinity"),
                 3) == "CPU 0");

    window.click("exportScript");
    auto* dialog = window.find<QFileDialog>();
    dialog->selectFile(QString::fromStdString(scratch.path("")));
    static_cast<QDialog*>(dialog)->accept();
    REQUIRE(window.says("exportText", "Wrote"));
    CHECK_THAT(readFile(scratch.path("latlab-tuning.sh")),
               has("\nmove_irqs 1 0\n") && !has("\nfree_cpus 1"));

    std::filesystem::remove_all(scratch.path("system/proc/41")); // the program ends
    window.click("undoAll");
    settle(window);
    CHECK(window.find<QTableView>("journal")->model()->rowCount() == 0);
    CHECK(system.state() == before);
}

TEST_CASE("a safeguard is changed only once its risk is ticked") {
    const Scratch scratch;
    const MadeUpSystem system(scratch);
    const std::string throttling = "/sys/kernel/debug/sched/fair_server/cpu1/runtime";
    system.write(throttling, "50000000");
    const Window window;
    openChecklist(window);
    window.click("reviewAll");
    CHECK(rowWith(window, "planned", 0, "Real-time throttling") == -1);
    window.click("applyReviewed");
    settle(window);
    window.clickTab("Priority");
    CHECK_THAT(window.text("card.rt-throttling"), has("Risk: ") && has("locks up its CPU"));
    CHECK_FALSE(window.find("apply.rt-throttling")->isEnabled());
    CHECK(system.read(throttling) == "50000000");
    window.click("acceptRisk.rt-throttling");
    window.click("apply.rt-throttling");
    settle(window);
    CHECK(system.read(throttling) == "0");
}

TEST_CASE("a step that does not apply gets no green tick") {
    const Scratch scratch;
    const MadeUpSystem system(scratch, stockSnapshot(1));
    const Window window;
    openChecklist(window);
    const auto* tabs = window.find<QTabBar>("checklistTabs");
    const auto colourOf = [&](int step) {
        return tabs->tabIcon(step).pixmap(64, 64).toImage().pixel(32, 6);
    };
    CHECK(colourOf(1) == app::Theme::current().good.rgb());
    CHECK(colourOf(4) == app::Theme::current().muted.rgb());
}

TEST_CASE("a tuning for other CPUs is undone before these are tuned") {
    const Scratch scratch;
    const MadeUpSystem system(scratch);
    const Window window;
    openChecklist(window);
    window.click("next.governor");
    window.click("apply.governor");
    settle(window);
    window.require({{"cpus", "0"}});
    settle(window);
    CHECK(window.shown("apply.governor") == nullptr);
    CHECK_THAT(window.text("checklistNotes"), has("made for other CPUs: CPU frequency"));
    window.click("undoOtherCpus");
    settle(window);
    window.click("apply.governor");
    settle(window);
    CHECK(system.read(governorFile()) == "ondemand");
    CHECK(system.read(cpuFile(0, "cpufreq/scaling_governor")) == "performance");
}

TEST_CASE("the CPU map chooses the CPUs and a wrong choice is explained in place") {
    const Scratch scratch;
    const MadeUpSystem system(scratch, stockSnapshot(4));
    const Window window;
    openChecklist(window);
    window.click("cpu.2");
    settle(window);
    CHECK_THAT(window.text("nextSteps"), has("CPUs 2-3 are open"));
    window.require({{"cpus", "9"}});
    CHECK(window.says("checklistFailure", "no online CPU 9"));
    CHECK(window.says("requirement", "CPU 9"));
    window.click("measureChosen");
    CHECK(window.find<QLineEdit>("timer.cpus")->text() == "2-3");
}

TEST_CASE("the four steps follow each other and names from the target stay text") {
    const Scratch scratch;
    Snapshot snapshot = stockSnapshot(2);
    snapshot.threads.push_back({77, 77, "<h1>a) (b", false, false, "fifo", 99, "0-1"});
    const MadeUpSystem system(scratch, snapshot);
    const Window window;
    openChecklist(window);
    window.clickTab("Clock");
    for (const char* card :
         {"card.clocksource", "card.priority", "card.memory-lock", "card.affinity"}) {
        CHECK_THAT(window.text(card), has("From "));
        window.click("nextStep");
    }
    window.clickTab("Priority");
    CHECK_THAT(window.text("card.competing-tasks"), has("<h1>a) (b (FIFO 99"));
    for (const QLabel* label : window.find("card.competing-tasks")->findChildren<QLabel*>()) {
        CHECK(label->textFormat() == Qt::PlainText);
    }
}

TEST_CASE("after a reboot the window offers the last run again") {
    const Scratch scratch;
    const MadeUpSystem system(scratch);
    REQUIRE(latlabSays({"run", "--loops", "7", "--interval", "3ms", "--set", "threads=1"}).status ==
            0);
    latlabSays({"check"});
    system.write("/proc/sys/kernel/random/boot_id", "second");
    const Window window;
    openChecklist(window);
    window.click("repeatRun");
    CHECK(waitUntil([&] { return window.samples() == 7; }));
    CHECK(window.find<QLineEdit>("timer.interval")->text() == "3 ms");
}

TEST_CASE("the page copes with 256 CPUs and thousands of threads") {
    const Scratch scratch;
    const MadeUpSystem system(scratch, hugeSnapshot());
    const Window window;
    openChecklist(window);
    CHECK(window.find<QAbstractButton>("cpu.255")->isChecked());
    CHECK(window.main.width() == 1280);
    window.clickTab("Threads");
    CHECK(window.find<QTableView>("ladder")->model()->rowCount() > 5000);
}

TEST_CASE("the ladder reorders a real kernel's threads until the window disconnects", "[long]") {
    const Scratch scratch;
    const Board board;
    REQUIRE(board.latlab({"check"}).json().contains("checks")); // trusts the host key
    Stores(defaultDatabasePath()).saveTarget(board.target());
    const std::string priority = "awk '/eth0/ { print $40 }' /proc/[0-9]*/stat 2>/dev/null; true";
    const Window window;
    REQUIRE(waitUntil(
        [&] { return window.find<QAbstractItemView>("targets")->model()->rowCount() == 2; }));
    window.clickRow("targets", 1);
    window.goTo("Checklist");
    window.click("check");
    settle(window);
    window.clickTab("Threads");
    window.clickRow("ladder", rowWith(window, "ladder", 1, "irq/10-eth0"));
    window.click("moveUp");
    window.click("moveUp");
    CHECK(rowWith(window, "ladder", 1, "irq/10-eth0") ==
          rowWith(window, "ladder", 1, "Your real-time work") - 1);
    CHECK(board.shell(priority) == "50");
    window.type("thread.cpus", "9");
    CHECK(window.says("ladderFailure", "no online CPU 9"));
    window.type("thread.cpus", "0");
    window.click("applyThreads");
    settle(window);
    CHECK(board.shell(priority) == "81");
    window.goTo("Connection");
    CHECK_THAT(window.text("disconnect"), has("undo changes"));
    window.click("disconnect");
    CHECK(waitUntil([&] { return board.shell(priority) == "50"; }));
}

TEST_CASE("the Devices step takes the names of devices, and applies their fixes") {
    const Scratch scratch;
    const MadeUpSystem system(scratch);
    const std::string timer = "/sys/class/net/eth0/gro_flush_timeout";
    system.write(timer, "20000");
    const Window window;
    openChecklist(window);
    window.clickTab("Devices");
    window.type("loopDevices", "eth0");
    CHECK(window.shown("card.net-deferral") == nullptr);
    window.click("nameDevices");
    CHECK(window.says("card.devices", "eth0 has IRQ 30"));
    window.click("apply.net-deferral");
    CHECK(window.says("card.net-deferral", "gro_flush_timeout is 0"));
    CHECK(system.read(timer) == "0");
    CHECK(latlabSays({"require", "--json"}).json()["devices"] == Json{"eth0"});
}
