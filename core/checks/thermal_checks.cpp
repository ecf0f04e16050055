// Whether heat or a weak power supply slows the processor.
#include "core/checks/checks.h"

#include <algorithm>

namespace latlab {
namespace {

struct Throttling {
    std::vector<std::string> now;
    std::vector<std::string> earlier;
    std::vector<std::string> near;
    bool heatIsKnown = false; ///< Thermal throttling would be visible if it happened.
    std::optional<std::int64_t> hottest;
};

std::string celsius(std::int64_t thousandths) {
    return std::to_string(thousandths / 1000) + " °C";
}

/// The temperature at which the processor starts to be throttled.
std::optional<std::int64_t> throttlesAt(const Evidence& evidence, const std::string& zone) {
    // A Raspberry Pi's firmware throttles it without telling the kernel.
    std::optional<std::int64_t> lowest;
    if (evidence.fact("board_model").starts_with("Raspberry Pi")) {
        lowest = 80'000;
    }
    for (const std::string& path : evidence.paths(zone + "trip_point_", "_type")) {
        const auto limit = evidence.number(path.substr(0, path.size() - 4) + "temp");
        if (evidence.peek(path) == "passive" && limit > 0 && (!lowest || limit < lowest)) {
            lowest = limit;
        }
    }
    return lowest;
}

void readZones(const Evidence& evidence, Finding& finding, Throttling& signs) {
    constexpr std::int64_t margin = 5000;
    for (const std::string& path : evidence.paths("/sys/class/thermal/thermal_zone", "/temp")) {
        const std::string zone = path.substr(0, path.size() - 4);
        const std::string type = printable(evidence.peek(zone + "type").value_or("a sensor"), 40);
        const auto heat = evidence.number(path);
        if (!heat || !isThermometer(type)) {
            continue;
        }
        finding.cite(path);
        signs.hottest = std::max(signs.hottest, heat);
        if (const auto limit = throttlesAt(evidence, zone)) {
            signs.heatIsKnown = true;
            if (*heat >= *limit - margin) {
                (*heat >= *limit ? signs.now : signs.near)
                    .push_back(type + " at " + celsius(*heat) + ", where throttling begins at " +
                               celsius(*limit));
            }
        }
    }
}

Throttling readThrottling(const Evidence& evidence, Finding& finding) {
    Throttling signs;
    for (const std::string& path : evidence.paths("/sys/class/hwmon/", "in0_lcrit_alarm")) {
        if (evidence.read(finding, path) == "1") {
            signs.now = {"undervoltage"};
        }
    }
    for (const std::string& path : evidence.paths("/sys/class/thermal/cooling_device", "/type")) {
        const std::string type = printable(evidence.peek(path).value_or(""), 40);
        if (contains(type, "cpufreq")) {
            signs.heatIsKnown = true;
            if (evidence.read(finding, path.substr(0, path.size() - 4) + "cur_state")
                    .value_or("0") != "0") {
                signs.now.push_back("throttling by " + type);
            }
        }
    }
    std::int64_t events = 0;
    for (const std::string& path : evidence.paths(cpuFolder, "_throttle_count")) {
        signs.heatIsKnown = true;
        events = std::max(events, evidence.readNumber(finding, path).value_or(0));
    }
    if (events > 0) {
        signs.earlier.push_back(counted(events, "thermal throttling event"));
    }
    if (!evidence.logLines("voltage detected").empty()) {
        finding.cite("the kernel's log");
        signs.earlier.emplace_back("undervoltage in the kernel's log");
    }
    readZones(evidence, finding, signs);
    return signs;
}

void checkThermal(const Evidence& evidence, Finding& finding) {
    const Throttling signs = readThrottling(evidence, finding);
    for (const auto& [lead, items] : {std::pair("Right now: ", &signs.now),
                                      {"Close to its limit: ", &signs.near},
                                      {"Since the boot: ", &signs.earlier}}) {
        if (!items->empty()) {
            finding.also(lead + listText(*items) + ".");
        }
    }
    if (!finding.found.empty()) {
        finding.status = signs.now.empty() ? Status::Warn : Status::Fail;
        finding.fix = "Improve the cooling, or use a stronger power supply and a shorter cable.";
    } else if (!signs.heatIsKnown) {
        finding.cite("/sys/class/thermal");
        finding.is(Status::Unknown, "The target does not report thermal throttling.");
    } else {
        finding.is(Status::Pass,
                   evidence.paths("/sys/class/hwmon/", "alarm").empty()
                       ? "There is no sign of throttling. The target has no flag for undervoltage."
                       : "There is no sign of throttling or undervoltage.");
    }
    if (signs.hottest) {
        finding.also("The hottest sensor reads " + celsius(*signs.hottest) + ".");
    }
}

const RegisteredCheck
    thermalCheck("thermal", "Heat and power", CheckStep::System, 60, 68, checkThermal,
                 "A processor that is too hot or has too low a voltage slows down, regardless of "
                 "the governor. Results measured then describe a slower board.");

} // namespace
} // namespace latlab
