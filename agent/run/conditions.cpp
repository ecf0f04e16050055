#include "agent/run/conditions.h"

#include "agent/common/util/kernel_text.h"
#include "agent/common/util/text.h"
#include "agent/system/files.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <cerrno>
#include <fcntl.h>

namespace latlab::agent {
namespace {

constexpr int maxKernelMessages = 200;

bool bearsOnLatency(std::string message) {
    constexpr std::array topics{"throttl",      "out of memory",        "clocksource",
                                "voltage",      "temperature",          "hrtimer: ",
                                "lockup",       "detected stall",       "took too long",
                                "dl replenish", "blocked for more than"};
    std::ranges::transform(message, message.begin(),
                           [](unsigned char c) { return static_cast<char>(std::tolower(c)); });
    return std::ranges::any_of(topics, [&](const char* topic) { return contains(message, topic); });
}

std::vector<std::int64_t> numbersIn(const std::vector<std::string>& files) {
    std::vector<std::int64_t> numbers;
    for (const std::string& file : files) {
        const auto number = parseInteger(readText(file, 64).value_or(""));
        if (number && std::abs(static_cast<double>(*number)) < 1e9) {
            numbers.push_back(*number);
        }
    }
    return numbers;
}

} // namespace

Conditions::Conditions(const CpuList& measured, bool withSensors)
    : m_log(open(systemPath("/dev/kmsg").c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC)) {
    lseek(m_log.get(), 0, SEEK_END);
    if (!withSensors) {
        return;
    }
    for (const std::string& zone : pathsMatching("/sys/class/thermal/thermal_zone*")) {
        if (isThermometer(readText(zone + "/type").value_or(""))) {
            m_temperatures.push_back(zone + "/temp");
        }
    }
    for (const std::string& chip : pathsMatching("/sys/class/hwmon/hwmon*")) {
        if (readText(chip + "/name") == "k10temp") { // AMD's processors have no thermal zone
            m_temperatures.push_back(chip + "/temp1_input");
        }
    }
    for (const int cpu : measured) {
        m_frequencies.push_back("/sys/devices/system/cpu/cpu" + std::to_string(cpu) +
                                "/cpufreq/scaling_cur_freq");
    }
    std::erase_if(m_frequencies, [](const std::string& file) { return !exists(file); });
}

void Conditions::noteMessages(std::int64_t atNs, Update& update) {
    std::array<char, 8192> record{};
    for (int reads = 0; m_log && m_messages < maxKernelMessages && reads < 1000; ++reads) {
        const ssize_t size = read(m_log.get(), record.data(), record.size());
        if (size < 0 && errno == EPIPE) { // the kernel overwrote some unread messages
            continue;
        }
        if (size <= 0) {
            return;
        }
        // "6,339,5140900,-;text", and perhaps lines of keys that begin with a space.
        for (const std::string& line :
             split({record.data(), static_cast<std::size_t>(size)}, '\n')) {
            const std::string text = line.substr(line.find(';') + 1);
            if (!line.starts_with(' ') && bearsOnLatency(text)) {
                update.events.push_back({atNs, Event::Kind::Kernel, printable(text, 300), {}});
                ++m_messages;
            }
        }
        if (m_messages >= maxKernelMessages) {
            update.warn("kernel-log-cut", "The kernel logged many problems. Only its first 200 "
                                          "messages are on the timeline.");
        }
    }
}

void Conditions::noteSensors(std::int64_t startNs, std::int64_t endNs, Update& update) const {
    if (const auto milliCelsius = numbersIn(m_temperatures); !milliCelsius.empty()) {
        update.readings.push_back({"temperature", startNs, endNs,
                                   static_cast<double>(std::ranges::max(milliCelsius)) / 1e3});
    }
    if (const auto kilohertz = numbersIn(m_frequencies); !kilohertz.empty()) {
        update.readings.push_back(
            {"frequency", startNs, endNs, static_cast<double>(std::ranges::min(kilohertz)) * 1e3});
    }
}

} // namespace latlab::agent
