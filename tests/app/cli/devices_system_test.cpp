// The checklist's step for devices, with the real agent on made-up systems.
#include "agent/common/util/text.h"
#include "tests/support/catch.h"
#include "tests/support/made_up_system.h"
#include "tests/support/process.h"

#include <filesystem>

using namespace latlab;
using namespace latlab::test;

namespace {

/// "id:status" for each finding of the step.
std::string deviceFindings(const Words& options = {}) {
    std::vector<std::string> found;
    const Json report = latlabSays(Words{"check", "--json", "--cpus", "1"} + options).json();
    for (const Json& finding : report.at("checks")) {
        if (finding["step"] == "devices") {
            found.push_back(finding["id"].get<std::string>() + ':' +
                            finding["status"].get<std::string>());
        }
    }
    return join(found, " ");
}

} // namespace

TEST_CASE("each known cause of a board is found, and a board without it hears nothing of it") {
    const std::string gpu = "/sys/bus/pci/devices/0000:00:02.0/";
    const std::string rng = "/sys/class/misc/hw_random/rng_current";
    const auto [files, thread, findings] = GENERATE_COPY(table<Facts, std::string, std::string>(
        {{{}, "", ""},
         {{{"/sys/bus/usb-serial/devices/ttyUSB0/latency_timer", "16"}}, "", "ftdi-latency:warn"},
         {{{gpu + "class", "0x030000"},
           {gpu + "vendor", "0x8086"},
           {gpu + "power/control", "auto"}},
          "",
          "gpu-power:warn"},
         {{{gpu + "class", "0x020000"},
           {gpu + "vendor", "0x8086"},
           {gpu + "power/control", "auto"}},
          "",
          ""},
         {{{rng, "optee-rng"}}, "hwrng", "secure-rng:warn"},
         {{{rng, "virtio_rng.0"}}, "hwrng", ""},
         {{{"/proc/cmdline", "quiet tsc=nowatchdog"}}, "", "tsc-check:warn"},
         {{{"/proc/cmdline", "tsc=nowatchdog tsc=reliable"}}, "", ""},
         {{}, "fwupd", "fwupd:warn"}}));
    const Scratch scratch;
    Snapshot snapshot = stockSnapshot(2);
    for (const auto& [path, text] : files) {
        snapshot.files[path] = text;
    }
    snapshot.threads.push_back(
        {.tid = 700, .pid = 700, .name = thread.empty() ? "sleep" : thread, .cpus = "0-1"});
    const MadeUpSystem system(scratch, snapshot);
    CHECK(deviceFindings() == findings);
}

TEST_CASE(
    "a USB adapter is found by its file, fixed and restored, and its neighbour is left alone") {
    const Scratch scratch;
    const MadeUpSystem system(scratch);
    const std::string root = scratch.path("system");
    const auto link = [&](const std::string& from, const std::string& to) {
        std::filesystem::create_directories(std::filesystem::path(root + from).parent_path());
        std::filesystem::create_symlink(to, root + from);
    };
    const std::string controller = "/sys/devices/pci0000:00/0000:00:14.0";
    system.write(controller + "/irq", "31");
    for (const std::string number : {"0", "1"}) {
        const std::string adapter = controller + "/usb1/1-" + number;
        system.write(adapter + "/bDeviceClass", "00");
        system.write(adapter + "/power/control", "auto");
        system.write(adapter + "/ttyUSB" + number + "/latency_timer", "16");
        link("/sys/bus/usb/devices/1-" + number, root + adapter);
        link("/sys/bus/usb-serial/devices/ttyUSB" + number, root + adapter + "/ttyUSB" + number);
    }
    link("/dev/robot", "/dev/null"); // a test cannot make a device, so it borrows one's numbers
    link("/sys/dev/char/1:3", root + controller + "/usb1/1-0/ttyUSB0");
    const Words named{"--device", "robot"};
    const auto timers = [&] {
        return system.read("/sys/bus/usb-serial/devices/ttyUSB0/latency_timer") + ' ' +
               system.read("/sys/bus/usb-serial/devices/ttyUSB1/latency_timer");
    };
    CHECK(deviceFindings(named) == "devices:warn ftdi-latency:warn usb-autosuspend:warn");
    CHECK(latlabSays(Words{"tune", "apply", "--yes", "--cpus", "1", "ftdi-latency",
                           "usb-autosuspend", "irq-affinity"} +
                     named)
              .status == 0);
    CHECK(timers() == "1 16");
    CHECK(deviceFindings(named) == "devices:pass ftdi-latency:pass usb-autosuspend:pass");
    CHECK(latlabSays({"tune", "undo"}).status == 0);
    CHECK(timers() == "16 16");
    CHECK(system.read("/sys/bus/usb/devices/1-0/power/control") == "auto");
    CHECK(deviceFindings({"--device", "ttyUSB9"}) == "devices:warn");
}
