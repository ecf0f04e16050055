// The real agent, measuring this computer.
#include "agent/common/util/text.h"
#include "agent/common/wire/wire.h"
#include "agent/system/cpus.h"
#include "core/analysis/verdict.h"
#include "tests/support/catch.h"
#include "tests/support/lab.h"
#include "tests/support/ssh_server.h"
#include "tests/support/stores.h"

#include <QVersionNumber>
#include <csignal>
#include <filesystem>
#include <sys/stat.h>
#include <thread>

using namespace latlab;
using namespace latlab::test;
using namespace std::chrono_literals;

namespace {

/// An agent with an ordinary user's rights and limits.
std::string ordinaryAgent(const Scratch& scratch) {
    std::filesystem::copy_file(built("latlab-agent"), scratch.path("latlab-agent"));
    return scratch.script("ordinary",
                          "ulimit -r 0; ulimit -l 8192; exec " +
                              join(asOrdinaryUser() + Words{scratch.path("latlab-agent")}, " "));
}

} // namespace

TEST_CASE("samples and missed periods add up to the periods elapsed") {
    const Scratch scratch;
    Lab lab;
    const char* sleep = GENERATE("absolute", "posix-timer");
    const char* clock = GENERATE("monotonic", "realtime");
    lab.start({{"duration", "300ms"},
               {"interval", "500us"},
               {"threads", "2"},
               {"distance", "500us"},
               {"sleep", sleep},
               {"clock", clock}});
    const Run run = lab.finish();
    CHECK(run.state == RunState::Finished);
    for (const auto& [index, periods] : {std::pair(0, 600U), {1, 300U}}) {
        const Moments& moments = run.series.at(index).tally.moments;
        CHECK(moments.samples + moments.missedPeriods == periods);
        CHECK(moments.minNs > 0);
    }
}

TEST_CASE("a frozen worker's stall is counted with the periods that it skipped") {
    const Scratch scratch;
    Lab lab;
    lab.start({{"threads", "1"}, {"sleep", GENERATE("absolute", "relative", "posix-timer")}});
    lab.awaitSamples(10);
    const int worker = scratch.processes("latlab-worker").at(0);
    kill(worker, SIGSTOP);
    std::this_thread::sleep_for(400ms);
    kill(worker, SIGCONT);
    lab.awaitSamples(300);
    lab.controller->stop();
    const Moments total = lab.finish().total().moments;
    CHECK(total.maxNs > 30'000'000);
    CHECK(std::cmp_greater_equal(total.missedPeriods, total.maxNs / 1'000'000 - 1));
}

TEST_CASE("a stall that outlasts the run is not hidden") {
    const Scratch scratch;
    Lab lab;
    lab.start({{"threads", "1"}});
    lab.awaitSamples(10);
    kill(scratch.processes("latlab-worker").at(0), SIGSTOP);
    std::this_thread::sleep_for(400ms);
    lab.controller->stop();
    const Run run = lab.finish();
    CHECK(run.total().moments.maxNs > 300'000'000);
    CHECK(run.warnings.back().id == "still-stalled");
    Run judged = run;
    judged.deadline = 1h;
    CHECK(verdictOf(judged) == Verdict::None);
    CHECK(Stores(defaultDatabasePath()).listRuns().at(0).maxIsLowerBound);
}

TEST_CASE("a starved supervisor delays the picture and loses no sample") {
    const Scratch scratch;
    Lab lab;
    lab.start({{"loops", "1500"}, {"threads", "1"}});
    lab.awaitSamples(1);
    const int supervisor = scratch.processes("latlab-run").at(0);
    kill(supervisor, SIGSTOP);
    std::this_thread::sleep_for(600ms);
    kill(supervisor, SIGCONT);
    CHECK(lab.finish().total().moments.samples == 1500);
}

TEST_CASE("switching loads in mid-run causes no page fault in the worker") {
    const Scratch scratch;
    Lab lab;
    lab.start({{"threads", "2"}});
    lab.awaitSamples(400);
    const int worker = scratch.processes("latlab-worker").at(0);
    const auto faults = [&] { return statField(worker, 10) + statField(worker, 12); };
    const long before = faults();
    lab.controller->switchLoad(parseLoad("scheduler:groups=1,pairs=3"), true);
    lab.controller->switchLoad(parseLoad("cpu:workers=1"), true);
    REQUIRE(waitUntil([&] { return scratch.processes("latlab-load").size() == 9; }));
    lab.awaitSamples(400);
    lab.controller->switchLoad({"scheduler", {}}, false);
    REQUIRE(waitUntil([&] { return scratch.processes("latlab-load").size() == 2; }));
    CHECK(faults() == before);
    CHECK(sched_getscheduler(scratch.processes("latlab-load").at(1)) == SCHED_OTHER);

    lab.controller->stop();
    const Run run = lab.finish();
    const auto spans = loadSpans(run);
    REQUIRE(spans.size() == 2);
    CHECK(spans[0].startNs > 0);
    CHECK(spans[0].endNs > spans[0].startNs);
    CHECK_FALSE(spans[1].endNs);
    CHECK(scratch.runEnds());
}

