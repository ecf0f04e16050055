// What the agent costs its target: instructions in the measuring thread, the CPU time of the rest,
// and memory.
#include "agent/common/util/kernel_text.h"
#include "agent/common/util/text.h"
#include "tests/support/catch.h"
#include "tests/support/lab.h"
#include "tests/support/process.h"
#include "tests/support/scratch.h"
#include "tests/support/timing.h"

#include <QRegularExpression>
#include <cstdio>
#include <filesystem>
#include <unistd.h>

using namespace latlab;
using namespace latlab::test;

namespace {

using Counter = double (*)(const std::string& profile);

double instructionsIn(const std::string& profile) {
    return std::stod(fieldIn(profile, "totals").value());
}

double allocationsIn(const std::string& profile) {
    const QRegularExpression call(R"(\ncfn=(malloc|calloc|realloc|\w*align\w*)\S*\ncalls=(\d+))");
    double count = 0;
    for (const auto& match : call.globalMatch(QString::fromStdString(profile))) {
        count += match.captured(2).toDouble();
    }
    return count;
}

/// Counts in callgrind's profiles of each process's first thread ("-01") or second ("-02"). In both
/// programs, only the measuring thread is a second one.
double counted(const Words& command, Counter counter, const std::string& thread) {
    const Scratch scratch;
    // As root, the agent mounts what is missing through a clone() that valgrind cannot follow.
    const std::string script = "mount -t tracefs none /sys/kernel/tracing; "
                               "mount -t debugfs none /sys/kernel/debug; exec \"$@\"";
    const Words mounted{"unshare", "-m", "sh", "-c", script, "sh"};
    const Outcome outcome =
        execute((geteuid() == 0 ? mounted : Words()) +
                Words{"valgrind", "--tool=callgrind", "--separate-threads=yes",
                      "--compress-strings=no", "--callgrind-out-file=" + scratch.path("calls.%p")} +
                command);
    REQUIRE(outcome.status == 0);
    double count = 0;
    for (const auto& file : std::filesystem::directory_iterator(scratch.path(""))) {
        if (file.path().string().ends_with(thread)) {
            count += counter(readFile(file.path()));
        }
    }
    return count;
}

double perCycle(const Words& command, Counter counter, const std::string& thread = "-02") {
    return (counted(command + Words{"3000"}, counter, thread) -
            counted(command + Words{"1000"}, counter, thread)) /
           2000;
}

Words oneThreadOf(const std::string& agent, const std::string& kept = "none") {
    return {built(agent), "run",       "-o",         "-",   "--set",  "keep_samples=" + kept,
            "--set",      "threads=1", "--interval", "1ms", "--loops"};
}

} // namespace

TEST_CASE("instructions per cycle of the measuring thread") {
    SKIP_UNLESS(execute({"chrt", "-f", "80", "true"}).status == 0,
                "cyclictest needs real-time rights")
    const Spread own(3, [] { return perCycle(oneThreadOf("latlab-agent"), instructionsIn); });
    const Spread peer(3, [] {
        return perCycle({"cyclictest", "-q", "-t1", "-p80", "-i1000", "-h", "400", "-l"},
                        instructionsIn);
    });
    std::printf("Instructions per cycle: %s, cyclictest -h %s, ratio %.2f (goal: 0.75)\n",
                own.text().c_str(), peer.text().c_str(), own.median / peer.median);
    const Spread raw(3,
                     [] { return perCycle(oneThreadOf("latlab-agent", "all"), instructionsIn); });
    std::printf("With raw samples: %s, ratio %.2f (goal: 1)\n", raw.text().c_str(),
                raw.median / peer.median);
    CHECK((raw.median > own.median && raw.median <= peer.median));
    CHECK(own.median > 20);
    CHECK(own.median / peer.median <= 0.75);
}

TEST_CASE("allocations per cycle of the measuring thread") {
    const double own = perCycle(oneThreadOf("agent_with_symbols"), allocationsIn);
    const double others = perCycle(oneThreadOf("agent_with_symbols"), allocationsIn, "-01");
    std::printf("Allocations per cycle: %g (goal: 0), and %.2f in the threads that report\n", own,
                others);
    CHECK(own == 0);
    CHECK(perCycle(oneThreadOf("agent_with_symbols", "all"), allocationsIn) == 0);
    CHECK(others > 0); // so the count can see them
}

TEST_CASE("the CPU time of the agent's other threads") {
    const Scratch scratch;
    Lab lab;
    lab.start({{"threads", "4"}, {"interval", "100us"}});
    lab.awaitSamples(1000);
    std::vector<int> others; // a process's own figure is that of its first thread
    for (const char* name : {"latlab-agent", "latlab-run", "latlab-worker"}) {
        others.push_back(scratch.processes(name).at(0));
    }
    const auto cpuMs = [&] {
        double ms = 0;
        for (const int pid : others) {
            ms += std::stod(readFile("/proc/" + std::to_string(pid) + "/schedstat")) / 1e6;
        }
        return ms;
    };
    const Spread percent(5, [&] {
        const double beforeMs = cpuMs();
        const double wallMs = millisecondsOf([] { idleFor(std::chrono::seconds(2)); });
        return 100 * (cpuMs() - beforeMs) / wallMs;
    });
    CHECK(lab.stop().metrics.at("page_faults") == 0);
    std::printf("The agent's other threads, 4 series at 10 kHz: %s%% of a CPU (goal: under 0.5)\n",
                percent.text(2).c_str());
}

TEST_CASE("the agent's locked memory") {
    const Scratch scratch;
    Lab lab;
    lab.start({{"threads", "16"}, {"interval", "10ms"}});
    lab.awaitSamples(16);
    const std::string status =
        readFile("/proc/" + std::to_string(scratch.processes("latlab-worker").at(0)) + "/status");
    const double mib = std::stod(fieldIn(status, "VmLck").value()) / 1024;
    std::printf("Locked with 16 threads: %.1f MiB (goal: 8); the agent's file: %.2f MB (goal: 3)\n",
                mib, static_cast<double>(std::filesystem::file_size(built("latlab-agent"))) / 1e6);
    CHECK((mib > 1 && mib <= 8));
}
