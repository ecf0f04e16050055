// Probes, peers and boards without SSH in the window.
#include "app/plots/histogram_plot.h"
#include "tests/support/catch.h"
#include "tests/support/relay.h"
#include "tests/support/ssh_server.h"
#include "tests/support/window.h"

#include <QDialog>

using namespace latlab;
using namespace latlab::test;

TEST_CASE("a program's own histogram appears live once it starts") {
    const Scratch scratch;
    const Window window;
    const std::string name = "window-" + std::to_string(getpid());
    window.pick("test", "Your own loop");
    CHECK(window.find("diagram")->accessibleName().endsWith("to latlab_probe_end"));
    window.type("probe.probes", name);
    window.click("start");
    CHECK(window.says("verdict", "Waiting for a program"));
    const Process program({built("probed"), name, "loop"});
    CHECK(waitUntil([&] { return plotted(window.find<app::HistogramPlot>()) > 100; }));
    CHECK(window.says("findings", "The loop woke up to"));
    window.stop();
}

TEST_CASE("a board behind a command is added and serves as the peer over a serial line") {
    const Scratch scratch;
    const NullModem cable;
    const Window window;
    window.click("addBoard");
    window.pick("way", "A command, such as adb or a container's exec");
    CHECK(window.shown("address") == nullptr);
    window.click("connect");
    CHECK(window.says("formFailure", "The command must be"));
    window.type("viaCommand", "sh");
    window.type("targetName", "box");
    window.click("connect");
    REQUIRE(window.says("steps", "✓ Probe"));
    window.click("goMeasure");
    window.clickRow("targets", 0);

    window.pick("test", "External response");
    CHECK(window.shown("external.device") == nullptr);
    window.pick("external.link", "serial");
    CHECK(window.shown("external.lines") == nullptr);
    CHECK(window.find<QComboBox>("peers")->findText("box") == 1);
    window.type("external.peer", "box");
    window.type("external.device", cable.target.path);
    window.click("start");
    CHECK(window.says("measureFailure", "peer_device"));
    window.type("external.peer_device", cable.peer.path);
    window.click("start");
    CHECK(window.says("findings", "0 duplicated"));
    REQUIRE(waitUntil([&] { return window.samples() > 10; }));
    window.stop();
    CHECK(latlabSays({"show", "1", "--json"}).json()["peer"]["name"] == "box");

    window.pick("external.link", "udp"); // the devices that were typed are out of the way
    window.type("external.duration", "100ms");
    window.click("start");
    CHECK(waitUntil([] { return latlabSays({"runs", "--json"}).json().size() == 2; }));
}

TEST_CASE("a peer's question is asked in the window and withdrawn on Stop") {
    const Scratch scratch;
    const SshServer server(scratch);
    const Window window;
    window.pick("test", "RTP streams");
    window.type("stream.peer", server.address());
    window.click("start");
    window.click("reject");
    CHECK(window.says("measureFailure", "On the peer"));
    window.click("start");
    window.find("accept");
    window.find<QAbstractButton>("start")->click();
    CHECK(waitUntil([&] { return window.shown<QDialog>({}) == nullptr; }));
    CHECK(window.says("start", "Start"));
    CHECK(window.shown("measureFailure") == nullptr);
}
