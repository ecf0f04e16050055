// The devices in the loop, and the known causes.
#include "agent/common/catalog/known_causes.h"
#include "core/experiment/switches.h"
#include "core/text/tuning_export.h"
#include "core/util/lists.h"
#include "tests/support/catch.h"
#include "tests/support/made_up_system.h"

using namespace latlab;
using namespace latlab::test;

namespace {

Snapshot boardWithCard(bool carriesLab = false) {
    Snapshot snapshot = stockSnapshot();
    snapshot.devices = {{"eth0",
                         "named",
                         true,
                         true,
                         carriesLab,
                         {"pci0000:00", "0000:03:00.0", "net", "eth0"},
                         {"30"}}};
    snapshot.files.insert({{"net:eth0/driver", "igb"},
                           {"net:eth0/rx-usecs", "3"},
                           {"net:eth0/rx-frames", "0"},
                           {"net:eth0/eee", "on"},
                           {"net:eth0/gro", "on"},
                           {"/sys/bus/pci/devices/0000:03:00.0/link/l1_aspm", "1"},
                           {"/sys/bus/pci/devices/0000:03:00.0/link/l1_2_aspm", "1"},
                           {"/sys/bus/pci/devices/0000:04:00.0/link/l1_aspm", "1"}});
    return snapshot;
}

std::vector<std::string> deviceSubjects(const Report& report,
                                        const std::vector<std::string>& checks) {
    std::vector<Change> changes = report.changesFor(checks);
    std::erase_if(changes, [](const Change& change) {
        return textOfCheck(change.check).step != CheckStep::Devices;
    });
    return transformed(changes, &Change::subject);
}

} // namespace

TEST_CASE("a card of the loop gets its fixes, and one that drops its link only by name") {
    using Subjects = std::vector<std::string>;
    const Report report = judged(boardWithCard());
    CHECK(deviceSubjects(report, {}) == Subjects{"net:eth0/rx-usecs", "net:eth0/gro",
                                                 "/sys/bus/pci/devices/0000:03:00.0/link/l1_2_aspm",
                                                 "/sys/bus/pci/devices/0000:03:00.0/link/l1_aspm"});
    CHECK(deviceSubjects(report, {"net-eee"}) == Subjects{"net:eth0/eee"});
    CHECK_THAT(exportTuning(report, report.changesFor({}), {}, TuningFormat::Script).front().text,
               has("\nset_card ethtool -C eth0 rx-usecs 0\n"));

    const Report own = judged(boardWithCard(true));
    CHECK(deviceSubjects(own, {"net-eee"}).empty());
    CHECK(deviceSubjects(own, {"own-link"}) == Subjects{"net:eth0/eee"});
    CHECK(deviceSubjects(own, {}) == deviceSubjects(report, {}));
    CHECK(std::ranges::count(switchableFixes(own), "own-link") == 0);

    Snapshot resetting = boardWithCard();
    resetting.files["net:eth0/driver"] = "ixgbe";
    CHECK(std::ranges::count(deviceSubjects(judged(resetting), {}), "net:eth0/rx-usecs") == 0);
    CHECK(deviceSubjects(judged(resetting), {"net-coalescing-reset"}) ==
          Subjects{"net:eth0/rx-usecs"});
}

TEST_CASE("a device of the loop keeps its interrupt and its receive work near the loop") {
    Snapshot snapshot = boardWithCard();
    const auto cpusOfIrq = [&] {
        const std::vector<Change> changes = findingOf(snapshot, "irq-affinity").changes;
        return std::ranges::find(changes, "30", &Change::subject)->value;
    };
    CHECK(cpusOfIrq() == "3");
    snapshot.devices[0].irqs.clear(); // as on a platform bus
    CHECK(cpusOfIrq() == "3");
    snapshot.threads.push_back(
        {.tid = 900, .pid = 900, .name = "napi/eth0-8193", .kernel = true, .cpus = "0-3"});
    snapshot.files["/sys/class/net/eth0/queues/rx-0/rps_cpus"] = "3";
    snapshot.files["/sys/class/net/eth0/queues/rx-1/rps_cpus"] = "0";
    CHECK(transformed(findingOf(snapshot, "net-receive").changes, &Change::value) ==
          std::vector<std::string>{"3", "fifo 84", "0"});
    snapshot.devices.clear();
    CHECK(cpusOfIrq() == "0-2");
}

TEST_CASE("the agent writes only what a known cause's fix names") {
    CHECK(isFixOfKnownCause("/sys/bus/usb-serial/devices/ttyUSB0/latency_timer"));
    CHECK(isFixOfKnownCause("net:eth0/eee"));
    for (const char* path : {"net:eth0/driver", "/sys/bus/pci/devices/0000:00:02.0/remove",
                             "/sys/bus/usb/devices/../power/control", "/proc/cmdline"}) {
        CHECK_FALSE(isFixOfKnownCause(path));
    }
}
