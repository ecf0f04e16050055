#include "core/util/channel.h"

#include "agent/common/util/text.h"
#include "agent/common/util/units.h"
#include "core/util/lists.h"

namespace latlab {

std::string shellLine(const Command& command) {
    return join(transformed(command, shellWord), " ");
}

Received readToEnd(Channel& channel, std::chrono::nanoseconds timeout, const Dialogue& dialogue) {
    using Clock = std::chrono::steady_clock;
    const auto stuck = [](const std::string& what) {
        return targetFailure("shell-stuck", "A set-up command " + what + ".",
                             "Check that \"ssh TARGET true\" returns at once; a login script "
                             "may be waiting for input.");
    };
    channel.closeInput();
    Received all;
    const auto startedAt = Clock::now();
    for (auto heardAt = startedAt; !all.ended;) {
        dialogue.throwIfCancelled();
        const Received part = channel.read(std::chrono::milliseconds(50));
        all.output += part.output;
        all.errors += part.errors;
        all.ended = part.ended;
        if (!part.output.empty()) {
            heardAt = Clock::now();
        }
        if (all.output.size() + all.errors.size() > std::size_t{32} << 20U ||
            Clock::now() - startedAt > timeout * 30) {
            throw stuck("prints without end");
        }
        if (!all.ended && Clock::now() - heardAt > timeout) {
            throw stuck("gave no answer for " + exactTime(timeout));
        }
    }
    return all;
}

Received Transport::run(const Command& command, std::string_view input,
                        std::chrono::nanoseconds timeout, const Dialogue& dialogue) {
    const auto channel = start(command);
    channel->write(input);
    return readToEnd(*channel, timeout, dialogue);
}

std::string lastWords(std::string_view errors) {
    constexpr std::size_t kept = 300;
    errors = trimmed(errors);
    if (errors.size() > kept) {
        errors.remove_prefix(errors.size() - kept);
    }
    while (errors.ends_with('.')) {
        errors.remove_suffix(1);
    }
    return errors.empty() ? "" : ": " + printable(errors);
}

} // namespace latlab