TEST_CASE("the measuring thread makes one system call per cycle") {
    const Scratch scratch;
    const auto callsFor = [&](const std::string& loops) {
        const std::string log = scratch.path("trace" + loops);
        const auto agent =
            scratch.script("traced", "exec strace -ff -o " + log + ' ' + built("latlab-agent"));
        REQUIRE(
            latlabSays({"run", "--agent", agent, "--set", "threads=1", "--loops", loops}).status ==
            0);
        // Where the clock has no vDSO, reading it is a call that no program can avoid.
        return std::stoi(
            execute({"sh", "-c",
                     "grep -vc clock_gettime $(grep -l SET_NAME.*latlab-timer " + log + ".*)"})
                .output);
    };
    CHECK(std::abs(callsFor("300") - callsFor("100") - 200) <= 3); // a futex call more or less
}

TEST_CASE("the agent's other processes keep off the measured CPU") {
    const CpuList cpus = agent::usableCpus();
    SKIP_UNLESS(cpus.size() > 1, "it needs two CPUs")
    const Scratch scratch;
    Lab lab;
    lab.start({{"cpus", std::to_string(cpus.back())}});
    lab.awaitSamples(1);
    CHECK(lab.controller->run()->series.at(0).info.cpu == cpus.back());
    for (const char* name : {"latlab-agent", "latlab-run", "latlab-worker"}) {
        cpu_set_t set;
        REQUIRE(sched_getaffinity(scratch.processes(name).at(0), sizeof set, &set) == 0);
        CHECK_FALSE(CPU_ISSET(cpus.back(), &set));
    }
}

TEST_CASE("a named CPU that gets no thread is warned of") {
    const CpuList cpus = agent::usableCpus();
    SKIP_UNLESS(cpus.size() > 1, "it needs two CPUs")
    const Scratch scratch;
    const Json run = latlabSays({"run", "--json", "--loops", "5", "--set", "threads=1", "--cpus",
                                 formatCpuList({cpus[0], cpus[1]})})
                         .json();
    CHECK_THAT(warningIn(run, "cpus-not-measured"), has("CPU " + std::to_string(cpus[1])));
}

TEST_CASE("without rights a default run warns and an explicit policy is refused") {
    const Scratch scratch;
    const Words command{"run", "--json", "--loops", "20", "--agent", ordinaryAgent(scratch)};
    const Outcome relaxed = latlabSays(command);
    CHECK(relaxed.status == 0);
    CHECK_THAT(relaxed.errors, has("normal thread")); // said at the start, not only at the end
    CHECK_THAT(warningIn(relaxed.json(), "not-realtime"), has("RLIMIT_RTPRIO") && has("--sudo"));
    CHECK(relaxed.json()["settings"]["policy"] == "fifo");
    CHECK(relaxed.json()["series"][0]["in_force"]["policy"] == "other");

    const Outcome strict = latlabSays(command + Words{"--policy", "fifo"});
    CHECK(strict.status == 3);
    CHECK_THAT(strict.errors, has("CAP_SYS_NICE") && has("RLIMIT_RTPRIO of 0"));
}

TEST_CASE("a cgroup without a real-time budget is named as the reason") {
    const Scratch scratch;
    const std::string group = "/sys/fs/cgroup/cpu/latlab-test-" + std::to_string(getpid());
    SKIP_UNLESS(access("/sys/fs/cgroup/cpu/cpu.rt_runtime_us", W_OK) == 0 &&
                    mkdir(group.c_str(), 0755) == 0,
                "it needs root and a kernel with CONFIG_RT_GROUP_SCHED")
    const auto agent = scratch.script("confined", "echo $$ >" + group + "/cgroup.procs; exec " +
                                                      built("latlab-agent"));
    const Outcome outcome =
        latlabSays({"run", "--loops", "5", "--policy", "fifo", "--agent", agent});
    const Json report = latlabSays({"check", "--json", "--agent", agent}).json();
    CHECK(waitUntil([&] { return rmdir(group.c_str()) == 0; }));
    CHECK_THAT(findingIn(report, "priority")["found"].get<std::string>(),
               has("no real-time budget"));
    CHECK(outcome.status == 3);
    CHECK_THAT(outcome.errors, has("no real-time budget") && has(group));
}

