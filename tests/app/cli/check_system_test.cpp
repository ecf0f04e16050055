// latlab check and latlab tune. Every test that tunes does so on a made-up system.
#include "tests/support/catch.h"
#include "tests/support/lab.h"
#include "tests/support/made_up_system.h"
#include "tests/support/process.h"

#include <QSysInfo>
#include <sys/mman.h>
#include <thread>

using namespace latlab;
using namespace latlab::test;

namespace {

std::string foundBy(const Json& document, const std::string& id) {
    return findingIn(document, id)["found"];
}

} // namespace

TEST_CASE("a check of this computer keeps to the contract") {
    const Scratch scratch;
    const Outcome outcome = latlabSays({"check", "--json"});
    const Json report = outcome.json();
    for (const char* id :
         {"clocksource", "hrtimers", "priority", "competing-tasks", "rt-throttling", "memory-lock",
          "affinity", "irq-affinity", "preemption", "debug-options"}) {
        const Json finding = findingIn(report, id);
        CHECK(statusNamed(finding["status"].get<std::string>()));
        CHECK((finding["found"].is_string() && finding["why"].is_string() &&
               finding["fix"].is_string()));
    }
    CHECK(outcome.status == (contains(outcome.output, "\"fail\"") ? 1 : 0));
    CHECK_THAT(latlabSays({"check"}).output, has("What to do next") && has("Memory locking"));
}

TEST_CASE("refused priority and memory locking are named with their limits") {
    const Scratch scratch;
    const std::string drop = geteuid() == 0 ? "setpriv --bounding-set=-sys_nice,-ipc_lock " : "";
    const auto agent = scratch.script("limited", "exec prlimit --rtprio=0 --memlock=65536 " + drop +
                                                     built("latlab-agent"));
    const Outcome outcome = latlabSays({"check", "--json", "--agent", agent});
    CHECK(outcome.status == 1);
    CHECK_THAT(foundBy(outcome.json(), "priority"), has("RLIMIT_RTPRIO of 0"));
    CHECK_THAT(foundBy(outcome.json(), "memory-lock"),
               has("RLIMIT_MEMLOCK is 64 KiB") && has("needs"));
    CHECK_THAT(foundBy(outcome.json(), "timer-slack"), has("adds to every wake-up"));
}

