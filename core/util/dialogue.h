// How the code that connects to a target talks with the person who is waiting for it.
#pragma once

#include "agent/common/util/failure.h"

#include <array>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>

namespace latlab {

enum class Step { Reach, Identify, LogIn, Install, Handshake };
inline constexpr std::array<const char*, 5> stepNames{"Reach", "Identify", "Log in",
                                                      "Install the agent", "Probe"};

struct Question {
    enum class Kind { NewHostKey, ChangedHostKey, Secret, Text };

    Kind kind = Kind::Secret;
    std::string text;
    std::string fingerprint{};
};

/// Nothing if the user declines. Any text accepts a host key.
using Answer = std::optional<std::string>;

/// Long work that comes before the steps, such as booting a practice board.
struct Preparation {
    std::string text; ///< Empty if there is none.
    double fraction = 0;
};

/// Used on the link's thread, where asking blocks.
struct Dialogue {
    std::function<void(Step)> enter;
    std::function<Answer(const Question&)> ask;
    std::stop_token cancel;
    std::function<void(const Preparation&)> tell = [](const Preparation& /*unheard*/) {};

    void throwIfCancelled() const {
        if (cancel.stop_requested()) {
            throw targetFailure("cancelled", "Connecting was cancelled.", "");
        }
    }
};

} // namespace latlab
