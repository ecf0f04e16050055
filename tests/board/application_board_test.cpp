// Following programs on real kernels: planted faults, their clean twins, and other people's
// programs.
#include "agent/common/util/text.h"
#include "tests/support/board.h"
#include "tests/support/catch.h"
#include "tests/support/files.h"

#include <regex>
#include <set>

using namespace latlab;
using namespace latlab::test;

namespace {

void install(const Board& board, const std::string& file, const std::string& path) {
    board.shell("cat >" + path + "; chmod +x " + path, file);
}

Json followed(const Board& board, const std::string& command,
              const Words& more = {"--duration", "2s"}) {
    return board.run(Words{"--test", "application", "--set", "launch=" + command} + more).json();
}

/// Each as "kind thread other".
std::set<std::string> findingsIn(const Json& run) {
    std::set<std::string> findings;
    for (const Json& finding : run["findings"]) {
        // What delayed a normal thread most is a matter of chance.
        const bool hasOther = finding["other"].is_string() && finding["kind"] != "not-realtime";
        findings.insert(finding["kind"].get<std::string>() + ' ' +
                        finding["thread"].get<std::string>() +
                        (hasOther ? ' ' + finding["other"].get<std::string>() : ""));
    }
    return findings;
}

Json threadIn(const Json& run, const std::string& key, const Json& value) {
    const auto found = std::ranges::find_if(
        run["threads"], [&](const Json& thread) { return thread[key] == value; });
    INFO(run["threads"].dump() + run["verdict_reasons"].dump());
    REQUIRE(found != run["threads"].end());
    return *found;
}

/// The jobs of start-up are reported apart, and the last one ends with the thread.
int cyclesOf(const Json& thread) {
    return thread["jobs"].get<int>() + thread["startup"]["jobs"].get<int>() + 1;
}

double numberIn(const std::string& text, const std::string& pattern) {
    std::smatch match;
    INFO(text);
    REQUIRE(std::regex_search(text, match, std::regex(pattern)));
    return std::stod(match[1]);
}

} // namespace

TEST_CASE("each of twelve planted faults gets its finding, and its clean twin none", "[long]") {
    const Scratch scratch;
    const Board board(GENERATE(
        Words{"--counted"}, Words{"--counted", "--kernel", "plain", "--append", "preempt=full"}));
    install(board, built("faulty"), "/bin/faulty");
    struct Planted {
        std::string program;
        const char* finding;
        double worstMs; ///< Zero if the program does not decide it.
    };
    for (const auto& [program, finding, worstMs] :
         {Planted{"inversion", "priority-inversion control logger", 25.5},
          {"inversion-condition", "priority-inversion control logger", 25.5},
          {"lock-wait", "lock-wait control logger", 14.5},
          {"faults", "page-faults filter", 0},
          {"faults-condition", "page-faults filter", 0},
          {"io", "blocking-io recorder", 0},
          {"io-poll", "blocking-io recorder", 0},
          {"overrun", "overrun control", 14},
          {"preempted", "preempted control watchdog", 4.1},
          {"relative-sleep", "relative-sleep sensor", 0},
          {"not-realtime", "not-realtime display", 0},
          {"priority-order", "priority-order fast slow", 7}}) {
        CAPTURE(program);
        const Json faulty = followed(board, "faulty " + program);
        REQUIRE(findingsIn(faulty) == std::set<std::string>{finding});
        if (worstMs > 0) {
            CHECK(faulty["verdict"] == "missed");
            CHECK(faulty["findings"][0]["worst_ns"].get<double>() ==
                  Approx(worstMs * 1e6).epsilon(0.05));
        }
        const Json clean = followed(board, "faulty " + program + " clean");
        CHECK(findingsIn(clean).empty());
        CHECK(clean["verdict"] == "met");
    }
}

