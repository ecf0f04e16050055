// A board behind a command of the user's, such as "adb shell -T", that gives a shell on its
// standard input and output. Each of our commands gets a shell of its own.
#pragma once

#include "core/util/channel.h"

namespace latlab {

class ViaTransport final : public Transport {
public:
    explicit ViaTransport(std::string via) : m_via(std::move(via)) {}

    std::unique_ptr<Channel> start(const Command& command) override;
    /// It does not rely on the end of either stream being passed on.
    Received run(const Command& command, std::string_view input, std::chrono::nanoseconds timeout,
                 const Dialogue& dialogue) override;

private:
    std::string m_via;
};

} // namespace latlab
