// What carries the external test's stimuli and answers. Nothing here waits or allocates.
#pragma once

#include "agent/protocol/messages.h"

#include <memory>

namespace latlab::agent {

class Line {
public:
    struct Signal {
        std::optional<std::uint32_t> number; ///< Absent if it is not from the other end.
        std::int64_t atNs = 0;               ///< By the kernel, where that notes it.
    };

    virtual ~Line() = default;

    [[nodiscard]] virtual int descriptor() const = 0;
    /// The bits of a number that it carries.
    [[nodiscard]] virtual std::uint32_t mask() const = 0;
    /// A stimulus from the peer, and an answer from the target.
    virtual void send(std::uint32_t number) = 0;
    virtual std::optional<Signal> take() = 0;
};

/// One character each way. The port gets its old settings back.
std::shared_ptr<Line> openSerialLine(const std::string& device, const std::string& baud,
                                     bool isPeer);
/// The output follows the number's lowest bit, and each edge at the input is a signal.
std::shared_ptr<Line> openGpioLine(const std::string& device, unsigned input, unsigned output);

} // namespace latlab::agent
