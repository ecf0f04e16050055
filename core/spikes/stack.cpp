#include "core/spikes/stack.h"

#include "agent/common/util/text.h"

#include <algorithm>
#include <array>

namespace latlab {
namespace {

bool entersInterrupt(const std::string& frame) {
    constexpr std::array<std::string_view, 12> entries{"asm_sysvec_",
                                                       "asm_common_interrupt",
                                                       "apic_timer_interrupt",
                                                       "ret_from_intr",
                                                       "asm_fred_entrypoint",
                                                       "el1h_64_irq",
                                                       "el0t_64_irq",
                                                       "el0t_32_irq",
                                                       "el1_irq",
                                                       "el0_irq",
                                                       "__irq_svc",
                                                       "__irq_usr"};
    return std::ranges::any_of(entries,
                               [&](std::string_view entry) { return frame.starts_with(entry); });
}

} // namespace

std::vector<std::string> interruptedFrames(const std::vector<std::string>& stack) {
    const auto entry = std::find_if(stack.rbegin(), stack.rend(), entersInterrupt);
    std::vector<std::string> frames(entry == stack.rend() ? stack.end() : entry.base(),
                                    stack.end());
    while (!frames.empty() && frames.back() == "?") { // an address in user space, or an end mark
        frames.pop_back();
    }
    return frames;
}

bool interruptedUserSpace(const std::vector<std::string>& stack) {
    return std::ranges::any_of(stack, entersInterrupt) && interruptedFrames(stack).empty();
}

bool endsIrqsOff(const std::vector<std::string>& frames) {
    return !frames.empty() && (contains(frames.front(), "unlock_irq") ||
                               contains(frames.front(), "local_irq_restore") ||
                               contains(frames.front(), "local_irq_enable"));
}

std::string tellingFrame(const std::vector<std::string>& frames) {
    const auto telling = std::ranges::find_if(frames, [](const std::string& frame) {
        constexpr std::array plumbing{"?",         "_unlock",    "local_irq_",
                                      "ktime_get", "read_tsc",   "delay",
                                      "read_hpet", "clock_read", "clock_get_cycles"};
        return std::ranges::none_of(plumbing,
                                    [&](const char* part) { return contains(frame, part); });
    });
    return telling == frames.end() ? "" : *telling;
}

} // namespace latlab
