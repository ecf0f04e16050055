// Each test against a planted delay or its peer, on real kernels.
#include "agent/common/util/kernel_text.h"
#include "agent/common/util/text.h"
#include "core/text/cyclictest_line.h"
#include "tests/support/board.h"
#include "tests/support/catch.h"
#include "tests/support/lab.h"

#include <csignal>
#include <cstdio>
#include <thread>

using namespace latlab;
using namespace latlab::test;
using namespace std::chrono_literals;

namespace {

Json ranWell(const Board& board, const std::string& words) {
    const Outcome outcome = board.run(wordsOf(words));
    if (outcome.status != 0) {
        throw std::runtime_error(words + ": " + outcome.errors);
    }
    return outcome.json();
}

double microseconds(const Json& statistics, const char* name) {
    return statistics.at(name).get<double>() / 1000;
}

std::string tracerSettings(const Board& board) {
    return board.shell(
        "cd /sys/kernel/tracing; ls instances; cat current_tracer tracing_thresh hwlat_detector/* "
        "osnoise/cpus osnoise/*_us; grep -hE '^(hwlatd|timerlat/)' /proc/[0-9]*/comm; true");
}

} // namespace

TEST_CASE("every test that a stall can delay sees one of 20 ms", "[long]") {
    const Scratch scratch;
    const Board board({"--counted"});
    const std::string stall = " --duration 1s --load stall:length=20ms,count=1,delay=300ms";
    for (const std::string test :
         {"timer", "jitter --interval 1ms", "jitter --interval 1ms --set source=rtc",
          "irq --set source=timerlat", "irq --set source=tracepoints"}) {
        CAPTURE(test);
        const Json run = ranWell(board, "--test " + test + stall);
        const Json& total = run["total"];
        // It begins up to one interval before the wake-up that it delays.
        CHECK(microseconds(total, "max_ns") == Approx(19'600).margin(700));
        CHECK(microseconds(total, "p99_ns") < 100);
        CHECK(total["samples"].get<int>() + total["missed_periods"].get<int>() ==
              Approx(1000).margin(1));
        CHECK(total["missed_periods"].get<int>() == Approx(19).margin(1));
        CHECK(run["events"].back()["kind"] == "load-done");
        if (test.starts_with("irq")) { // interrupts stayed on
            CHECK(run["series"][1]["quantity"] == "irq_latency");
            CHECK(run["series"][1]["samples"] == total["samples"]);
            CHECK(microseconds(run["series"][1], "max_ns") < 100);
        }
    }
    for (const std::string test :
         {"thread-switch", "page-fault", "inversion --set hog=100us"}) { // it falls between samples
        CAPTURE(test);
        const Json run = ranWell(
            board,
            "--test " + test +
                " --interval 1ms --duration 1s --load stall:length=20ms,count=1,delay=300800us");
        CHECK(run["series"].back()["quantity"] == "hold_up");
        CHECK(microseconds(run["series"].back(), "max_ns") == Approx(19'850).margin(100));
        CHECK(microseconds(run["total"], "max_ns") < 500);
    }
    // This one begins in a pause, and swallows the spin that is due next.
    CHECK(microseconds(ranWell(board,
                               "--test noise --duration 400ms --set window=20ms --set width=200us "
                               "--load stall:length=100ms,count=1,delay=110ms")["total"],
                       "max_ns") > 79'000);
    // Stalls at this period fall in a spin at least once.
    const Json noise =
        ranWell(board, "--test noise --duration 600ms --set window=200ms --set width=80ms "
                       "--load stall:length=20ms,period=70ms,delay=10ms");
    CHECK(microseconds(noise["total"], "max_ns") == Approx(20'050).margin(50));
    CHECK(noise["metrics"]["gap_time_ns"] >= noise["total"]["max_ns"]);
}

TEST_CASE("the irq test agrees with rtla and a switch costs less than ptsematest's", "[long]") {
    const Scratch scratch;
    const Board board({"--counted"});
    const auto peer = wordsOf(
        board.shell("rtla timerlat top -q -n -p 499 -P f:80 -d 1 | grep '^ *0 #' | tr -d '|'"));
    const Json timerlat = ranWell(board, "--test irq --interval 499us --loops 2000");
    CAPTURE(peer);
    CHECK(timerlat["in_force"]["source"] == "timerlat");
    CHECK(timerlat["series"][0]["in_force"]["priority"] == 80);
    CHECK(timerlat["series"][1]["mean_ns"].get<double>() ==
          Approx(std::stod(peer.at(4))).epsilon(0.1));
    CHECK(timerlat["series"][0]["mean_ns"].get<double>() ==
          Approx(std::stod(peer.at(8))).epsilon(0.1));
    std::printf("Means in ns, to the handler and to the thread: latlab %.0f %.0f, rtla %s %s\n",
                timerlat["series"][1]["mean_ns"].get<double>(),
                timerlat["series"][0]["mean_ns"].get<double>(), peer.at(4).c_str(),
                peer.at(8).c_str());

    const auto semaphore =
        wordsOf(board.shell("ptsematest -q -t1 -a0 -p80 -i499 -l2000 | grep Avg | tr -d ,"));
    const double threads = microseconds(
        ranWell(board, "--test thread-switch --interval 499us --loops 2000")["total"], "mean_ns");
    const double processes = microseconds(
        ranWell(board, "--test process-switch --interval 499us --loops 2000")["total"], "mean_ns");
    // Its two threads have one priority, so its time includes the sender going to sleep.
    const double handOver = std::stod(*std::next(std::ranges::find(semaphore, "Avg")));
    std::printf("Means in µs: thread-switch %.1f, process-switch %.1f, ptsematest %.0f\n", threads,
                processes, handOver);
    CHECK((threads < handOver && threads > handOver / 2));
    CHECK(processes > threads);
}

TEST_CASE("a stall on the waiter's CPU is in the switch time", "[long]") {
    const Scratch scratch;
    const Board board;
    for (const std::string test : {"thread-switch", "process-switch"}) {
        const Json run =
            ranWell(board, "--test " + test +
                               " --cpus 1 --set across=on --interval 2ms --duration 2s "
                               "--load stall:length=100ms,count=3,period=400ms");
        CHECK(run["series"][0]["in_force"]["poster_cpu"] == 0);
        CHECK(microseconds(run["total"], "max_ns") > 90'000);
        CHECK(run["total"]["samples"].get<int>() + run["total"]["missed_periods"].get<int>() ==
              1000);
    }
}

TEST_CASE("inversion is bounded with inheritance or a ceiling and not without", "[long]") {
    const Scratch scratch;
    const Board board({"--counted"});
    for (const int hogUs : {1000, 6000}) {
        const Json run =
            ranWell(board, "--test inversion --loops 20 --set hog=" + std::to_string(hogUs) + "us");
        CHECK(run["total"]["samples"] == 60);
        CHECK(run["metrics"]["page_faults"] == 0);
        CHECK(microseconds(run["series"][0], "min_ns") > hogUs + 200);
        for (const int bounded : {1, 2}) {
            CHECK(microseconds(run["series"][bounded], "min_ns") > 200);
            CHECK(microseconds(run["series"][bounded], "max_ns") < 300);
        }
    }
    CHECK_THAT(board.latlab({"run", "--test", "inversion"}, "lab").errors,
               has("real-time priorities"));
    CHECK_THAT(board.latlab({"run", "--load", "stall"}, "lab").errors, has("priority 99"));
    CHECK_THAT(board.latlab({"run", "--test", "irq"}, "lab").errors, has("--sudo"));
    CHECK_THAT(board.run({"--test", "noise", "--load", "stall:length=40ms,period=100ms"}).errors,
               has("90% of a CPU"));
    CHECK_THAT(
        board.run({"--load", "stall:length=60ms,count=1", "--load", "stall:length=60ms,count=1"})
            .errors,
        has("100 ms"));
    CHECK_THAT(board.run({"--test", "thread-switch", "--set", "across=on"}).errors,
               has("needs two"));
}

TEST_CASE("the run times of eight tasks add up on one CPU and halve on two", "[long]") {
    const Scratch scratch;
    const auto lastToRun = [](const Board& board, const std::string& preset,
                              const std::string& work) {
        const Json run = board
                             .run({"--preset", preset, "--loops", "40", "--interval", "50ms",
                                   "--set", "work=" + work})
                             .json();
        double latest = 0;
        for (const Json& series : run["series"]) {
            if (series["quantity"] != "response_time") {
                latest = std::max(latest, microseconds(series, "p50_ns"));
            }
        }
        return latest;
    };
    CHECK(lastToRun(Board({"--counted"}), "Eight on one CPU", "100us") == Approx(750).margin(50));
    const Board board;
    // A busy computer may give the board's two CPUs only one of its own, so the best tries count.
    double onOne = 1e9;
    double onAll = 1e9;
    for (int round = 0; round < 8; ++round) {
        onOne = std::min(onOne, lastToRun(board, "Eight on one CPU", "2ms"));
        onAll = std::min(onAll, lastToRun(board, "Eight on all CPUs", "2ms"));
    }
    CHECK(onAll < 0.8 * onOne);
}

TEST_CASE("the hardware test sees the machine being stopped and overlaps nothing", "[long]") {
    const Scratch scratch;
    const Board board({"--kernel", GENERATE("rt", "rt-6.12")});
    const std::string before = tracerSettings(board);
    Lab lab(board.target());
    lab.startTest("hardware", {{"width", "80ms"}, {"threshold", "1us"}, {"cpus", "1"}});
    lab.awaitSamples(1);
    CHECK_THAT(board.run({"--loops", "5"}).errors, has("busy"));
    // A stop that begins between two spins goes unseen.
    REQUIRE(waitUntil([&] {
        board.signal(SIGSTOP);
        std::this_thread::sleep_for(300ms);
        board.signal(SIGCONT);
        lab.awaitSamples(2);
        return lab.controller->run()->total().moments.maxNs > 280'000'000;
    }));
    const Run run = lab.stop();
    CHECK(run.series.at(0).info.cpu == 1);
    CHECK(run.metrics.contains("nmi_count"));
    CHECK_FALSE(run.metrics.contains("smi_count"));
    CHECK(ranWell(board, "--test irq --loops 50 --interval 5ms")["series"][3]["samples"] == 50);
    CHECK(tracerSettings(board) == before);
    board.shell("echo hwlat >/sys/kernel/tracing/current_tracer");
    CHECK_THAT(board.run({"--test", "irq"}).errors, has("hwlat tracer is already running"));
}

TEST_CASE("a tracer's silence is not taken for a result", "[long]") {
    const Scratch scratch;
    const Board board({"--append", "isolcpus=1"});
    const std::string quiet =
        "--test hardware --set threshold=100ms --deadline 1s --duration 2s --set window=";
    CHECK_THAT(warningIn(ranWell(board, quiet + "200ms"), "cpus-unsampled"), !has("never"));
    Lab lab(board.target());
    lab.startTest("hardware", {{"window", "60s"}});
    REQUIRE(
        waitUntil([&] { return lab.controller->run() && lab.controller->run()->elapsedNs > 0; }));
    CHECK(lab.stop().warnings.back().id == "cpus-unsampled");
    lab.startTest("irq", {{"interval", "1s"}});
    REQUIRE(
        waitUntil([&] { return lab.controller->run() && lab.controller->run()->elapsedNs > 0; }));
    CHECK_FALSE(lab.stop().maxIsLowerBound()); // its first timer was not due yet
}

TEST_CASE("a tracer is put back whichever process is killed", "[long]") {
    const Scratch scratch;
    const Board board;
    board.shell("cd /sys/kernel/tracing; echo 30000 >hwlat_detector/width; echo 40000 "
                ">hwlat_detector/window; echo 7 >osnoise/stop_tracing_us");
    const std::string before = tracerSettings(board);
    for (const std::string test : {"hardware", "irq"}) {
        for (const std::string victims : {"agent", "run", "worker", "guard", "guard|run"}) {
            CAPTURE(test, victims);
            Lab lab(board.target());
            lab.startTest(
                test, {{test == "irq" ? "interval" : "threshold", test == "irq" ? "5ms" : "1us"}});
            lab.awaitSamples(1);
            REQUIRE(tracerSettings(board) != before);
            board.shell("p=$(grep -lxE 'latlab-(" + victims +
                        ")' /proc/[0-9]*/comm | cut -d/ -f3); kill -STOP $p; kill -9 $p");
            victims == "guard" ? lab.stop() : lab.finish();
            if (victims == "guard|run") {
                REQUIRE(Lab(board.target()).connect() == "ready");
            }
            CHECK(waitUntil([&] { return tracerSettings(board) == before; }));
        }
    }
}

TEST_CASE("a reader that falls behind the trace withholds the verdict", "[long]") {
    const Scratch scratch;
    const Board board;
    Lab lab(board.target());
    lab.startTest("irq", {{"interval", "5ms"}});
    lab.awaitSamples(10);
    board.shell("kill -STOP $(grep -lx latlab-worker /proc/[0-9]*/comm | cut -d/ -f3); "
                "echo 4 >$(echo /sys/kernel/tracing/instances/*/buffer_size_kb); sleep 4; "
                "kill -CONT $(grep -lx latlab-worker /proc/[0-9]*/comm | cut -d/ -f3)");
    REQUIRE(waitUntil([&] { return lab.controller->run()->metrics.at("lost_events") > 0; }));
    const Run run = lab.stop();
    CHECK(run.warnings.back().id == "samples-lost");
    CHECK(run.total().moments.missedPeriods < 1000); // what was lost is not blamed on the kernel
}

TEST_CASE("ending an RTC run in any way leaves PREEMPT_RT alive and the device free", "[long]") {
    const Scratch scratch;
    const Board board;
    for (const std::string victim : {"agent", "run", "worker"}) {
        CHECK(ranWell(board, "--test jitter --set source=rtc --loops 5")["total"]["samples"] == 5);
        Lab lab(board.target());
        lab.startTest("jitter", {{"source", "rtc"}, {"interval", "1ms"}});
        lab.awaitSamples(5);
        board.shell("kill -9 $(grep -lx latlab-" + victim + " /proc/[0-9]*/comm | cut -d/ -f3)");
        CHECK(lab.finish().warnings.front().id == "rtc-emulated");
        CHECK(waitUntil([&] {
            return contains(board.shell("cat /proc/driver/rtc; true </dev/rtc0 && echo free; true"),
                            "free");
        }));
    }
}

TEST_CASE("the cyclictest line makes the threads that the lab makes", "[long]") {
    const Scratch scratch;
    const Board board;
    const std::string threads =
        "for t in $(grep -lE '\\((cyclictest|latlab-timer)\\)' /proc/[0-9]*/task/*/stat); do "
        "echo $(awk '{print $41, $40}' $t; grep Cpus_allowed_list ${t%stat}status); done | grep -v "
        "'^0 0' | sort";
    for (const std::string line :
         {"cyclictest -Smp90 -i5000", "cyclictest -a 1 -t 3 --priospread -p 7 --policy=rr -i5000",
          "cyclictest -a -p9 -i5000"}) {
        CAPTURE(line);
        const auto madeBy = [&](const std::string& command) {
            return board.shell(command + " -q >/dev/null & sleep 2; " + threads +
                               "; kill $!; wait");
        };
        Lab lab(board.target());
        lab.start(parseCyclictestLine(line).settings);
        lab.awaitSamples(5);
        const std::string ours = board.shell(threads);
        const RunPlan plan = lab.stop().plan;
        REQUIRE_FALSE(ours.empty());
        CHECK(madeBy(line) == ours);
        CHECK(madeBy(cyclictestLine(plan).line) == ours);
    }
}
