#include "agent/trace/records.h"

#include "agent/common/util/failure.h"
#include "agent/common/util/kernel_text.h"
#include "agent/common/util/text.h"

namespace latlab::agent {

EventFormat::EventFormat(std::string_view text)
    : m_type(static_cast<int>(parseInteger(fieldIn(text, "ID").value_or("")).value_or(-1))) {
    // "field:char prev_comm[16]; offset:8; size:16; signed:0;"
    for (const std::string& line : split(text, '\n')) {
        const std::vector<std::string> parts = split(line, ';');
        if (parts.size() < 4 || !trimmed(line).starts_with("field:")) {
            continue;
        }
        const auto number = [&](std::size_t i) {
            return static_cast<std::size_t>(
                parseInteger(parts[i].substr(parts[i].find(':') + 1)).value_or(0));
        };
        const std::string name = parts[0].substr(parts[0].rfind(' ') + 1);
        m_fields[name.substr(0, name.find('['))] = {number(1), number(2), number(3) != 0,
                                                    contains(parts[0], "__data_loc")};
    }
}

TraceField EventFormat::field(const std::string& name) const {
    const auto found = m_fields.find(name);
    if (found == m_fields.end()) {
        throw targetFailure("tracer-refused",
                            "One of the kernel's trace events has no field " + name + ".",
                            "Use a Latency Lab that is as recent as the kernel.");
    }
    return found->second;
}

PageCursor::PageCursor(std::string_view page, std::size_t longBytes)
    : m_rest(page.substr(std::min(8 + longBytes, page.size()),
                         valueAt<std::uint32_t>(page, 8) & 0x3fff'ffffU)),
      m_timeNs(startOf(page)) {}

std::optional<TraceRecord> PageCursor::nextOfAnyKind() {
    constexpr unsigned longStep = 30;
    constexpr unsigned deltaBits = 27;
    while (m_rest.size() >= 8) {
        const auto header = valueAt<std::uint32_t>(m_rest, 0);
        const auto word = valueAt<std::uint32_t>(m_rest, 4);
        const unsigned kind = header & 31U;
        const std::uint64_t delta = header >> 5U;
        const std::uint64_t size = kind >= longStep               ? 8
                                   : kind == 0 || kind == padding ? 4 + std::uint64_t{word}
                                                                  : 4 + 4 * kind;
        if (size < 8 || size > m_rest.size() || (kind == padding && delta == 0)) {
            break;
        }
        const std::string_view whole = m_rest.substr(0, static_cast<std::size_t>(size));
        m_rest.remove_prefix(whole.size());
        const std::uint64_t stamp =
            kind >= longStep ? (std::uint64_t{word} << deltaBits) + delta : delta;
        m_timeNs = static_cast<std::int64_t>(
            kind > longStep ? stamp : static_cast<std::uint64_t>(m_timeNs) + stamp);
        if (kind < padding) {
            return TraceRecord{m_timeNs, whole.substr(kind == 0 ? 8 : 4)};
        }
    }
    return std::nullopt;
}

} // namespace latlab::agent
