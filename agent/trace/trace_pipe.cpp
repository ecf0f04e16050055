#include "agent/trace/trace_pipe.h"

#include "agent/common/util/failure.h"
#include "agent/common/util/text.h"
#include "agent/system/clock.h"
#include "agent/system/files.h"

#include <array>
#include <fcntl.h>

namespace latlab::agent {
namespace {

std::string_view after(std::string_view text, std::string_view label) {
    const auto at = text.find(label);
    return at == std::string_view::npos ? std::string_view()
                                        : trimmed(text.substr(at + label.size()));
}

std::optional<std::int64_t> leadingNumber(std::string_view text) {
    return parseInteger(text.substr(0, text.find_first_not_of("0123456789")));
}

} // namespace

std::string_view TraceLine::wordAfter(std::string_view label) const {
    const std::string_view rest = after(text, label);
    return rest.substr(0, rest.find(' '));
}

std::optional<std::int64_t> TraceLine::numberAfter(std::string_view label) const {
    return leadingNumber(after(text, label));
}

std::optional<TraceLine> parseTraceLine(std::string_view line) {
    constexpr std::size_t nameColumns = 16; // a task may call itself anything
    const std::string_view rest = after(line.substr(std::min(nameColumns, line.size())), " [");
    const auto cpu = leadingNumber(rest);
    const auto colon = rest.find(": ");
    if (!cpu || *cpu > INT16_MAX || colon == std::string_view::npos) {
        return std::nullopt;
    }
    const std::string_view head = rest.substr(0, colon);
    const std::string_view time = head.substr(head.rfind(' ') + 1);
    const auto seconds = leadingNumber(time);
    const auto microseconds = leadingNumber(after(time, "."));
    if (!seconds || !microseconds || *seconds > UINT32_MAX || *microseconds > 999'999) {
        return std::nullopt;
    }
    return TraceLine{static_cast<int>(*cpu), *seconds * nsPerSecond + *microseconds * 1000,
                     rest.substr(colon + 2)};
}

std::int64_t lostEventsIn(std::string_view line) {
    // The kernel leaves the number out where it does not know it.
    return line.starts_with("CPU:") && contains(line, "[LOST")
               ? leadingNumber(after(line, "[LOST")).value_or(1)
               : 0;
}

TracePipe::TracePipe(const std::string& instance)
    : m_pipe(
          open(systemPath(instance + "/trace_pipe").c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC)) {
    if (!m_pipe) {
        throw targetFailure("tracer-refused", "The trace cannot be read: " + errorText(errno) + ".",
                            "A kernel in lockdown forbids tracing.");
    }
}

std::int64_t TracePipe::drain(const std::function<void(const TraceLine&)>& take) {
    const std::int64_t untilNs = nowNs();
    std::int64_t lost = 0;
    std::array<char, 4096> block{};
    for (bool caughtUp = false; !caughtUp;) {
        const ssize_t size = read(m_pipe.get(), block.data(), block.size());
        if (size <= 0) {
            break;
        }
        m_lines.append({block.data(), static_cast<std::size_t>(size)});
        while (const auto text = m_lines.take()) {
            lost += lostEventsIn(*text);
            if (const auto line = parseTraceLine(*text)) {
                take(*line);
                caughtUp = line->timeNs > untilNs;
            }
        }
    }
    return lost;
}

} // namespace latlab::agent
