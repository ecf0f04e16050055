#include "agent/common/catalog/known_causes.h"

#include "agent/common/util/text.h"

#include <algorithm>
#include <fnmatch.h>

namespace latlab {
namespace {

using CauseScope = KnownCause::Scope;

std::vector<KnownCause> cardCauses() {
    const std::vector<KnownCause::Setting> coalescing{
        {"adaptive-rx", "off", "off"}, {"rx-usecs", "0", "0"}, {"rx-frames", "[01]", "1"}};
    const char* holdsBack = "%1 holds its interrupt back, to collect packets.";
    const char* whyCoalescing = "A card that coalesces raises one interrupt for several packets. "
                                "The first of them waits, often for 50 to 250 µs.";
    return {
        {.id = "net-coalescing",
         .title = "Interrupt coalescing",
         .weight = 74,
         .scope = CauseScope::Loop,
         .folder = "net:*/",
         .conditions = {{"driver", "!ixgbe"}},
         .settings = coalescing,
         .found = holdsBack,
         .fix = "Switch coalescing off. Heavy traffic then costs more CPU time.",
         .why = whyCoalescing,
         .reference = "Linux, struct ethtool_coalesce in include/uapi/linux/ethtool.h"},
        {.id = "net-coalescing-reset",
         .title = "Interrupt coalescing (ixgbe)",
         .weight = 74,
         .scope = CauseScope::Loop,
         .folder = "net:*/",
         .conditions = {{"driver", "ixgbe"}},
         .settings = coalescing,
         .dropsLink = true,
         .found = holdsBack,
         .fix = "Switch coalescing off. This driver resets the card for that.",
         .why = whyCoalescing,
         .reference =
             "Linux, ixgbe_set_coalesce in drivers/net/ethernet/intel/ixgbe/ixgbe_ethtool.c"},
        {.id = "net-eee",
         .title = "Energy-Efficient Ethernet",
         .weight = 63,
         .scope = CauseScope::Loop,
         .folder = "net:*/",
         .settings = {{"eee", "off", "off"}},
         .dropsLink = true,
         .found = "%1 may put its link to sleep between packets.",
         .fix = "Switch EEE off.",
         .why = "An idle link sleeps, and the next packet waits until both ends are awake. A "
                "loop's link is idle in every period.",
         .reference =
             "IEEE 802.3az; Linux, igb_set_eee in drivers/net/ethernet/intel/igb/igb_ethtool.c"}};
}

std::vector<KnownCause> receiveCauses() {
    return {
        {.id = "net-batching",
         .title = "Packet batching",
         .weight = 45,
         .scope = CauseScope::Loop,
         .folder = "net:*/",
         .settings = {{"gro", "off", "off"}},
         .found = "%1 merges received packets before it passes them on.",
         .fix = "Switch GRO off. Bulk transfers then cost more CPU time.",
         .why = "Generic receive offload keeps packets until the driver has taken its whole batch. "
                "The loop's packet can wait behind all of them.",
         .reference = "Linux, Documentation/networking/segmentation-offloads.rst"},
        {.id = "net-lro",
         .title = "Packet batching in the card",
         .weight = 55,
         .scope = CauseScope::Loop,
         .folder = "net:*/",
         .settings = {{"lro", "off", "off"}},
         .dropsLink = true,
         .found = "%1 merges received packets in its hardware.",
         .fix = "Switch LRO off.",
         .why = "With large receive offload, the card keeps a TCP segment while it waits for the "
                "next. Some drivers reset the card to change that.",
         .reference = "Linux, ixgbe_set_features in drivers/net/ethernet/intel/ixgbe/ixgbe_main.c"},
        {.id = "net-deferral",
         .title = "Deferred receive work",
         .weight = 60,
         .scope = CauseScope::Loop,
         .folder = "/sys/class/net/*/",
         .conditions = {{"gro_flush_timeout", "!0"}},
         .settings = {{"gro_flush_timeout", "0", "0"}},
         .found = "%1 leaves received packets to a timer.",
         .fix = "Set the time-out to zero.",
         .why = "With gro_flush_timeout, the kernel can keep packets, and keep the card's "
                "interrupt off, until a timer ends. That is coalescing in software.",
         .reference = "Linux, napi_complete_done in net/core/dev.c"},
        {.id = "wifi-power-save",
         .title = "Wi-Fi power saving",
         .weight = 78,
         .scope = CauseScope::Loop,
         .folder = "net:*/",
         .settings = {{"power-save", "off", "off"}},
         .found = "%1 switches its radio off between beacons.",
         .fix = "Switch power saving off. A network manager may switch it on again.",
         .why = "The access point keeps the packets for a station that sleeps. They wait for the "
                "next beacon, which usually comes every 102 ms.",
         .reference = "IEEE 802.11; Linux, CFG80211_DEFAULT_PS in net/wireless/Kconfig"}};
}

std::vector<KnownCause> busCauses() {
    return {{.id = "ftdi-latency",
             .title = "USB serial latency timer",
             .weight = 80,
             .scope = CauseScope::LoopOrAll,
             .folder = "/sys/bus/usb-serial/devices/*/",
             .settings = {{"latency_timer", "[01]", "1"}},
             .found = "The FTDI adapter %1 holds received data back for as many milliseconds as "
                      "its timer says.",
             .fix = "Set the timer to 1 ms.",
             .why = "An FTDI chip passes on a short answer only when its latency timer ends. The "
                    "default is 16 ms.",
             .reference = "FTDI, application note AN232B-04; Linux, drivers/usb/serial/ftdi_sio.c"},
            {.id = "usb-autosuspend",
             .title = "USB autosuspend",
             .weight = 50,
             .scope = CauseScope::Loop,
             .folder = "/sys/bus/usb/devices/*/",
             .conditions = {{"bDeviceClass", "!09"}},
             .settings = {{"power/control", "on", "on"}},
             .found = "The USB device %1 may be suspended when it is idle.",
             .fix = "Keep it powered.",
             .why = "The kernel suspends a USB device that has been idle for a while, by default "
                    "two seconds. Resuming it takes over 20 ms.",
             .reference = "Linux, Documentation/driver-api/usb/power-management.rst"},
            // Switching L1 off also switches its substates off, so those go first, to be restored.
            {.id = "pcie-aspm",
             .title = "PCIe link power management",
             .weight = 58,
             .scope = CauseScope::Loop,
             .folder = "/sys/bus/pci/devices/*/",
             .settings = {{"link/l1_2_aspm", "0", "0"},
                          {"link/l1_1_aspm", "0", "0"},
                          {"link/l1_2_pcipm", "0", "0"},
                          {"link/l1_1_pcipm", "0", "0"},
                          {"link/l1_aspm", "0", "0"},
                          {"link/l0s_aspm", "0", "0"}},
             .found = "The PCIe link of %1 sleeps when it is idle.",
             .fix = "Switch the link's power states off.",
             .why = "With ASPM, each access to an idle card first waits for its link to wake. From "
                    "L1 and its substates, that takes microseconds to milliseconds.",
             .reference = "Linux, link/l1_aspm in Documentation/ABI/testing/sysfs-bus-pci"}};
}

std::vector<KnownCause> boardCauses() {
    const char* moveRng =
        "Keep the hwrng thread off your CPUs, and any program that reads /dev/hwrng too.";
    return {
        {.id = "gpu-power",
         .title = "GPU power management",
         .weight = 47,
         .scope = CauseScope::Board,
         .folder = "/sys/bus/pci/devices/*/",
         .conditions = {{"class", "0x03*"}, {"vendor", "0x8086"}},
         .settings = {{"power/control", "on", "on"}},
         .found = "The Intel GPU %1 may power down when it is idle.",
         .fix = "Keep it powered.",
         .why = "The driver suspends an unused GPU after ten seconds, and resumes it on demand. "
                "Users have reported spikes of 1 ms at those moments.",
         .reference = "Linux, intel_runtime_pm_enable in drivers/gpu/drm/i915/intel_runtime_pm.c"},
        {.id = "secure-rng",
         .title = "Random numbers from the secure world",
         .weight = 56,
         .scope = CauseScope::Board,
         .folder = "/sys/class/misc/hw_random/",
         .conditions = {{"rng_current", "optee-rng"}},
         .thread = "hwrng",
         .movesThread = true,
         .found = "The kernel's random numbers come from OP-TEE, in the secure world.",
         .fix = moveRng,
         .why = "The hwrng thread calls into the secure world from time to time. Linux has no "
                "control of that CPU until the call returns or is interrupted.",
         .reference = "Linux, drivers/char/hw_random/optee-rng.c"},
        {.id = "tpm-rng",
         .title = "Random numbers from the TPM",
         .weight = 44,
         .scope = CauseScope::Board,
         .folder = "/sys/class/misc/hw_random/",
         .conditions = {{"rng_current", "tpm-rng-*"}},
         .thread = "hwrng",
         .movesThread = true,
         .found = "The kernel's random numbers come from the TPM.",
         .fix = moveRng,
         .why = "A TPM is slow to read, and on many boards it is firmware that runs on the CPU. "
                "Red Hat has stopped using it for random numbers on ARM, because of spikes.",
         .reference = "Linux, drivers/char/tpm/tpm-chip.c; Red Hat, RHEL-66934"},
        {.id = "tsc-check",
         .title = "Periodic TSC check",
         .weight = 30,
         .scope = CauseScope::Board,
         .folder = "/proc/",
         .conditions = {{"cmdline", "*tsc=nowatchdog*"}, {"cmdline", "!*tsc=reliable*"}},
         .found = "tsc=nowatchdog stops the clock source watchdog, but leaves the check of "
                  "TSC_ADJUST on, if the processor has that register.",
         .fix = "Use tsc=reliable instead, but only if you know that the TSC is stable.",
         .why = "Every ten minutes a timer checks the TSC of the next CPU in turn, isolated or "
                "not. Only tsc=reliable stops it.",
         .reference = "Linux, start_sync_check_timer in arch/x86/kernel/tsc_sync.c"},
        {.id = "fwupd",
         .title = "Firmware updater",
         .weight = 46,
         .scope = CauseScope::Board,
         .folder = "/proc/",
         .thread = "fwupd",
         .found = "fwupd is running. It calls the firmware now and then, which a short count of "
                  "SMIs misses.",
         .fix = "Mask its service, and start it only to update.",
         .command = "systemctl mask --now fwupd.service fwupd-refresh.timer",
         .why = "fwupd reads UEFI variables. On a PC, the firmware usually serves them in system "
                "management mode, which stops every CPU.",
         .reference = "TianoCore, \"UEFI Variable Runtime Cache\""}};
}

} // namespace

const std::vector<KnownCause>& knownCauses() {
    static const std::vector<KnownCause> all = [] {
        std::vector<KnownCause> causes;
        for (const auto group : {cardCauses, receiveCauses, busCauses, boardCauses}) {
            std::ranges::move(group(), std::back_inserter(causes));
        }
        return causes;
    }();
    return all;
}

bool fitsPattern(const std::string& text, const std::string& pattern) {
    return pattern.starts_with('!') ? !fitsPattern(text, pattern.substr(1))
                                    : fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
}

bool isFixOfKnownCause(const std::string& path) {
    return !contains(path, "/../") &&
           std::ranges::any_of(knownCauses(), [&](const KnownCause& cause) {
               return std::ranges::any_of(cause.settings, [&](const KnownCause::Setting& setting) {
                   return setting.fix != nullptr &&
                          fnmatch((std::string(cause.folder) + setting.file).c_str(), path.c_str(),
                                  FNM_PATHNAME) == 0;
               });
           });
}

std::string deviceOfFolder(const std::string& folder) {
    const std::string path =
        folder.starts_with(networkPrefix) ? folder.substr(networkPrefix.size()) : folder;
    const std::vector<std::string> parts = split(path, '/');
    return parts.size() > 1 ? parts[parts.size() - 2] : path;
}

} // namespace latlab