TEST_CASE("a running program with several faults gets them all, the most expensive first",
          "[long]") {
    const Scratch scratch;
    const Board board({"--counted", "--kernel", "plain", "--append", "preempt=full"});
    install(board, built("faulty"), "/bin/faulty");
    // A counted board's clock races while it is idle, so the program starts only with the run.
    board.shell("printf '#!/bin/sh\\nuntil pidof latlab-worker; do sleep 0.1; done; sleep 0.2; "
                "faulty inversion,faults,io,relative-sleep; true' >/bin/app; chmod +x /bin/app; "
                "app >/dev/null 2>&1 &");
    const Outcome outcome =
        board.run({"--test", "application", "--set", "tasks=app", "--duration", "4s"});
    const Json run = outcome.json();
    CHECK(outcome.status == 1);
    const auto findings = findingsIn(run);
    for (const char* planted : {"priority-inversion control logger", "page-faults filter",
                                "blocking-io recorder", "relative-sleep sensor"}) {
        CHECK(findings.contains(planted));
    }
    CHECK(std::ranges::is_sorted(run["findings"], std::greater(),
                                 [](const Json& one) { return one["worst_ns"].get<double>(); }));
    CHECK(run["findings"][0]["call"] == "write");
    CHECK_THAT(run["findings"][0]["place"].dump(), has("pipe:"));
    CHECK_THAT(run["findings"].dump(), has("200 page faults") || has("from faulty+0x"));
    CHECK_FALSE(board.shell("pidof faulty").empty()); // it was not the run's to end
}

TEST_CASE("the estimate names the order of priorities that the clean twin has", "[long]") {
    const Scratch scratch;
    const Board board({"--counted"});
    install(board, built("faulty"), "/bin/faulty");
    const Json estimate = followed(board, "faulty priority-order")["estimates"][0];
    CHECK(estimate["threads"][1]["name"] == "fast");
    CHECK(estimate["threads"][1]["worst_ns"].get<double>() == Approx(8.5e6).epsilon(0.03));
    CHECK(estimate["better_order"][0]["name"] == "fast");
    const Json clean = followed(board, "faulty priority-order clean");
    CHECK(clean["estimates"][0]["better_order"].is_null());
    CHECK(threadIn(clean, "name", "slow")["response"]["max_ns"].get<double>() ==
          Approx(estimate["better_order"][1]["worst_ns"].get<double>()).epsilon(0.03));
}

TEST_CASE("cyclictest's threads have their periods and counts, whichever way they sleep",
          "[long]") {
    const Scratch scratch;
    const Board board({"--counted"});
    for (const std::string way : {"", "-x", "-c1", "-r"}) {
        CAPTURE(way);
        const Json run =
            followed(board, "cyclictest -q -m -p90 -t2 -i5000 -d2000 -l400 " + way, {});
        for (const int intervalUs : {5000, 7000}) {
            const std::string line = R"(\( *(\d+)\) P: *\d+ I:)" + std::to_string(intervalUs);
            const Json thread =
                threadIn(run, "tid", static_cast<int>(numberIn(run["events"].dump(), line)));
            CHECK(thread["period_ns"].get<double>() == Approx(intervalUs * 1e3).epsilon(0.01));
            CHECK(cyclesOf(thread) ==
                  numberIn(run["events"].dump(),
                           "I:" + std::to_string(intervalUs) + R"( C: *(\d+))"));
        }
        CHECK(findingsIn(run) == (way == "-r" ? std::set<std::string>{"relative-sleep cyclictest"}
                                              : std::set<std::string>()));
        CHECK(run["verdict"] == "met");
    }
}

TEST_CASE("rt-app and pi_stress agree with their own counts", "[long]") {
    const Scratch scratch;
    const Board board({"--counted"});
    board.shell("cat >/tmp/tasks.json", scratch.write("tasks.json", R"({
        "tasks": {"fast": {"policy": "SCHED_FIFO", "priority": 80, "runtime": 300, "timer": {"ref": "a", "period": 4000}},
                  "slow": {"policy": "SCHED_RR", "priority": 60, "runtime": 3000, "timer": {"ref": "b", "period": 25000}}},
        "global": {"duration": 2, "calibration": 100, "lock_pages": true, "logdir": "/tmp", "log_size": 1}})"));
    const Json run = followed(board, "rt-app /tmp/tasks.json", {});
    CHECK(findingsIn(run).empty());
    for (const auto& [name, periodNs] :
         {std::pair<std::string, double>("fast", 4e6), {"slow", 25e6}}) {
        const Json thread = threadIn(run, "period_ns", periodNs);
        CHECK(cyclesOf(thread) ==
              Approx(std::stod(board.shell("grep -vc '^#' /tmp/rt-app-" + name + "*.log")))
                  .margin(1));
    }

    const Json stress = followed(board, "pi_stress -g1 -i1500 -q -u -m", {});
    CHECK(stress["metrics"]["lost_events"] == 0);
    CHECK(cyclesOf(threadIn(stress, "priority", 3)) ==
          Approx(numberIn(stress["events"].dump(), "Total inversion performed: (\\d+)")).margin(3));
    CHECK_THAT(stress["findings"].dump(), !has("priority-inversion"));
}

