// Loads and conditions against the counters and the log of a real kernel.
#include "core/analysis/conditions.h"
#include "tests/support/board.h"
#include "tests/support/catch.h"
#include "tests/support/lab.h"

using namespace latlab;
using namespace latlab::test;

namespace {

struct KernelCounter {
    const char* load;
    const char* file;
    std::string_view awk;
    double countsPerUnit; ///< For each unit of the load's rate, in each second.
    bool exact;           ///< Otherwise the kernel counts at least that many.
};

/// In hundredths of a second. /proc/stat counts ticks, which an emulator on a busy computer loses.
constexpr std::string_view cpuTime = "/^cpu/ {ns += $8} END {print ns / 1e7}";

const std::vector<KernelCounter> kernelCounters{
    {"cpu", "/proc/schedstat", cpuTime, 1, true},
    {"command:run=while :; do :; done", "/proc/schedstat", cpuTime, 1, true},
    {"scheduler:groups=1", "/proc/stat", "/^ctxt/ {print $2}", 1 / 300.0,
     false}, // a socket holds fewer
    {"process", "/proc/stat", "/^processes/ {print $2}", 1, true},
    {"memory", "/proc/vmstat", "/^pgfault/ {print $2}", 1 / 4096.0, true},
    {"cache", "/proc/stat", "/^cpu / {print $2 + $4}", 0, false},
    {"network:rate=5", "/proc/net/snmp", "/^Udp: [0-9]/ {print $2}", 1 / (8 * 1400.0), true},
    {"network:rate=5,direction=out", "/proc/net/snmp", "/^Udp: [0-9]/ {print $5}", 1 / (8 * 1400.0),
     true},
    {"interrupts:rate=4000", "/proc/interrupts", "/LOC/ {print $2 + $3}", 1, false},
};

} // namespace

TEST_CASE("each load's rate is borne out by the kernel's own counters", "[long]") {
    const Scratch scratch;
    const Board board;
    Lab lab(board.target());
    REQUIRE(lab.connect() == "ready");
    for (const KernelCounter& counter : kernelCounters) {
        CAPTURE(counter.load);
        const auto read = [&] {
            return std::stod(board.shell("awk '" + std::string(counter.awk) + "' " + counter.file));
        };
        const auto countedWith = [&](const std::vector<LoadPlan>& loads) {
            const double before = read();
            lab.start({{"interval", "100ms"}, {"duration", "4s"}}, loads);
            lab.finish();
            return read() - before;
        };
        const double idle = countedWith({});
        const double counted = countedWith({parseLoad(counter.load)});
        const Run run = lab.finish();
        const double rate = conditionsOf(run).at(0).mean;
        const double expected =
            rate * counter.countsPerUnit * static_cast<double>(run.elapsedNs) / 1e9;
        CAPTURE(rate, idle, counted, expected);
        CHECK(rate > 0);
        // On a busy computer, starting a run can take as much of the board's time as the load does.
        CHECK((counter.awk == cpuTime ? rate > 50 : counted > 2 * idle));
        CHECK(counted > 0.8 * expected);
        // Starting and ending a load is counted too, and takes as long as this computer makes it.
        // The idle run, which is little but starting and ending, is the measure of that.
        CHECK((!counter.exact || counted - 2 * idle < 1.25 * expected));
    }
}

TEST_CASE("a command's process that the agent may not kill is reported", "[long]") {
    const Scratch scratch;
    const Board board;
    Lab lab(board.target("ops"));
    lab.start({{"interval", "10ms"}},
              {parseLoad("command:run=sudo sh -c 'setsid sleep 600 &'; echo begun")});
    lab.awaitEvent(Event::Kind::Output);
    CHECK(lab.stop().warnings.back().id == "load-survived");
}

TEST_CASE("a change of clock source and a load that runs out of memory are on the timeline",
          "[long]") {
    const Scratch scratch;
    const Board board({"--kernel", "plain"});
    Lab lab(board.target());
    lab.start({{"interval", "10ms"}}, {parseLoad("disk")});
    lab.awaitSamples(10);
    board.shell("echo acpi_pm >/sys/devices/system/clocksource/clocksource0/current_clocksource");
    CHECK_THAT(lab.awaitEvent(Event::Kind::Kernel).subject, has("clocksource"));
    lab.controller->switchLoad({"disk", {}}, false);
    lab.controller->switchLoad(parseLoad("command:run=exec tail /dev/zero"), true);
    CHECK(lab.awaitEvent(Event::Kind::LoadDied).subject == "command");
    lab.awaitSamples(50);
    const Run run = lab.stop();
    CHECK(run.state == RunState::Stopped);
    CHECK(std::ranges::any_of(
        run.events, [](const Event& event) { return event.subject.starts_with("Out of memory"); }));
    CHECK(std::ranges::count(run.warnings, "disk-in-memory", &Warning::id) == 1);
}
