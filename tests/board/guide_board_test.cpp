// The guide on real kernels: each step shows its gain where there is one, and claims none
// elsewhere.
#include "tests/support/board.h"
#include "tests/support/catch.h"

using namespace latlab;
using namespace latlab::test;

namespace {

Outcome takeGuide(const Board& board, const Words& options, const std::string& user = "root") {
    return board.latlab(Words{"tune", "guide", "--interval", "1ms", "--yes"} + options, user);
}

/// Such as "applied better", for each step's id.
Facts outcomesIn(const Json& guide) {
    Facts outcomes;
    for (const Json& step : guide.at("steps")) {
        outcomes[step["id"]] =
            step["state"].get<std::string>() + ' ' + step["conclusion"].get<std::string>();
    }
    return outcomes;
}

} // namespace

TEST_CASE("with full preemption the guide finds that priority and memory locking each help",
          "[long]") {
    const Scratch scratch;
    const Board board({"--counted", "--kernel", "plain", "--append", "preempt=full"});
    const Outcome outcome =
        takeGuide(board, {"--deadline", "100us", "--load", "memory", "--duration", "300ms"});
    const Json guide = outcome.json();
    CAPTURE(outcome.errors);
    Facts outcomes = outcomesIn(guide);
    CHECK(outcomes["clocksource"] == "already-right no-clear-difference");
    CHECK(outcomes["priority"] == "applied better");
    CHECK(outcomes["memory-lock"] == "applied better");
    CHECK(outcomes["affinity"] == "no-change-possible no-clear-difference");
    // Only PREEMPT_RT keeps this load below the deadline, and the traced run says so.
    CHECK(outcome.status == 1);
    CHECK(guide["verdict"] == "missed");
    CHECK(guide["tuning"]["causes"].at(0)["check"] == "preemption");
    CHECK(board.latlab({"check"}).json()["tuning"].empty());
}

TEST_CASE("a poor clock source and an interrupt storm are fixed, and then nothing is left to gain",
          "[long]") {
    const Scratch scratch;
    // Switching the preemption while the second CPU is busy can lock QEMU up.
    const Board board(
        {"--kernel", "plain", "--append", "tsc=reliable clocksource=acpi_pm preempt=full"});
    const std::string clock = "cat /sys/devices/system/clocksource/*/current_clocksource";
    // QEMU itself answers these pings, thousands of times a second, on CPU 1.
    board.shell("setsid ping -q -A 10.0.2.2 >/dev/null 2>&1 </dev/null & echo 1 "
                ">/proc/irq/10/smp_affinity_list");
    const Words options{"--deadline", "2s", "--duration", "500ms"};
    const Outcome first = takeGuide(board, options);
    CAPTURE(first.errors);
    Facts outcomes = outcomesIn(first.json());
    CHECK(first.status == 0);
    const Json reading = first.json()["steps"][0];
    CHECK(reading["after"]["min_ns"].get<int>() * 2 < reading["before"]["min_ns"].get<int>());
    const Json affinity = first.json()["steps"][3];
    for (const auto& [side, status] : {std::pair("before", "warn"), {"after", "pass"}}) {
        const Json run = latlabSays({"show", affinity[side]["runs"][0].dump(), "--json"}).json();
        CHECK(findingIn(run, "affinity")["status"] == status);
    }
    // A busy host delays the board by milliseconds, which hides the gains.
    const bool wasQuiet = affinity["after"]["p99_ns"] < 1'000'000;
    for (const char* step : {"clocksource", "affinity"}) {
        CHECK_THAT(outcomes[step], has(wasQuiet ? "applied better" : "applied"));
    }
    CHECK_THAT(first.json()["steps"][3]["found"].dump(), has("IRQ 10 (eth0) at"));
    CHECK(board.shell(clock) == "acpi_pm");
    CHECK(board.shell("cat /proc/irq/10/smp_affinity_list") == "1");

    board.shell("killall ping");
    REQUIRE(board.latlab({"tune", "apply", "--yes"}).status == 0);
    CHECK(board.shell(clock) == "tsc");
    board.shell(
        "setsid cyclictest -q -m -p 70 -a 1 -i 100000 >/dev/null 2>&1 </dev/null & sleep 2");
    const Outcome tuned =
        takeGuide(board, options + Words{"--process", "cyclictest", "-o", scratch.path("out")});
    CAPTURE(tuned.errors);
    outcomes = outcomesIn(tuned.json());
    for (const char* step : {"clocksource", "priority", "memory-lock", "affinity"}) {
        CHECK(outcomes[step] == "already-right no-clear-difference");
    }
    CHECK_THAT(tuned.json()["summary"].get<std::string>(),
               has("No step made a clear difference") && has("already had"));
    CHECK_THAT(readFile(scratch.path("out/latlab-tuning.sh")),
               has("current_clocksource tsc") && has("\nfree_cpus 1"));
}