TEST_CASE("a program's page faults are counted for the thread that takes them") {
    const Scratch scratch;
    std::atomic<int> tid{0};
    const std::jthread faulting([&](const std::stop_token& stop) {
        for (tid = gettid(); !stop.stop_requested();
             std::this_thread::sleep_for(std::chrono::milliseconds(2))) {
            void* page = mmap(nullptr, 4096, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
            *static_cast<volatile char*>(page) = 1;
            munmap(page, 4096);
        }
    });
    REQUIRE(waitUntil([&] { return tid != 0; }));
    const Json report =
        latlabSays({"check", "--json", "--process", std::to_string(getpid())}).json();
    const Json& threads = report["process"]["threads"];
    const auto own = std::find_if(threads.begin(), threads.end(),
                                  [&](const Json& one) { return one["tid"] == tid.load(); });
    REQUIRE(own != threads.end());
    CHECK((*own)["faults_per_second"] > 0);
    CHECK(report["process"]["locked_kib"] == 0);
    CHECK(findingIn(report, "process-memory")["status"] == "fail");
    CHECK(findingIn(report, "process-priority")["status"] == "fail");
}

TEST_CASE("wrong usage of check and tune names the cause and changes nothing") {
    const Scratch scratch;
    const MadeUpSystem system(scratch);
    const Facts before = system.state();
    const auto [words, id] = GENERATE(table<Words, const char*>(
        {{{"check", "--cpus", "7"}, "no-such-cpu"},
         {{"check", "--priority", "200"}, "bad-setting"},
         {{"check", "--process", "nothing"}, "no-such-process"},
         {{"check", "--kernel-config", "/no/file"}, "bad-kernel-config"},
         {{"tune"}, "usage"},
         {{"tune", "apply"}, "not-confirmed"},
         {{"tune", "apply", "--yes", ""}, "usage"},
         {{"tune", "apply", "--yes", "--cpus", ""}, "usage"},
         {{"tune", "apply", "--yes", "governer"}, "unknown-check"},
         {{"tune", "apply", "--yes", "--keep-irq", "can0"}, "no-such-irq"},
         {{"tune", "apply", "--yes", "--thread", "nobody", "--set", "priority=5"},
          "no-such-thread"},
         {{"tune", "export", "-o", "/dev/null/x"}, "cannot-export"}}));
    const Outcome outcome = latlabSays(words + Words{"--json"});
    CHECK(outcome.status == 2);
    CHECK(outcome.json()["error"]["id"] == id);
    CHECK(system.state() == before);
}

TEST_CASE("tune apply stays until tune undo and a run stores it") {
    SKIP_UNLESS(std::thread::hardware_concurrency() > 1, "it needs two CPUs")
    const Scratch scratch;
    const MadeUpSystem system(scratch);
    const Facts before = system.state();
    system.write("/sys/kernel/debug/sched/fair_server/cpu1/runtime", "50000000");
    system.write("/boot/config-" + QSysInfo::kernelVersion().toStdString(),
                 "CONFIG_RT_GROUP_SCHED=y");
    const Words fixes{"governor", "idle-states", "irq-affinity", "workqueues", "rt-throttling"};
    const Json applied = latlabSays(Words{"tune", "apply", "--yes", "--json"} + fixes).json();
    for (const std::string& id : fixes) {
        CHECK(findingIn(applied, id)["status"] == "pass");
    }
    CHECK(system.read(cpuFile(1, "cpufreq/scaling_governor")) == "performance");
    CHECK(system.read(cpuFile(0, "cpufreq/scaling_governor")) == "ondemand");
    CHECK(latlabSays(Words{"tune", "apply", "--yes", "--json"} + fixes).json()["changes"].empty());

    const Json run = latlabSays({"run", "--cpus", "0-1", "--loops", "5", "--json"}).json();
    CHECK(run["tuning"] == applied["changes"]);
    CHECK(latlabSays({"tune", "undo", "governor", "--json"}).json()["changes"].size() == 1);
    CHECK(latlabSays({"tune", "undo"}).status == 0);
    CHECK(system.state() == before);

    const Json stored = latlabSays({"show", "1", "--json"}).json();
    CHECK(stored["checks"] == run["checks"]);
    CHECK_THAT(foundBy(stored, "governor"),
               has("ondemand on CPU 0") && has("performance on CPU 1"));
    CHECK(latlabSays({"check", "--run", "1", "--json"}).json()["checks"] == run["checks"]);
}

TEST_CASE("an interrupt that is moved or a trial that ends during a run is reported") {
    const Scratch scratch;
    const MadeUpSystem system(scratch);
    system.write("/proc/irq/30/smp_affinity_list", "1");
    Lab other;
    REQUIRE(other.connect() == "ready");
    other.connection.send(Apply{{{.subject = "/sys/kernel/mm/ksm/run", .value = "0"}}});
    REQUIRE(waitUntil([&] { return system.read("/sys/kernel/mm/ksm/run") == "0"; }));
    Lab lab;
    lab.start({{"cpus", "0"}});
    lab.awaitSamples(1);
    other.connection.close();
    REQUIRE(waitUntil([&] { return system.read("/sys/kernel/mm/ksm/run") == "1"; }));
    system.write("/proc/irq/30/smp_affinity_list", "0");
    lab.controller->stop();
    CHECK(std::ranges::count(lab.finish().warnings, "tuning-changed", &Warning::id) == 1);
    CHECK_THAT(warningIn(latlabSays({"show", "1", "--json"}).json(), "irq-affinity-changed"),
               has("IRQ 30 (eth0) to CPU 0"));
}

TEST_CASE("a damaged database does not keep a tuning from being undone") {
    const Scratch scratch;
    const MadeUpSystem system(scratch);
    const Words database{"--db", scratch.write("runs.db", std::string(5000, 'x'))};
    CHECK(latlabSays(Words{"tune", "apply", "--yes", "ksm"} + database).status == 0);
    CHECK(latlabSays(Words{"tune", "undo"} + database).status == 0);
    CHECK(system.read("/sys/kernel/mm/ksm/run") == "1");
}

TEST_CASE("thousands of interrupts are moved and put back") {
    const Scratch scratch;
    const MadeUpSystem system(scratch, hugeSnapshot());
    const Facts before = system.state();
    CHECK(
        latlabSays({"tune", "apply", "--yes", "--json", "irq-affinity"}).json()["changes"].size() ==
        2001);
    CHECK(system.read("/proc/irq/2029/smp_affinity_list") == "0-254");
    CHECK(latlabSays({"tune", "undo"}).status == 0);
    CHECK((system.state() == before));
}

TEST_CASE("a check reads neither a Pi's firmware flags nor the limit that locks the fair server") {
    const Scratch scratch;
    const MadeUpSystem system(scratch);
    system.write("/sys/devices/platform/soc/soc:firmware/get_throttled", "0");
    system.write("/proc/config.gz", "");
    system.write("/sys/kernel/debug/sched/fair_server/cpu1/runtime", "50000000");
    const auto agent =
        scratch.script("agent", "exec strace -f -e trace=openat -o " + scratch.path("log") + ' ' +
                                    built("latlab-agent"));
    const Json report = latlabSays({"check", "--json", "--agent", agent}).json();
    CHECK_THAT(foundBy(report, "rt-throttling"), has("fair server"));
    const std::string opened = readFile(scratch.path("log"));
    CHECK_THAT(opened, has("fair_server") && !has("get_throttled"));
    CHECK(contains(opened, "sched_rt_runtime_us") !=
          releaseIsAtLeast(QSysInfo::kernelVersion().toStdString(), 6, 12));
}

TEST_CASE("a run's temperature leaves out a zone that always reads 100 degrees") {
    const Scratch scratch;
    const MadeUpSystem system(scratch);
    const std::string zone = "/sys/class/thermal/thermal_zone";
    system.write(zone + "0/temp", "41000");
    system.write(zone + "1/type", "PMIC-Die");
    system.write(zone + "1/temp", "100000");
    Lab lab;
    lab.start({{"threads", "1"}});
    CHECK(lab.awaitReading("temperature") == 41);
}

TEST_CASE("a command that the checklist suggests names the same target") {
    const Scratch scratch;
    const MadeUpSystem system(scratch);
    system.write("/sys/kernel/debug/sched/fair_server/cpu1/runtime", "50000000");
    const Words aim{"--via", "sh", "--cpus", "1"};
    CHECK_THAT(latlabSays(Words{"tune", "apply", "--yes"} + aim).errors,
               has("latlab tune apply --via sh --cpus 1 rt-throttling"));
    CHECK_THAT(latlabSays(Words{"check"} + aim).output,
               has("latlab tune apply --via sh --cpus 1 rt-throttling") &&
                   has("latlab tune undo --via sh"));
}

TEST_CASE("a search takes the names of fixes with a risk, and no others") {
    const Scratch scratch;
    const Words search{"tune", "find", "--deadline", "1ms", "--dry-run"};
    const Outcome named = latlabSays(search + Words{"watchdogs", "cpuset"});
    CHECK(named.status == 0);
    CHECK_THAT(named.errors, has("Risk of watchdogs") && has("Risk of cpuset"));
    CHECK(latlabSays(search + Words{"governor"}).status == 2);
}
