#include "agent/common/util/kernel_text.h"

#include "agent/common/util/failure.h"
#include "agent/common/util/text.h"

#include <algorithm>
#include <ranges>

namespace latlab {
namespace {

constexpr std::string_view hexDigits = "0123456789abcdef";

} // namespace

std::optional<CpuList> cpusInList(std::string_view text) {
    try {
        return parseCpuList(text);
    } catch (const Failure&) {
        return std::nullopt;
    }
}

std::optional<CpuList> cpusInMask(std::string_view text) {
    CpuList cpus;
    int first = 0;
    for (const char c : std::views::reverse(text)) {
        if (c == ',') {
            continue;
        }
        const auto digit = hexDigits.find(c);
        if (digit == std::string_view::npos) {
            return std::nullopt;
        }
        for (int bit = 0; bit < 4; ++bit) {
            if ((digit >> bit & 1U) != 0 && first + bit < maxCpus) {
                cpus.push_back(first + bit);
            }
        }
        first += 4;
    }
    return text.empty() ? std::nullopt : std::optional(cpus);
}

std::string formatCpuMask(const CpuList& cpus) {
    std::vector<unsigned> digits(cpus.empty() ? 1 : cpus.back() / 4 + 1);
    for (const int cpu : cpus) {
        digits[cpu / 4] |= 1U << (cpu % 4);
    }
    std::string text;
    for (std::size_t i = digits.size(); i-- > 0;) {
        text += hexDigits[digits[i]];
        text += i > 0 && i % 8 == 0 ? "," : ""; // the kernel reads 32 bits at a time
    }
    return text;
}

CpuList without(const CpuList& cpus, const CpuList& removed) {
    CpuList result;
    std::ranges::set_difference(cpus, removed, std::back_inserter(result));
    return result;
}

CpuList common(const CpuList& first, const CpuList& second) {
    CpuList result;
    std::ranges::set_intersection(first, second, std::back_inserter(result));
    return result;
}

CpuList together(const CpuList& first, const CpuList& second) {
    CpuList result;
    std::ranges::set_union(first, second, std::back_inserter(result));
    return result;
}

bool overlap(const CpuList& first, const CpuList& second) {
    return !common(first, second).empty();
}

bool within(const CpuList& some, const CpuList& others) {
    return !some.empty() && std::ranges::includes(others, some);
}

std::string chosenWord(std::string_view text) {
    const auto open = text.find_first_of("[(");
    if (open != std::string_view::npos) {
        text = text.substr(open + 1, text.find_first_of("])", open) - open - 1);
    }
    return std::string(text);
}

std::optional<std::string> fieldIn(std::string_view text, std::string_view name) {
    while (!text.empty()) {
        const std::string_view line = text.substr(0, text.find('\n'));
        const auto colon = line.find(':');
        if (colon != std::string_view::npos && trimmed(line.substr(0, colon)) == name) {
            return std::string(trimmed(line.substr(colon + 1)));
        }
        text.remove_prefix(std::min(line.size() + 1, text.size()));
    }
    return std::nullopt;
}

bool releaseIsAtLeast(std::string_view release, int major, int minor) {
    const auto parts = split(std::string(release) + '.', '.');
    const auto leading = [](const std::string& part) {
        return parseInteger(part.substr(0, part.find_first_not_of("0123456789"))).value_or(0);
    };
    return std::pair(leading(parts[0]), leading(parts[1])) >=
           std::pair<std::int64_t, std::int64_t>(major, minor);
}

bool isThermometer(std::string_view zoneType) {
    return zoneType != "PMIC-Die"; // on a Jetson, it is only an alarm and always reads 100 °C
}

std::vector<std::string> wordsOf(std::string_view text) {
    std::vector<std::string> words;
    while (!(text = trimmed(text)).empty()) {
        words.emplace_back(text.substr(0, text.find_first_of(" \t\r\n")));
        text.remove_prefix(words.back().size());
    }
    return words;
}

} // namespace latlab
