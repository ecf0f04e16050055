// The log tells each step, and no secret.
#include "agent/common/util/text.h"
#include "core/util/log.h"
#include "tests/support/catch.h"
#include "tests/support/lab.h"
#include "tests/support/ssh_server.h"

using namespace latlab;
using namespace latlab::test;

TEST_CASE("the verbose log shows each step up to a failure") {
    const Scratch scratch;
    const Outcome outcome = latlabSays({"run", "--via", "false", "--loops", "10", "--verbose"});
    CHECK(outcome.status == 3);
    std::size_t at = 0;
    for (const char* step : {"libssh", "Preparing the timer test", "Step: Reach", "Started sh",
                             "Failed (no-shell): The target's command exited with status 1"}) {
        CAPTURE(step, outcome.errors);
        at = outcome.errors.find(step, at);
        REQUIRE(at != std::string::npos);
    }
    CHECK_THAT(latlabSays({"run", "--via", "false", "--loops", "10"}).errors, !has("latlab."));
}

TEST_CASE("every subcommand can be verbose, which leaves standard output alone") {
    const Scratch scratch;
    const Outcome run = latlabSays({"run", "--loops", "10", "--json", "--verbose"});
    CHECK(run.json()["state"] == "finished");
    CHECK_THAT(run.errors, has("latlab.agent: local: Reply") && has("over, as finished"));
    for (const std::string command :
         {"attach", "stop", "runs", "show", "compare", "import", "export", "check", "tune apply",
          "tune undo", "tune export", "tune find", "experiment"}) {
        CAPTURE(command);
        CHECK_THAT(latlabSays(split(command + " --help", ' ')).output, has("--verbose"));
    }
}

TEST_CASE("the log has libssh's lines, and no password, passphrase or key") {
    const Scratch scratch;
    const SshServer server(
        scratch, GENERATE("PasswordAuthentication yes\nAuthenticationMethods publickey,password",
                          "UsePAM yes\nKbdInteractiveAuthentication yes\nAuthenticationMethods "
                          "publickey,keyboard-interactive"));
    const std::string key = server.authorizedKey("key", "open sesame");
    Lab lab(server.target(key), {"open sesame", "a slip of the pen", SshServer::password});
    REQUIRE(lab.connect() == "ready");
    const std::string log = logText();
    CHECK_THAT(log, has("latlab.ssh: ssh_") && has("Step: Log in") && has("Asking the user"));
    CHECK_THAT(log, !has("sesame") && !has("slip of the") && !has(SshServer::password));
    for (const std::string& line : split(trimmed(readFile(key)), '\n')) {
        CHECK_THAT(log, !has(line));
    }
}

TEST_CASE("the log has no command that the user typed, and no token of a run") {
    const Scratch scratch;
    const std::string via = GENERATE("env TOKEN=hunter2 sh", "env TOKEN=hunter2 false");
    Lab lab({"via " + via, "via " + via});
    lab.startTest("external", {{"loops", "20"}}, {parseLoad("command:run=echo hunter2; hunter2")});
    REQUIRE(waitUntil([&] { return lab.controller->phase() == RunController::Phase::Ended; }));
    CHECK_THAT(logText(), has(via.ends_with("sh") ? "Event load-on command" : "Failed (no-shell)"));
    CHECK_THAT(logText(), !has("hunter2") && !has("token"));
}
