// Experiments that reboot an emulated board.
#include "agent/common/util/text.h"
#include "tests/support/board.h"
#include "tests/support/catch.h"

#include <filesystem>

using namespace latlab;
using namespace latlab::test;

namespace {

const Words bootExperiment{"experiment", "--vary", "boot=unchanged,[threadirqs mitigations=off]",
                           "--duration", "300ms",  "--settle",
                           "0"};

void checkBootsOfTrials(const Json& experiment) {
    for (const Json& trial : experiment["trials"]) {
        const Json facts = latlabSays({"show", trial["run"].dump(), "--json"}).json()["facts"];
        CHECK(contains(facts["cmdline"].get<std::string>(), "threadirqs mitigations=off") ==
              (trial["levels"]["boot"] != "unchanged"));
    }
}

/// The test is the power switch: it boots the board as the command asks, until `boots` are used up.
Outcome withPowerSwitch(const Scratch& scratch, std::optional<Board>& board, int port,
                        const Words& command, int boots, bool obeys = true) {
    const std::string request = scratch.path("request");
    Process lab(command);
    while (lab.isRunning()) {
        REQUIRE(waitUntil([&] { return !lab.isRunning() || std::filesystem::exists(request); },
                          std::chrono::minutes(3)));
        if (std::filesystem::exists(request)) {
            const std::string parameters = obeys ? readFile(request) : "";
            board.reset();
            if (boots-- > 0) {
                board.emplace(Words{"--kernel", "plain", "--append", "nr_cpus=1 " + parameters},
                              port);
            }
            std::filesystem::remove(request);
        }
    }
    return lab.finish();
}

} // namespace

TEST_CASE("an experiment boots a board by kexec and leaves it as it was", "[long]") {
    const Scratch scratch;
    const Board board({"--kernel", "plain", "--kexec", "--append", "nr_cpus=1"});
    const std::string before = board.shell("cat /proc/cmdline");
    const std::string firstBoot = board.shell("cat /proc/sys/kernel/random/boot_id");
    CHECK(board.latlab(bootExperiment).json()["error"]["id"] == "not-confirmed");
    CHECK(board.latlab(bootExperiment + Words{"--yes"}, "ops").json()["error"]["id"] == "no-kexec");
    CHECK_THAT(board.latlab({"experiment", "--vary", "kernel=unchanged,9.9", "--yes"}).errors,
               has("/boot has no"));
    CHECK(board.shell("cat /proc/sys/kernel/random/boot_id") == firstBoot);
    CHECK(board.shell("cat /sys/kernel/kexec_loaded") == "0");

    Process lab(board.command(bootExperiment +
                              Words{"--yes", "--rounds", "2", "--with-fix", "housekeeping"}));
    REQUIRE(waitUntil([&] { return !lab.isRunning(); }, std::chrono::minutes(8)));
    const Outcome outcome = lab.finish();
    CAPTURE(outcome.errors);
    CHECK(outcome.status == 0);
    REQUIRE(outcome.json()["trials"].size() == 4);
    checkBootsOfTrials(outcome.json());
    for (const Json& trial : outcome.json().value("trials", Json())) {
        CHECK_THAT(latlabSays({"show", trial["run"].dump(), "--json"}).json()["tuning"].dump(),
                   has("housekeeping"));
    }
    CHECK(board.shell("cat /proc/cmdline") == before);
    CHECK(board.latlab({"check"}).json()["tuning"].empty());
}

TEST_CASE("an experiment boots a board by a command, and keeps its results if the board is lost",
          "[long]") {
    const Scratch scratch;
    const int port = freePort();
    std::optional<Board> board(std::in_place, Words{"--kernel", "plain", "--append", "nr_cpus=1"},
                               port);
    const std::string power =
        scratch.script("power", "cd " + shellWord(scratch.path("")) +
                                    "; printf %s \"$LATLAB_PARAMETERS\" >next; mv next request; "
                                    "while [ -e request ]; do sleep 0.1; done");
    const Words start =
        board->command(bootExperiment + Words{"--yes", "--rounds", "2", "--reboot-with", power,
                                              "--boot-timeout", "40s"});

    const Outcome lost = withPowerSwitch(scratch, board, port, start, 2);
    CAPTURE(lost.errors);
    CHECK(lost.status == 4);
    CHECK(lost.json()["error"]["id"] == "board-not-back");
    CHECK(lost.json()["state"] == "stopped");
    CHECK(lost.json()["trials"].size() == 2);

    board.emplace(Words{"--kernel", "plain", "--append", "nr_cpus=1"}, port);
    const Words resume{built("latlab"), "experiment", "--resume", "1", "--yes", "--json"};
    CHECK(withPowerSwitch(scratch, board, port, resume, 9, false).json()["error"]["id"] ==
          "wrong-boot");
    const Outcome done = withPowerSwitch(scratch, board, port, resume, 9);
    CHECK(done.status == 0);
    REQUIRE(done.json()["trials"].size() == 4);
    checkBootsOfTrials(done.json());
    CHECK_THAT(board->shell("cat /proc/cmdline"), !has("threadirqs"));
}

TEST_CASE("a practice board boots another kernel for an experiment", "[long]") {
    const Scratch scratch;
    const Outcome outcome = latlabSays({"experiment", "--target", "practice/none/counted", "--vary",
                                        "kernel=unchanged,rt", "--rounds", "1", "--load", "memory",
                                        "--duration", "1s", "--yes", "--json"});
    CAPTURE(outcome.errors);
    REQUIRE(outcome.status == 0);
    const Json cells = outcome.json()["combinations"];
    CHECK(cells.at(0)["max_ns"].get<double>() > 10 * cells.at(1)["max_ns"].get<double>());
}

TEST_CASE("a search for a tuning goes on to the suggested boot parameters and to a plan",
          "[long]") {
    const Scratch scratch;
    Process lab({built("latlab"), "tune", "find", "--target", "practice/none/two-cpus",
                 "--deadline", "1s", "--budget", "25s", "--duration", "100ms", "--reboot", "--yes",
                 "--json", "--plan", scratch.path("plan.yaml")});
    REQUIRE(waitUntil([&] { return !lab.isRunning(); }, std::chrono::minutes(9)));
    const Outcome outcome = lab.finish();
    CAPTURE(outcome.errors);
    REQUIRE(outcome.status == 0);
    const Json boots = outcome.json()["boot_experiment"];
    CHECK(boots["state"] == "finished");
    CHECK_THAT(boots["effects"].at(0)["to"].get<std::string>(), has("isolcpus="));
    CHECK(boots["effects"].at(0)["rounds"] == 4);
    CHECK_THAT(latlabSays({"plan", "run", scratch.path("plan.yaml"), "--dry-run"}).output,
               has("deadline 1 s"));
}
