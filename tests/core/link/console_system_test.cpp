// The real lab and the real agent, with a shell on a pseudo-terminal as the board's console.
#include "agent/common/util/kernel_text.h"
#include "agent/common/util/text.h"
#include "tests/support/catch.h"
#include "tests/support/console_wire.h"
#include "tests/support/lab.h"
#include "tests/support/process.h"
#include "tests/support/scratch.h"

#include <QFile>
#include <csignal>

using namespace latlab;
using namespace latlab::test;
using namespace std::chrono_literals;

namespace {

constexpr int fastBaud = 4'000'000; // so that the upload takes seconds

/// Puts the agent where the lab would, to save the upload.
void installAgentIn(const Scratch& scratch) {
    execute({"install", "-D", built("latlab-agent"), scratch.path(".cache/latlab/latlab-agent")});
}

bool isConsoleUsable(const ConsoleWire& wire) {
    const std::size_t before = wire.shown().size();
    return waitUntil([&] {
        wire.type("\x15"
                  "echo $((6 * 7))\r");
        // The board waits for a pause. Then the line comes back with its echo, and cooked.
        return waitUntil([&] { return contains(wire.shown().substr(before), "7))\r\n42\r\n"); },
                         5s);
    });
}

std::string consoleError(const std::string& address) {
    return latlabSays({"check", "--json", "--timeout", "2s", "--target", address})
        .json()["error"]["id"];
}

} // namespace

TEST_CASE("an upload over a damaged console is resumed and not repeated, and no sample is lost") {
    SKIP_UNLESS(geteuid() == 0, "needs root, since a killed lab leaves a pseudo-terminal locked");
    const Scratch scratch;
    const LocalConsole console;
    ConsoleWire wire(console.master.get(), fastBaud);
    const Words run = Words{built("latlab")} +
                      wordsOf("run --json --cpus 0 --loops 1500 --set keep_samples=all --target " +
                              wire.address());
    {
        Process first(run);
        REQUIRE(waitUntil([&] { return wire.typed().size() > 1'000'000; }));
        first.signal(SIGKILL);
    }
    REQUIRE(isConsoleUsable(wire));
    std::size_t before = wire.typed().size();
    CHECK(execute(run).json()["total"]["samples"] == 1500);
    CHECK(wire.typed().size() - before < 700'000);

    before = wire.typed().size();
    wire.damageOneIn = 5000;
    wire.messagesPerSecond = 10;
    const Outcome outcome = execute(run);
    CAPTURE(outcome.errors);
    CHECK(outcome.json()["total"]["samples"] == 1500);
    CHECK(outcome.json()["metrics"]["raw_samples_due"] == 1500);
    CHECK(warningIn(outcome.json(), "raw-samples-missing").empty());
    CHECK(wire.damaged > 0);
    CHECK(wire.typed().size() - before < 100'000);
    wire.damageOneIn = wire.messagesPerSecond = 0;
    CHECK(isConsoleUsable(wire));
}

TEST_CASE("a silent console carries nothing during a run, and is usable after the lab is killed") {
    SKIP_UNLESS(geteuid() == 0, "needs root, since a killed lab leaves a pseudo-terminal locked");
    const Scratch scratch;
    installAgentIn(scratch);
    const LocalConsole console;
    const ConsoleWire wire(console.master.get(), fastBaud);
    const Words run =
        Words{built("latlab")} +
        wordsOf("run --json --cpus 0 --timeout 3s --target " + wire.address() + ",silent");
    const auto traffic = [&] { return wire.typed().size() + wire.shown().size(); };
    const auto staysSilent = [&](std::chrono::milliseconds time) {
        return waitUntil([&] {
            const std::size_t before = traffic();
            idleFor(time);
            return traffic() == before;
        });
    };
    Process stopped(run);
    REQUIRE(stopped.prints("Measuring run"));
    REQUIRE(staysSilent(4s)); // longer than the time-out
    stopped.signal(SIGINT);
    const Json result = stopped.finish().json();
    CHECK(result["state"] == "stopped");
    CHECK(result["total"]["samples"].get<int>() + result["total"]["missed_periods"].get<int>() >
          2000);

    Process killed(run);
    REQUIRE(killed.prints("Measuring run"));
    REQUIRE(staysSilent(1s));
    killed.signal(SIGKILL);
    killed.finish();
    CHECK(isConsoleUsable(wire));
    CHECK(scratch.runEnds());
}

TEST_CASE("the lab logs in on a console, and logs out again") {
    const Scratch scratch;
    installAgentIn(scratch);
    const LocalConsole console(R"(while printf '\nboard login: '; read -r user; do
        [ -n "$user" ] || continue; stty -echo; printf 'Password: '; read -r password; stty echo
        if [ "$user:$password" = "pi:open sesame" ]; then echo 'Last login: today'; sh -i; echo LEFT; else echo 'Login incorrect'; fi; done)");
    const ConsoleWire wire(console.master.get(), fastBaud);
    const Target target{"board", wire.address("pi")};
    CHECK_THAT(Lab(target, {"wrong"}).connect(), has("login-failed"));
    CHECK(Lab(target, {"wrong", "open sesame"}).connect() == "ready");
    CHECK(waitUntil([&] { return contains(wire.shown(), "LEFT"); }));
    CHECK_FALSE(contains(wire.shown(), "sesame"));
}

TEST_CASE("each trouble with a console has its own message") {
    const Scratch scratch;
    CHECK(consoleError(scratch.path("ttyNone")) == "no-such-port");
    SECTION("a busy port") {
        const NullModem::End held;
        CHECK(consoleError(held.path) == "port-busy");
    }
    SECTION("missing rights") {
        const std::string port = scratch.write("ttyClosed", "");
        QFile::setPermissions(port.c_str(), {});
        const Words withoutRights =
            geteuid() == 0 ? Words{"setpriv", "--bounding-set=-dac_override,-dac_read_search"}
                           : Words();
        CHECK(execute(withoutRights + Words{built("latlab"), "check", "--json", "--target", port})
                  .json()["error"]["id"] == "port-denied");
    }
    SECTION("a wrong speed") {
        const LocalConsole console(
            R"(stty -echo; while read -r line; do printf '\370\200x\0\376\340'; done)");
        CHECK(consoleError(ConsoleWire(console.master.get(), 9600).address()) == "wrong-speed");
    }
    SECTION("a boot loader that counts down gets no key") {
        const LocalConsole console(
            R"(while printf '\rHit any key to stop autoboot:  3 '; do sleep 0.2; done)");
        const ConsoleWire wire(console.master.get(), 115'200);
        CHECK(consoleError(wire.address()) == "boot-loader");
        CHECK(wire.typed().empty());
    }
    SECTION("one that waits at its prompt gets a blank line, and no command") {
        const LocalConsole console(R"(while read -r line; do printf 'U-Boot# '; done)");
        const ConsoleWire wire(console.master.get(), 115'200);
        CHECK(consoleError(wire.address()) == "boot-loader");
        CHECK(wire.typed() == "\x15 \r");
    }
}
