#include "core/checks/interrupts.h"

#include "agent/common/util/kernel_text.h"
#include "agent/common/util/text.h"

#include <utility>

namespace latlab {
namespace {

/// Takes up to `limit` whole numbers off the front of the text.
std::vector<std::uint64_t> takeCounts(std::string_view& text, std::size_t limit) {
    std::vector<std::uint64_t> counts;
    while (counts.size() < limit) {
        text = trimmed(text);
        const std::string_view word = text.substr(0, text.find(' '));
        const auto count = parseInteger(word);
        if (!count || *count < 0) {
            break;
        }
        counts.push_back(static_cast<std::uint64_t>(*count));
        text.remove_prefix(word.size());
    }
    text = trimmed(text);
    return counts;
}

/// The handlers follow the last wide gap. The chip and the trigger, if any, come before it.
std::string handlersIn(std::string_view text) {
    const auto gap = text.rfind("  ");
    const std::string_view last = gap == std::string_view::npos ? text : text.substr(gap + 2);
    for (const char* trigger : {"-edge", "-level", "-fasteoi", " Edge", " Level"}) {
        if (last.ends_with(trigger)) {
            return {}; // it has fired, but has no handler now
        }
    }
    return std::string(last);
}

InterruptRow rowFrom(std::string_view label, std::string_view rest, const CpuList& cpus) {
    InterruptRow row{std::string(label), std::nullopt, {}, {}};
    if (const auto number = parseInteger(label); number && *number >= 0 && *number <= INT32_MAX) {
        row.number = static_cast<int>(*number);
    }
    row.counts = takeCounts(rest, row.number ? cpus.size() : maxCpus);
    row.name = row.number ? handlersIn(rest) : std::string(rest);
    if (row.counts.size() > cpus.size() && std::ssize(row.counts) > cpus.back()) {
        // Old ARM kernels give these rows a column for offline CPUs too.
        const auto all = std::exchange(row.counts, {});
        for (const int cpu : cpus) {
            row.counts.push_back(all[cpu]);
        }
    }
    if (row.counts.size() != cpus.size() || (!row.number && row.name.empty())) {
        row.counts.clear();
    }
    return row;
}

} // namespace

InterruptTable parseInterrupts(std::string_view text) {
    InterruptTable table;
    const auto lines = split(trimmed(text), '\n');
    for (const std::string& word : wordsOf(lines.front())) {
        const auto cpu = word.starts_with("CPU") ? parseInteger(word.substr(3)) : std::nullopt;
        if (!cpu || *cpu >= maxCpus || *cpu <= (table.cpus.empty() ? -1 : table.cpus.back())) {
            return {};
        }
        table.cpus.push_back(static_cast<int>(*cpu));
    }
    for (const std::string_view line : lines) {
        if (const auto colon = line.find(':'); colon != std::string_view::npos) {
            table.rows.push_back(
                rowFrom(trimmed(line.substr(0, colon)), line.substr(colon + 1), table.cpus));
        }
    }
    return table;
}

} // namespace latlab
