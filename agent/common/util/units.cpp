#include "agent/common/util/units.h"

#include "agent/common/util/failure.h"
#include "agent/common/util/text.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <set>

namespace latlab {
namespace {

struct Unit {
    std::string_view name;
    std::int64_t ns;
};

constexpr std::int64_t secondNs = 1'000'000'000;

// Largest first. Of the spellings of one size, the first is the one we print.
constexpr std::array<Unit, 9> timeUnits{{{"d", 86'400 * secondNs},
                                         {"h", 3'600 * secondNs},
                                         {"min", 60 * secondNs},
                                         {"s", secondNs},
                                         {"ms", 1'000'000},
                                         {"µs", 1'000},
                                         {"μs", 1'000}, // the Greek letter, not the micro sign
                                         {"us", 1'000},
                                         {"ns", 1}}};

Failure badTime(std::string_view text, const std::string& reason) {
    return usageFailure("bad-time", inQuotes(text) + " is not a time: " + reason + ".",
                        "Write a number and a unit, such as 250us, 1.5ms, 10s, 5min or 2h.");
}

} // namespace

Nanoseconds parseTime(std::string_view text) {
    text = trimmed(text);
    if (text == "0") {
        return {};
    }
    const auto number = text.substr(0, text.find_first_not_of("0123456789."));
    const auto parts = split(number, '.');
    if (number.empty() || number == "." || parts.size() > 2) {
        throw badTime(text,
                      text.starts_with('-') ? "it is negative" : "it does not start with a number");
    }
    const auto unitName = trimmed(text.substr(number.size()));
    const auto* unit = std::ranges::find(timeUnits, unitName, &Unit::name);
    if (unit == timeUnits.end()) {
        throw badTime(text, unitName.empty()  ? "it has no unit"
                            : unitName == "m" ? "its unit could be ms or min"
                                              : "its unit is unknown");
    }
    const auto whole = parseInteger("0" + parts[0]);
    if (!whole || *whole >= INT64_MAX / 4 / unit->ns) {
        throw badTime(text, "it is too long");
    }
    std::int64_t ns = *whole * unit->ns;
    std::int64_t placeNs = unit->ns;
    for (const char digit : parts.size() == 2 ? parts[1] : std::string()) {
        placeNs = placeNs % 10 == 0 ? placeNs / 10 : 0;
        if (placeNs == 0 && digit != '0') {
            throw badTime(text, "it is finer than a nanosecond");
        }
        ns += (digit - '0') * placeNs;
    }
    return Nanoseconds(ns);
}

Nanoseconds parseLength(std::string_view text) {
    constexpr std::string_view digits = "0123456789.";
    text = trimmed(text);
    Nanoseconds length{};
    std::size_t at = 0;
    std::int64_t lastUnitNs = INT64_MAX;
    do {
        const auto unitAt = std::min(text.find_first_not_of(digits, at), text.size());
        const auto end = std::min(text.find_first_of(digits, unitAt), text.size());
        std::string name(trimmed(text.substr(unitAt, end - unitAt)));
        name = name == "m" || name == "M" ? "min" : name == "H" ? "h" : name == "D" ? "d" : name;
        const auto* unit = std::ranges::find(timeUnits, name, &Unit::name);
        if (unitAt == at || unit == timeUnits.end()) {
            if (at > 0) {
                throw badTime(text, "each of its parts needs a number and a unit");
            }
            return parseTime(text); // returns zero, or throws with the reason
        }
        if (unit->ns >= std::exchange(lastUnitNs, unit->ns)) {
            throw badTime(text, "its units do not go from the largest to the smallest");
        }
        length += parseTime(std::string(text.substr(at, unitAt - at)) + name);
        if (length.count() >= INT64_MAX / 4) {
            throw badTime(text, "it is too long");
        }
        at = end;
    } while (at < text.size());
    return length;
}

std::string exactTime(Nanoseconds time) {
    if (time.count() == 0) {
        return "0";
    }
    const auto* unit =
        std::ranges::find_if(timeUnits, [&](const Unit& u) { return time.count() % u.ns == 0; });
    return std::to_string(time.count() / unit->ns) + ' ' + std::string(unit->name);
}

std::string roundedTime(double ns) {
    constexpr std::array names{"ns", "µs", "ms", "s"};
    std::size_t scale = 0;
    while (std::abs(ns) >= 999.5 && scale + 1 < names.size()) {
        ns /= 1000;
        ++scale;
    }
    const double size = std::abs(ns);
    const int decimals = scale == 0 || size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2;
    std::array<char, 48> text{};
    std::snprintf(text.data(), text.size(), "%.*f %s", decimals, size <= 0.5 ? 0.0 : ns,
                  names.at(scale));
    std::string result = text.data();
    std::ranges::replace(result, ',', '.'); // the same in every locale, as parseTime expects
    return result;
}

CpuList parseCpuList(std::string_view text) {
    if (trimmed(text).empty()) {
        return {};
    }
    std::set<int> cpus;
    for (const auto& item : split(text, ',')) {
        const auto ends = split(item, '-');
        const auto first = parseInteger(trimmed(ends.front()));
        const auto last = parseInteger(trimmed(ends.back()));
        if (ends.size() > 2 || !first || !last || *first > *last) {
            throw usageFailure("bad-cpu-list", inQuotes(text) + " is not a list of CPUs.",
                               "Write numbers and rising ranges, such as 0,2-3.");
        }
        if (*last >= maxCpus) {
            throw usageFailure("no-such-cpu", "There is no CPU " + std::to_string(*last) + ".",
                               "Use CPU numbers below " + std::to_string(maxCpus) + ".");
        }
        for (auto cpu = *first; cpu <= *last; ++cpu) {
            cpus.insert(static_cast<int>(cpu));
        }
    }
    return {cpus.begin(), cpus.end()};
}

std::string formatCpuList(const CpuList& cpus) {
    std::vector<std::string> ranges;
    for (std::size_t first = 0; first < cpus.size();) {
        auto last = first;
        while (last + 1 < cpus.size() && cpus[last + 1] == cpus[last] + 1) {
            ++last;
        }
        ranges.push_back(std::to_string(cpus[first]) +
                         (last > first ? '-' + std::to_string(cpus[last]) : ""));
        first = last + 1;
    }
    return join(ranges, ",");
}

} // namespace latlab
