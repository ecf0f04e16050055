#include "core/analysis/conditions.h"

#include "agent/common/catalog/catalog.h"
#include "core/util/wording.h"

#include <array>
#include <cmath>

namespace latlab {
namespace {

std::string threeDigits(double value) {
    const int decimals = std::abs(value) >= 99.95 || value == 0 ? 0
                         : std::abs(value) >= 9.995             ? 1
                                                                : 2;
    return fixedText(value, decimals);
}

} // namespace

std::vector<Condition> conditionsOf(const Run& run) {
    std::map<std::string, std::pair<Condition, double>> sums; // with the time that each covers
    for (const Reading& reading : run.readings) {
        const auto& [name, startNs, endNs, value, range] = reading;
        auto& [condition, coveredNs] =
            sums.try_emplace(name, Condition{name, value, 0, value}, 0).first->second;
        const auto lengthNs = static_cast<double>(std::max<std::int64_t>(endNs - startNs, 1));
        coveredNs += lengthNs;
        condition.mean += (value - condition.mean) * lengthNs / coveredNs;
        condition.min = std::min(condition.min, reading.lowest());
        condition.max = std::max(condition.max, reading.highest());
        condition.last = value;
    }
    std::vector<Condition> conditions;
    conditions.reserve(sums.size());
    for (const auto& [name, sum] : sums) {
        conditions.push_back(sum.first);
    }
    return conditions;
}

std::string conditionLabel(const std::string& name) {
    if (name.starts_with(loadReadingPrefix)) {
        return name.substr(loadReadingPrefix.size()) + " load";
    }
    return name == "temperature" ? "Temperature" : name == "frequency" ? "CPU frequency" : name;
}

std::string conditionUnit(const std::string& name) {
    if (name.starts_with(loadReadingPrefix)) {
        const LoadDescription* load = loadNamed(name.substr(loadReadingPrefix.size()));
        return load != nullptr ? load->rateUnit : "";
    }
    return name == "temperature" ? "°C" : name == "frequency" ? "Hz" : "";
}

std::string conditionText(const std::string& name, double value) {
    const std::string unit = conditionUnit(name);
    if (unit.starts_with('%')) {
        return fixedText(value, 0) + unit;
    }
    const std::array prefixes{"", "k", "M", "G", "T"};
    std::size_t prefix = 0;
    for (; std::abs(value) >= 999.5 && prefix + 1 < prefixes.size(); ++prefix) {
        value /= 1000;
    }
    const bool isSymbol = unit == "Hz" || unit == "B/s" || unit == "bit/s";
    return threeDigits(value) +
           (isSymbol ? std::string(" ") + prefixes.at(prefix)
                     : prefixes.at(prefix) + std::string(" ")) +
           unit;
}

} // namespace latlab
