// The link that carries a test's stimuli and answers. Nothing here waits or allocates.
#pragma once

#include "agent/common/util/descriptor.h"
#include "agent/common/wire/messages.h"

#include <memory>

namespace latlab::agent {

class Line {
public:
    struct Signal {
        std::optional<std::uint32_t> number; ///< Absent if it is not from the other end.
        std::int64_t atNs = 0;               ///< The kernel's time stamp, if there is one.
        bool isStamped = false;
    };

    virtual ~Line() = default;

    [[nodiscard]] virtual int descriptor() const = 0;
    /// The bits of a number that this line can carry.
    [[nodiscard]] virtual std::uint32_t mask() const = 0;
    /// The peer sends a stimulus, and the target sends an answer.
    virtual void send(std::uint32_t number) = 0;
    virtual std::optional<Signal> take() = 0;
    /// When the kernel handed the stimulus with this number to the driver, if it has said so.
    virtual std::optional<std::int64_t> departureNs(std::uint32_t /*number*/) {
        return std::nullopt;
    }
    /// The errno value with which the last stimulus was refused, or zero.
    [[nodiscard]] virtual int refusal() const { return 0; }
};

/// Throws unless the device belongs to the kernel's subsystem "tty" or "gpio". Just opening another
/// kind of device, such as a watchdog, can do harm.
Descriptor openDevice(const std::string& path, const std::string& subsystem);
Failure deviceFailure(const std::string& path, const std::string& problem, const std::string& fix);

/// One character each way. The port gets its old settings back.
std::shared_ptr<Line> openSerialLine(const std::string& device, const std::string& baud,
                                     bool isPeer);
/// The port sends a character to its own loopback plug, or else the request to a device. With
/// `replyBytes` of zero, the device is asked once, to learn the length of its answer.
std::shared_ptr<Line> openSerialEcho(const std::string& device, const std::string& baud,
                                     const std::string& request, std::size_t replyBytes);
/// Sends ICMP echo requests to one host, or datagrams if there is a port. Refuses an address that
/// stands for several hosts.
std::shared_ptr<Line> openNetworkEcho(const std::string& host, int udpPort, std::size_t bytes);
/// The output follows the number's lowest bit, and each edge at the input is a signal.
std::shared_ptr<Line> openGpioLine(const std::string& device, unsigned input, unsigned output);

} // namespace latlab::agent
