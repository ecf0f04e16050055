// The timer test, streaming to the live window, against a silent cyclictest in turn.
#include "agent/common/util/text.h"
#include "agent/system/cpus.h"
#include "core/analysis/statistics.h"
#include "tests/support/board.h"
#include "tests/support/catch.h"
#include "tests/support/stores.h"
#include "tests/support/timing.h"
#include "tests/support/window.h"

#include <QListWidget>
#include <cstdio>

using namespace latlab;
using namespace latlab::test;

namespace {

constexpr std::size_t turnLoops = 4000;
/// It must not divide the kernel's tick. If it did, either very many samples or none would meet the
/// tick, depending on when a run happened to start.
constexpr const char* intervalUs = "499";

/// The median and the 99th percentile of each turn.
using Turns = std::array<std::vector<double>, 2>;
constexpr std::array<const char*, 2> turnStatistics{"median", "99%"};

std::string cyclictestOn(int cpu, int histogramNs) {
    return "cyclictest -N -m -q -t1 -p80 -a" + std::to_string(cpu) + " -h " +
           std::to_string(histogramNs) + " -i" + intervalUs + " -l" + std::to_string(turnLoops) +
           " | grep -v '^[0-9]* 000000'";
}

/// A figure among the overflows is given as the histogram's end, which favours cyclictest.
void addCyclictestTurn(const std::string& printed, int histogramNs, Turns& turns) {
    std::vector<double> samples;
    for (const std::string& line : split(printed, '\n')) {
        const auto words = split(trimmed(line), ' ');
        if (const auto ns = parseInteger(words.front())) {
            samples.insert(samples.end(), std::stoul(words.at(1)), static_cast<double>(*ns));
        }
    }
    REQUIRE(samples.size() > turnLoops / 2);
    samples.resize(turnLoops, histogramNs);
    turns[0].push_back(samples.at(turnLoops / 2 - 1));
    turns[1].push_back(samples.at(turnLoops * 99 / 100 - 1));
}

void setUpTurns(const Window& window, int cpu) {
    window.click("moreSettings");
    window.type("timer.cpus", std::to_string(cpu));
    window.type("timer.interval", std::string(intervalUs) + "us");
    window.type("timer.loops", std::to_string(turnLoops));
}

void addOwnTurn(const Window& window, Turns& turns) {
    window.click("start");
    REQUIRE(waitUntil([&] { return window.text("start") == "Start"; }, std::chrono::minutes(10)));
    const Json run = latlabSays({"runs", "--json"}).json().at(0);
    REQUIRE(run["total"]["samples"] == turnLoops);
    REQUIRE(run["series"][0]["in_force"]["policy"] == "fifo");
    turns[0].push_back(run["total"]["p50_ns"]);
    turns[1].push_back(run["total"]["p99_ns"]);
}

} // namespace

TEST_CASE("the timer test agrees with cyclictest") {
    const Scratch scratch;
    const Board board({"--counted"});
    REQUIRE(board.run({"--loops", "1"}).status == 0); // makes its host key known
    Stores(defaultDatabasePath()).saveTarget(board.target());
    const Window window;
    REQUIRE(waitUntil([&] { return window.find<QListWidget>("targets")->count() == 2; }));
    window.clickRow("targets", 1);
    setUpTurns(window, 0);
    for (const std::string load : {"idle", "hackbench"}) {
        if (load == "hackbench") { // the same load for both, and not our own
            board.shell("hackbench -g 1 -f 4 -l 100000000 </dev/null >/dev/null 2>&1 &");
        }
        Turns ours;
        Turns theirs;
        const int rounds = load == "idle" ? 7 : 3; // a busy board is slow to emulate
        for (int round = 0; round < rounds; ++round) {
            addCyclictestTurn(board.shell(cyclictestOn(0, 20'000)), 20'000, theirs);
            addOwnTurn(window, ours);
        }
        for (std::size_t statistic = 0; statistic < 2; ++statistic) {
            const Spread own(ours.at(statistic));
            const Spread peer(theirs.at(statistic));
            std::printf("%-9s %-6s latlab %s ns, cyclictest %s ns, ratio %.3f\n", load.c_str(),
                        turnStatistics.at(statistic), own.text(0).c_str(), peer.text(0).c_str(),
                        own.median / peer.median);
            CHECK(own.median / peer.median == Approx(1).margin(statistic == 0 ? 0.05 : 0.10));
        }
    }
}

TEST_CASE("the timer test beside cyclictest on this computer") {
    SKIP_UNLESS(execute({"chrt", "-f", "80", "true"}).status == 0,
                "cyclictest needs real-time rights")
    const Scratch scratch;
    const Window window;
    const int cpu = agent::usableCpus().back();
    setUpTurns(window, cpu);
    constexpr std::size_t pairs = 20;
    Turns ours;
    Turns theirs;
    for (std::size_t turn = 0; turn < 2 * pairs; ++turn) { // each goes first in half the pairs
        if ((turn + 1) / 2 % 2 == 0) {
            addOwnTurn(window, ours);
        } else {
            addCyclictestTurn(execute({"sh", "-c", cyclictestOn(cpu, 1'000'000)}).output, 1'000'000,
                              theirs);
        }
    }
    for (std::size_t statistic = 0; statistic < 2; ++statistic) {
        std::vector<double> ratios;
        std::ranges::transform(ours.at(statistic), theirs.at(statistic), std::back_inserter(ratios),
                               std::divides());
        std::ranges::sort(ratios);
        // By the sign test, the sixth and the fifteenth of twenty hold their median with 96%
        // confidence.
        std::printf("This computer, %-6s: latlab %s ns, cyclictest %s ns, ratio %.2f (96%% "
                    "interval %.2f to %.2f)\n",
                    turnStatistics.at(statistic), Spread(ours.at(statistic)).text(0).c_str(),
                    Spread(theirs.at(statistic)).text(0).c_str(), Spread(ratios).median,
                    ratios.at(5), ratios.at(14));
    }
}