TEST_CASE("without root the guide does what it can and says what it cannot", "[long]") {
    const Scratch scratch;
    const Board board({"--kernel", "plain", "--append", "tsc=reliable clocksource=acpi_pm"});
    const Outcome outcome = takeGuide(board, {"--deadline", "2s", "--duration", "200ms"}, "lab");
    const Json guide = outcome.json();
    CAPTURE(outcome.errors);
    CHECK(outcome.status == 0);
    for (const int step : {0, 1}) {
        CHECK(guide["steps"][step]["state"] == "no-change-possible");
        CHECK_THAT(guide["steps"][step]["summary"].get<std::string>(), has("root access"));
    }
    CHECK(guide["steps"][2]["rounds"] == 6); // 8 MiB may be locked
    CHECK_THAT(guide["steps"][3]["change"].get<std::string>(),
               has("Pin the thread to CPU 1.") && has("needs root"));
}

TEST_CASE("the guide judges the jobs of the program that the requirement names", "[long]") {
    const Scratch scratch;
    const Board board({"--kernel", "plain", "--append", "preempt=full"});
    board.shell("cat >/bin/faulty; chmod +x /bin/faulty", built("faulty"));
    board.shell("setsid faulty inversion >/dev/null 2>&1 </dev/null &");
    const Outcome outcome =
        board.latlab({"tune", "guide", "--yes", "--interval", "10ms", "--deadline", "15ms",
                      "--duration", "200ms", "--cpus", "0", "--process", "faulty"});
    const Json guide = outcome.json();
    CAPTURE(outcome.errors);
    CHECK(outcome.status == 1);
    CHECK_THAT(guide["summary"].get<std::string>(),
               has("control missed its 15 ms deadline") && has("Fix: "));
    const Json confirmed =
        latlabSays({"show", guide["confirmation"]["run"].dump(), "--json"}).json();
    CHECK(confirmed["test"] == "application");
    CHECK_THAT(confirmed["findings"].dump(), has("priority-inversion"));
    const std::string report = scratch.path("guide.html");
    latlabSays({"tune", "guide", "--show", "1", "--report", report});
    CHECK_THAT(readFile(report), has("did not inherit") && !has("too rarely"));
    CHECK_THAT(board.latlab({"run", "--again", guide["confirmation"]["run"].dump()})
                   .json()["name"]
                   .get<std::string>(),
               has("Repeat of run"));
}

TEST_CASE("a guide goes on with the fixes that its program's slower threads need", "[long]") {
    const Scratch scratch;
    const Board board({"--kernel", "rt"});
    board.shell("cat >/bin/faulty; chmod +x /bin/faulty", built("faulty"));
    board.shell("setsid faulty inversion clean >/dev/null 2>&1 </dev/null &");
    const Outcome first =
        board.latlab({"tune", "guide", "--yes", "--interval", "10ms", "--deadline", "2s",
                      "--duration", "100ms", "--cpus", "0-1", "--process", "/bin/faulty"});
    CAPTURE(first.errors);
    // Interrupt threads at priority 50 outrank two of its threads, but not its loop.
    REQUIRE_THAT(first.json()["steps"][4]["change"].get<std::string>(), has("Interrupt threads"));
    REQUIRE(latlabSays({"delete", "--yes", first.json()["confirmation"]["run"].dump()}).status ==
            0);
    const Outcome resumed = latlabSays({"tune", "guide", "--yes", "--resume", "1", "--json"});
    CAPTURE(resumed.errors);
    CHECK(resumed.json().at("confirmation").is_object());
    // Only the loop counts: 200 jobs in 2 s, without the 20 of the other threads.
    CHECK(resumed.json()["confirmation"]["samples"] <= 205);
}

TEST_CASE("a requirement's deadline is for the program's loop, and so is the verdict", "[long]") {
    const Scratch scratch;
    const Board board({"--counted"});
    board.shell("cat >/bin/faulty; chmod +x /bin/faulty", built("faulty"));
    REQUIRE(board.latlab({"require", "--interval", "10ms", "--deadline", "20ms"}).status == 0);
    // The thread planner works for 25 ms in every 200, and so is closer to its deadline.
    const Outcome outcome = board.latlab({"run", "--test", "application", "--set",
                                          "launch=faulty inversion clean", "--duration", "3s"});
    const Json run = outcome.json();
    CAPTURE(outcome.errors);
    CHECK(run["verdict"] == "met");
    CHECK(run["total"]["max_ns"] >= 25'000'000);
    CHECK(run["verdict_max_ns"] < 2'000'000);
    CHECK_THAT(latlabSays({"show", "1"}).output, has("The worst job of control"));
}
