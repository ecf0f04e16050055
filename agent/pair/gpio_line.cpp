// Two lines of a GPIO chip, through the second version of its character device (Linux 5.10). That
// stamps each edge on the monotonic clock, in the interrupt handler.
#include "agent/common/util/text.h"
#include "agent/pair/line.h"

#include <fcntl.h>
#include <linux/gpio.h>
#include <sys/ioctl.h>

namespace latlab::agent {

#ifdef GPIO_V2_GET_LINE_IOCTL

namespace {

class GpioLine final : public Line {
public:
    GpioLine(const std::string& device, unsigned input, unsigned output) {
        const Descriptor chip = openDevice(device, "gpio");
        gpiochip_info info{};
        if (ioctl(chip.get(), GPIO_GET_CHIPINFO_IOCTL, &info) == 0 &&
            std::max(input, output) >= info.lines) {
            throw deviceFailure(device, "has no line " + std::to_string(std::max(input, output)),
                                "It has " + std::to_string(info.lines) + ", counted from 0.");
        }
        // Use one request, so that the output is not driven unless both lines are available.
        gpio_v2_line_request request{};
        request.offsets[0] = input;
        request.offsets[1] = output;
        request.num_lines = 2;
        std::string_view("latlab").copy(request.consumer, sizeof request.consumer - 1);
        request.config.flags = GPIO_V2_LINE_FLAG_INPUT | GPIO_V2_LINE_FLAG_EDGE_RISING |
                               GPIO_V2_LINE_FLAG_EDGE_FALLING;
        request.config.num_attrs = 1;
        request.config.attrs[0].mask = outputBit;
        request.config.attrs[0].attr.id = GPIO_V2_LINE_ATTR_ID_FLAGS;
        request.config.attrs[0].attr.flags = GPIO_V2_LINE_FLAG_OUTPUT;
        if (ioctl(chip.get(), GPIO_V2_GET_LINE_IOCTL, &request) != 0) {
            const int error = errno;
            throw deviceFailure(device,
                                "refuses lines " + std::to_string(input) + " and " +
                                    std::to_string(output) + ": " + errorText(error),
                                error == EBUSY
                                    ? "Choose free lines; gpioinfo shows what uses each line."
                                    : "The input must be able to interrupt, and the "
                                      "kernel must be 5.10 or later.");
        }
        m_lines = Descriptor(request.fd);
        fcntl(request.fd, F_SETFL, O_NONBLOCK);
    }
    ~GpioLine() override { drive(0); }

    [[nodiscard]] int descriptor() const override { return m_lines.get(); }
    [[nodiscard]] std::uint32_t mask() const override { return 1; }
    void send(std::uint32_t number) override { drive(number); }

    std::optional<Signal> take() override {
        gpio_v2_line_event edge{};
        if (read(m_lines.get(), &edge, sizeof edge) != sizeof edge) {
            return std::nullopt;
        }
        return Signal{edge.id == GPIO_V2_LINE_EVENT_RISING_EDGE ? 1U : 0U,
                      static_cast<std::int64_t>(edge.timestamp_ns)};
    }

private:
    static constexpr std::uint64_t outputBit = 2;

    void drive(std::uint32_t level) const {
        gpio_v2_line_values values{level != 0 ? outputBit : 0, outputBit};
        ioctl(m_lines.get(), GPIO_V2_LINE_SET_VALUES_IOCTL, &values);
    }

    Descriptor m_lines;
};

} // namespace

std::shared_ptr<Line> openGpioLine(const std::string& device, unsigned input, unsigned output) {
    return std::make_shared<GpioLine>(device, input, output);
}

#else

std::shared_ptr<Line> openGpioLine(const std::string& device, unsigned /*input*/,
                                   unsigned /*output*/) {
    throw deviceFailure(device, "cannot be used by this build of the agent",
                        "Build it with the headers of Linux 5.10 or later.");
}

#endif

} // namespace latlab::agent