TEST_CASE("lost events and a thread that hangs give no false pass", "[long]") {
    const Scratch scratch;
    const Board board({"--counted"});
    install(board, built("faulty"), "/bin/faulty");
    // Throttling leaves the reader a twentieth of the CPU.
    const Json flooded = followed(board,
                                  "faulty relative-sleep clean & while :; do chrt -f 5 dd "
                                  "if=/dev/zero of=/dev/null bs=1 count=40000; done 2>/dev/null",
                                  {"--duration", "4s", "--deadline", "1s"});
    CHECK(flooded["metrics"]["lost_events"] > 0);
    CHECK(flooded["verdict"].is_null());
    CHECK_THAT(flooded["verdict_reasons"].dump(), has("samples-lost"));

    const Json stopped = followed(
        board, "faulty relative-sleep clean & sleep 1; kill -STOP $!; wait", {"--duration", "3s"});
    CHECK(stopped["verdict"] == "missed");
    CHECK(stopped["total"]["max_ns"] > 1'500'000'000);
}

TEST_CASE("unusual loops get neither a false pass nor a false miss", "[long]") {
    const Scratch scratch;
    const Board board({"--counted", "--kernel", "plain", "--append", "preempt=full"});
    install(board, built("faulty"), "/bin/faulty");
    const Json late = followed(board, "faulty always-late");
    CHECK(late["verdict"] == "missed");
    CHECK(threadIn(late, "name", "control")["period_ns"] == 2'000'000);
    CHECK(findingsIn(late) == std::set<std::string>{"blocking-io control"});
    CHECK(followed(board, "faulty workers")["verdict_reasons"].at(0)["id"] == "no-jobs");
    CHECK(followed(board, "faulty retry")["verdict_reasons"].at(0)["id"] == "loop-changed");

    const Json declared = followed(board, "faulty declared");
    CHECK(threadIn(declared, "name", "control")["deadline_ns"] == 2'000'000);
    CHECK(threadIn(declared, "name", "control")["period_ns"] == 10'000'000);
    CHECK(findingsIn(declared) == std::set<std::string>{"overrun control"});

    const Json slowStart = followed(board, "faulty slow-start", {"--duration", "3s"});
    CHECK(slowStart["verdict"] == "met");
    CHECK(findingsIn(slowStart).empty());
    CHECK(threadIn(slowStart, "name", "control")["startup"]["time_ns"] > 800'000'000);
}

TEST_CASE("programs are followed on ARM, and on older and newer kernels", "[long]") {
    const Scratch scratch;
    const std::string kernel = GENERATE("arm64", "armhf", "armhf-on-arm64", "rt-5.10", "rt-newest");
    CAPTURE(kernel);
    const Board board({"--counted", "--kernel", kernel});
    const std::string compiler = kernel == "arm64"             ? "aarch64-linux-gnu-g++"
                                 : kernel.starts_with("armhf") ? "arm-linux-gnueabihf-g++"
                                                               : "g++";
    const std::string source = LATLAB_SOURCE_DIR "/tests/board/faulty.cpp";
    REQUIRE(
        execute({compiler, "-std=c++20", "-static", "-o", scratch.path("faulty"), source}).status ==
        0);
    install(board, scratch.path("faulty"), "/bin/faulty");
    for (const auto& [program, finding] :
         {std::pair<std::string, std::string>("inversion-condition",
                                              "priority-inversion control logger"),
          {"faults", "page-faults filter"},
          {"io-poll", "blocking-io recorder"}}) {
        CAPTURE(program);
        std::set<std::string> findings = findingsIn(followed(board, "faulty " + program));
        // Linux 5.10 can make a page fault wait while the agent reads the program's mappings.
        findings.erase(kernel == "rt-5.10" ? "preempted filter latlab-run" : "");
        CHECK(findings == std::set{finding});
        const Json clean = followed(board, "faulty " + program + " clean");
        CHECK(findingsIn(clean).empty());
        CHECK(clean["verdict"] == "met");
    }
}
