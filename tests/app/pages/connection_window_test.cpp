// Adding a board in the window.
#include "tests/support/catch.h"
#include "tests/support/console_wire.h"
#include "tests/support/ssh_server.h"
#include "tests/support/stores.h"
#include "tests/support/window.h"

#include <QCheckBox>
#include <QDialog>
#include <QLineEdit>
#include <QListWidget>
#include <QTest>

using namespace latlab;
using namespace latlab::test;

namespace {

void answerPassword(const Window& window, const char* password) {
    QLineEdit* input = nullptr;
    REQUIRE(waitUntil([&] {
        const auto* dialog = window.shown<QDialog>({});
        return dialog != nullptr && (input = dialog->findChild<QLineEdit*>()) != nullptr;
    }));
    CHECK(input->echoMode() == QLineEdit::Password);
    QTest::keyClicks(input, password);
    window.click("accept");
}

} // namespace

TEST_CASE("a board is added and trusted and measured and still known after a restart") {
    const Scratch scratch;
    SshServer server(scratch, "PasswordAuthentication yes");
    {
        const Window window;
        window.click("addBoard");
        window.type("address", "not an address");
        window.click("connect");
        CHECK(window.says("formFailure", "is not an address"));
        CHECK(window.text("address") == "not an address");
        window.type("address", server.address());
        window.type("targetName", "bench");
        window.click("connect");
        window.click("accept");
        answerPassword(window, "wrong");
        answerPassword(window, SshServer::password);
        CHECK(window.says("steps", "✓ Probe"));
        window.click("goMeasure");
        window.click("start");
        REQUIRE(waitUntil([&] { return window.samples() > 0; }));
        CHECK(window.says("warnings", "normal thread"));
        window.stop();
        CHECK(latlabSays({"show", "1", "--json"}).json()["target"] == "bench");
    }
    server.reflash();
    const Window window;
    REQUIRE(waitUntil([&] { return window.find<QListWidget>("targets")->count() == 2; }));
    window.clickRow("targets", 1);
    window.click("start");
    CHECK_FALSE(window.find("accept")->isEnabled());
    window.click("reject");
    CHECK(window.says("measureFailure", "has changed"));
    CHECK(window.says("steps", "✕ Identify"));
    window.clickRow("targets", 0);
    CHECK(window.shown("measureFailure") == nullptr);
    window.clickRow("targets", 1);

    window.click("start");
    QTest::keyClick(window.find<QDialog>()->findChild<QCheckBox*>(), Qt::Key_Space);
    window.click("accept");
    answerPassword(window, SshServer::password);
    REQUIRE(waitUntil([&] { return window.samples() > 0; }));
    window.stop();

    window.goTo("Connection");
    window.click("remove");
    window.click("accept");
    CHECK(waitUntil([&] { return window.find<QListWidget>("targets")->count() == 1; }));
    CHECK(Stores(defaultDatabasePath()).targets().empty());
}

TEST_CASE("the window stays usable while a board does not answer") {
    const Scratch scratch;
    scratch.write(".ssh/config", "ProxyCommand sleep 600\n");
    Stores(defaultDatabasePath())
        .saveTarget({.name = "mute", .address = "127.0.0.1", .timeout = std::chrono::hours(1)});
    const Window window;
    REQUIRE(waitUntil([&] { return window.find<QListWidget>("targets")->count() == 2; }));
    window.clickRow("targets", 1);
    window.click("start");
    CHECK(window.says("steps", "● Reach"));
    window.stop();
    window.clickRow("targets", 0);
    window.click("start");
    CHECK(waitUntil([&] { return window.samples() > 0; }));
}

TEST_CASE("the window has the application's icon") {
    const Scratch scratch;
    const Window window;
    CHECK(window.main.windowIcon().pixmap(128).toImage().pixelColor(64, 10) == QColor(0x0b63c5));
}

TEST_CASE("a board is added by its serial console, and shows its upload and a live run") {
    const Scratch scratch;
    const LocalConsole console;
    const ConsoleWire wire(console.master.get(), 4'000'000);
    const Window window;
    window.click("addBoard");
    window.pick("way", "A serial console");
    window.type("consolePortText", wire.port.path);
    window.type("consoleBaudText", "4000000");
    window.click("connect");
    CHECK(window.says("steps", "Uploading the agent"));
    CHECK(window.says("steps", "✓ Probe"));
    window.click("goMeasure");
    window.click("start");
    REQUIRE(waitUntil([&] { return window.samples() > 0; }));
    window.stop();
    CHECK(latlabSays({"show", "1", "--json"}).json()["target"] == wire.port.path + ":4000000");
}

TEST_CASE("the guide's error goes when its board connects") {
    const Scratch scratch;
    const SshServer server(scratch, "PasswordAuthentication yes");
    const Window window;
    window.click("addBoard");
    window.type("address", server.address());
    window.click("connect");
    window.click("accept");
    answerPassword(window, SshServer::password);
    window.click("disconnect");
    window.goTo("Guide");
    window.type("require.interval", "soon");
    window.click("saveRequirement");
    REQUIRE(window.says("guideFailure", "soon"));
    window.goTo("Connection");
    window.click("connect");
    answerPassword(window, SshServer::password);
    window.click("goGuide");
    CHECK(window.shown("guideFailure") == nullptr);
}
