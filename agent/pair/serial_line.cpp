// A stimulus is the byte 10nnnnnn and its answer 11nnnnnn, so that neither an echo nor a console's
// text is mistaken for one.
#include "agent/common/util/text.h"
#include "agent/pair/line.h"
#include "agent/system/clock.h"

#include <termios.h>

namespace latlab::agent {
namespace {

speed_t speedNamed(const std::string& baud) {
    const std::map<std::string, speed_t> speeds{
        {"9600", B9600},       {"19200", B19200},     {"38400", B38400},    {"57600", B57600},
        {"115200", B115200},   {"230400", B230400},   {"460800", B460800},  {"921600", B921600},
        {"1000000", B1000000}, {"2000000", B2000000}, {"3000000", B3000000}};
    return speeds.at(baud);
}

class SerialLine final : public Line {
public:
    SerialLine(const std::string& device, const std::string& baud, bool isPeer)
        : m_port(openDevice(device, "tty")), m_sent(isPeer ? stimulus : answer),
          m_heard(isPeer ? answer : stimulus) {
        if (tcgetattr(m_port.get(), &m_before) != 0) {
            throw deviceFailure(device, "does not work as a serial port: " + errorText(errno),
                                "Check that the board has a UART behind it.");
        }
        termios raw = m_before;
        cfmakeraw(&raw);
        raw.c_iflag &= ~static_cast<tcflag_t>(IXOFF);
        raw.c_cflag = (raw.c_cflag | CLOCAL | CREAD) & ~static_cast<tcflag_t>(CRTSCTS | CSTOPB);
        cfsetspeed(&raw, speedNamed(baud));
        tcsetattr(m_port.get(), TCSANOW, &raw);
        if (tcgetattr(m_port.get(), &raw) != 0 || cfgetospeed(&raw) != speedNamed(baud)) {
            restore();
            throw deviceFailure(device, "cannot run at " + baud + " baud", "Choose a lower speed.");
        }
        tcflush(m_port.get(), TCIOFLUSH);
    }
    ~SerialLine() override { restore(); }

    [[nodiscard]] int descriptor() const override { return m_port.get(); }
    [[nodiscard]] std::uint32_t mask() const override { return numberBits; }

    void send(std::uint32_t number) override {
        const auto byte = static_cast<std::uint8_t>(m_sent | (number & numberBits));
        [[maybe_unused]] const ssize_t lostIfNone = write(m_port.get(), &byte, 1);
    }

    std::optional<Signal> take() override {
        std::uint8_t byte = 0;
        if (read(m_port.get(), &byte, 1) != 1) {
            return std::nullopt;
        }
        return Signal{(byte & ~numberBits) == m_heard ? std::optional(byte & numberBits)
                                                      : std::nullopt,
                      nowNs()};
    }

private:
    static constexpr std::uint32_t stimulus = 0x80;
    static constexpr std::uint32_t answer = 0xc0;
    static constexpr std::uint32_t numberBits = 0x3f;

    void restore() const {
        tcflush(m_port.get(), TCIOFLUSH); // or close() would wait for stuck output
        tcsetattr(m_port.get(), TCSANOW, &m_before);
    }

    Descriptor m_port;
    std::uint32_t m_sent;
    std::uint32_t m_heard;
    termios m_before{};
};

} // namespace

std::shared_ptr<Line> openSerialLine(const std::string& device, const std::string& baud,
                                     bool isPeer) {
    return std::make_shared<SerialLine>(device, baud, isPeer);
}

} // namespace latlab::agent