TEST_CASE("the local agent starts through pkexec and a dismissed request is named") {
    const Scratch scratch;
    // The real one needs a desktop session to ask in.
    const std::string path = std::getenv("PATH");
    setenv("PATH", (scratch.path("fake") + ':' + path).c_str(), 1);
    const Target target{.rootAccess = RootAccess::Pkexec};
    scratch.script("fake/pkexec", "echo Request dismissed >&2; exit 126");
    CHECK_THAT(Lab(target).connect(), has("root-refused") && has("Request dismissed"));
    scratch.script("fake/pkexec", "shift; exec \"$@\"");
    CHECK(Lab(target).connect() == "ready");
    setenv("PATH", path.c_str(), 1);
}

TEST_CASE("sixteen threads lock within 8 MiB and more go on unlocked with a warning") {
    const Scratch scratch;
    const Words command{"run",        "--json", "--loops", "5",
                        "--interval", "10ms",   "--agent", ordinaryAgent(scratch)};
    const Json sixteen = latlabSays(command + Words{"--set", "threads=16"}).json();
    CHECK(sixteen["in_force"]["mlockall"] == true);
    CHECK(sixteen["metrics"]["page_faults"] == 0);
    const Json many = latlabSays(command + Words{"--set", "threads=64"}).json();
    CHECK(many["total"]["samples"] == 320);
    CHECK(many["in_force"]["mlockall"] == false);
    CHECK_THAT(warningIn(many, "memory-not-locked"), has("the test needs") && has("8192 KiB"));
}

TEST_CASE("each agent is one static file of at most 3 MB that measures") {
    const Scratch scratch;
    const auto [name, emulator] =
        GENERATE(table<const char*, const char*>({{"latlab-agent", ""},
                                                  {"latlab-agent-aarch64", "qemu-aarch64"},
                                                  {"latlab-agent-armhf", "qemu-arm"},
                                                  {"latlab-agent-armhf", "qemu-arm -p 16384"}}));
    CAPTURE(name);
#ifdef NDEBUG // the preset dev does not build for size
    CHECK(std::filesystem::file_size(built(name)) <= 3'000'000);
#endif
    CHECK_THAT(execute({"readelf", "-l", built(name)}).output, has("LOAD") && !has("INTERP"));
    const auto agent = scratch.script("agent", "exec " + std::string(emulator) + ' ' + built(name));
    const Outcome outcome =
        latlabSays({"run", "--json", "--agent", agent, "--duration", "500ms", "--interval", "5ms",
                    "--set", "threads=1", "--load", "scheduler:groups=1,pairs=1"});
    REQUIRE(outcome.status == 0);
    const Json total = outcome.json()["total"];
    CHECK(total["samples"].get<int>() + total["missed_periods"].get<int>() == 100);
    CHECK((total["min_ns"] > 0 && total["mean_ns"] >= total["min_ns"] &&
           total["mean_ns"] <= total["max_ns"]));
    CHECK(scratch.runEnds());
}

TEST_CASE(
    "the 32-bit agent loads with large pages, and spares an old kernel a call that it lacks") {
    const Scratch scratch;
    const std::string agent = built("latlab-agent-armhf");
    const std::string headers = execute({"readelf", "-lW", agent}).output;
    REQUIRE_THAT(headers, has("LOAD"));
    for (const std::string& line : split(headers, '\n')) {
        CHECK((!contains(line, "LOAD") || line.ends_with("0x10000")));
    }
    const auto callsUnder = [&](const std::string& release) {
        return execute({"qemu-arm", "-r", release, "-strace", agent, "run", "-o",
                        scratch.path(release), "--loops", "5", "--set", "threads=1"})
            .errors;
    };
    const auto qemu = QVersionNumber::fromString(
        QString::fromStdString(execute({"qemu-arm", "--version"}).output).section(' ', 2, 2));
    SKIP_UNLESS(qemu < QVersionNumber(8, 2),
                "this QEMU has a vDSO, with which the old call is not needed");
    CHECK_THAT(callsUnder("4.14.98"), has("clock_gettime(") && !has("clock_gettime64"));
    CHECK_THAT(callsUnder("5.4.0"), has("clock_gettime64") && !has("clock_gettime("));
}
