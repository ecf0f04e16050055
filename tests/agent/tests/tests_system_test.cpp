// The tests beside the timer, and the conditions, with the real agent on this computer.
#include "agent/system/cpus.h"
#include "core/text/run_line.h"
#include "tests/support/catch.h"
#include "tests/support/lab.h"
#include "tests/support/made_up_system.h"
#include "tests/support/samples.h"
#include "tests/support/ssh_server.h"

#include <csignal>
#include <filesystem>
#include <fstream>

using namespace latlab;
using namespace latlab::test;

TEST_CASE("each test counts its loops without a page fault and is stored with a verdict") {
    const Scratch scratch;
    const std::string test =
        GENERATE("thread-switch", "process-switch", "jitter", "noise", "page-fault", "clock-read");
    CAPTURE(test);
    const Outcome outcome =
        latlabSays({"run", "--json", "--test", test, "--loops", "12", "--cpus",
                    std::to_string(agent::usableCpus().back()), "--deadline", "1h"});
    REQUIRE(outcome.status == 0);
    const Json run = outcome.json();
    CHECK(run["total"]["samples"] == 12);
    CHECK(run["verdict"] == "met");
    CHECK(run["metrics"]["page_faults"] == 0);
    CHECK(latlabSays({"show", "1", "--json"}).json() == run);
    CHECK(scratch.runEnds());
}

TEST_CASE("a process switch has two workers and fails if either is killed") {
    const Scratch scratch;
    Lab lab;
    lab.startTest("thread-switch", {});
    lab.awaitSamples(5);
    CHECK(scratch.processes("latlab-worker").size() == 1);
    lab.stop();
    lab.startTest("process-switch", {});
    lab.awaitSamples(5);
    REQUIRE(scratch.processes("latlab-worker").size() == 2);
    kill(scratch.processes("latlab-worker").at(GENERATE(0, 1)), SIGKILL);
    const Run run = lab.finish();
    CHECK(run.failure.value().id == "worker-died");
    CHECK_FALSE(run.maxIsLowerBound());
    CHECK(scratch.runEnds());
}

TEST_CASE("jitter is signed and its periods add up to the time that passed") {
    const Scratch scratch;
    const Json run = latlabSays({"run", "--json", "--test", "jitter", "--interval", "2ms",
                                 "--duration", "400ms"})
                         .json();
    const Json series = run["series"][0];
    CHECK(series["samples"].get<int>() + series["missed_periods"].get<int>() == 200);
    CHECK((series["min_ns"] < 0 && series["max_ns"] > 0));
    CHECK(run["metrics"]["period_min_ns"] ==
          2'000'000 + run["total"]["min_ns"].get<std::int64_t>());
    CHECK(run["metrics"]["period_max_ns"] ==
          2'000'000 + run["total"]["max_ns"].get<std::int64_t>());
}

TEST_CASE("every touched page faults without mlockall and none does with it") {
    const Scratch scratch;
    const auto faultsWith = [](const std::string& lock) {
        return latlabSays({"run", "--json", "--test", "page-fault", "--loops", "20", "--set",
                           "pages=32", "--cpus", std::to_string(agent::usableCpus().back()),
                           "--set", "mlockall=" + lock})
            .json()["metrics"]["page_faults"]
            .get<int>();
    };
    CHECK(faultsWith("on") == 0);
    CHECK(faultsWith("off") == Approx(20 * 32 + 10).margin(10));
}

TEST_CASE("work that would take over 80 percent of a CPU is refused") {
    const Scratch scratch;
    const Outcome outcome =
        latlabSays({"run", "--json", "--loops", "1", "--preset", "Eight on one CPU", "--interval",
                    "900us", "--cpus", std::to_string(agent::usableCpus().back())});
    CHECK(outcome.status == 2);
    CHECK(outcome.json()["error"]["id"] == "interval-too-short");
}

TEST_CASE("heat and frequency and kernel messages and marks reach the stored run") {
    const Scratch scratch;
    const MadeUpSystem system(scratch);
    const std::string cpu = std::to_string(agent::usableCpus().front());
    system.write("/sys/class/thermal/thermal_zone0/temp", "41000");
    system.write("/sys/class/thermal/thermal_zone1/temp", "55500");
    system.write("/sys/devices/system/cpu/cpu" + cpu + "/cpufreq/scaling_cur_freq", "600000");
    system.write("/dev/kmsg", "4,1,1,-;an old message about throttling");
    Lab lab;
    lab.start({{"cpus", cpu}});
    CHECK(lab.awaitReading("temperature") == 55.5);
    CHECK(lab.awaitReading("frequency") == 600e6);
    std::ofstream(std::getenv("LATLAB_SYSTEM_ROOT") + std::string("/dev/kmsg"), std::ios::app)
        << "6,2,2,-;eth0: link up\n3,3,3,-;Out of memory: Killed process 7 (\x1b[31m)\n";
    CHECK(lab.awaitEvent(Event::Kind::Kernel).subject == "Out of memory: Killed process 7 ( [31m)");
    lab.controller->mark("plugged in USB");
    CHECK(lab.awaitEvent(Event::Kind::Mark).atNs > 0);
    CHECK(lab.stop().events.size() == 2);
    CHECK_THAT(latlabSays({"show", "1"}).output,
               has("55.5 °C") && has("600 MHz") && has("plugged in USB") && has("Out of memory"));

    lab.start({{"cpus", cpu}, {"loops", "5"}, {"sensors", "off"}});
    CHECK(lab.finish().readings.empty());
}

TEST_CASE("the line that the window shows runs the same settings through a shell") {
    const Scratch scratch;
    const RunRequest request = makeRunRequest(
        "jitter", {{"loops", "3"}, {"interval", "1500us"}, {"policy", "rr"}, {"fallback", "on"}},
        {parseLoad("cpu:percent=5"), parseLoad("command:run=echo 'a, b' $HOME; sleep 9")}, "1h",
        "-it's $(mine)");
    const std::string folder = std::filesystem::path(built("latlab")).parent_path();
    const Json run =
        execute({"sh", "-c", "PATH=$0:$PATH; " + runLine(request, "local") + " --json", folder})
            .json();
    CHECK(run["settings"] == toJson(request.plan.settings));
    CHECK(run["loads"] == toJson(request.plan.loads));
    CHECK(run["name"] == request.name);
    CHECK(run["deadline_ns"] == request.deadline->count());
}
