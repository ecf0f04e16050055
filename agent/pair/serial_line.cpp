// A stimulus is the byte 10nnnnnn and its answer 11nnnnnn, so that neither an echo nor a console's
// text is mistaken for one.
#include "agent/common/util/kernel_text.h"
#include "agent/common/util/text.h"
#include "agent/pair/line.h"
#include "agent/system/clock.h"
#include "agent/system/files.h"

#include <array>
#include <poll.h>
#include <sys/stat.h>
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

constexpr std::uint32_t serialStimulus = 0x80;
constexpr std::uint32_t serialAnswer = 0xc0;
constexpr std::uint32_t serialNumberBits = 0x3f;

class SerialPort : public Line {
public:
    SerialPort(const std::string& device, const std::string& baud)
        : m_port(openDevice(device, "tty")) {
        refuseConsole(device);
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
    ~SerialPort() override { restore(); }

    [[nodiscard]] int descriptor() const final { return m_port.get(); }

private:
    /// The lab itself may have come in by it, and a shell or a login would answer.
    void refuseConsole(const std::string& device) const {
        struct stat status {};
        fstat(m_port.get(), &status);
        for (const int pid : idsIn("/proc")) {
            const std::string stat =
                readText("/proc/" + std::to_string(pid) + "/stat").value_or(")");
            const std::vector<std::string> fields = wordsOf(stat.substr(stat.rfind(')') + 1));
            if (fields.size() > 4 && fields[4] == std::to_string(status.st_rdev)) {
                throw deviceFailure(device, "is the terminal of process " + std::to_string(pid),
                                    "Use a port on which no console runs.");
            }
        }
    }

    void restore() const {
        tcflush(m_port.get(), TCIOFLUSH); // or close() would wait for stuck output
        tcsetattr(m_port.get(), TCSANOW, &m_before);
    }

    Descriptor m_port;
    termios m_before{};
};

class SerialLine final : public SerialPort {
public:
    SerialLine(const std::string& device, const std::string& baud, std::uint32_t sent,
               std::uint32_t heard)
        : SerialPort(device, baud), m_sent(sent), m_heard(heard) {}

    [[nodiscard]] std::uint32_t mask() const override { return serialNumberBits; }

    void send(std::uint32_t number) override {
        const auto byte = static_cast<std::uint8_t>(m_sent | (number & serialNumberBits));
        [[maybe_unused]] const ssize_t lostIfNone = write(descriptor(), &byte, 1);
    }

    std::optional<Signal> take() override {
        std::uint8_t byte = 0;
        if (read(descriptor(), &byte, 1) != 1) {
            return std::nullopt;
        }
        return Signal{(byte & ~serialNumberBits) == m_heard ? std::optional(byte & serialNumberBits)
                                                            : std::nullopt,
                      nowNs()};
    }

private:
    std::uint32_t m_sent;
    std::uint32_t m_heard;
};

/// A device's answer has no number, so it counts for the last request once it has its length.
class RequestLine final : public SerialPort {
public:
    RequestLine(const std::string& device, const std::string& baud, std::string request,
                std::size_t replyBytes)
        : SerialPort(device, baud), m_request(std::move(request)), m_replyBytes(replyBytes) {
        if (replyBytes == 0) {
            send(0);
            pollfd port{descriptor(), POLLIN, 0};
            while (m_received < 4096 && poll(&port, 1, m_received == 0 ? 1000 : 100) > 0 &&
                   receive()) {
            }
            m_replyBytes = std::max<std::size_t>(std::exchange(m_received, 0), 1);
        }
    }

    [[nodiscard]] std::uint32_t mask() const override { return UINT32_MAX; }

    void send(std::uint32_t number) override {
        m_number = number;
        m_received = 0;
        [[maybe_unused]] const ssize_t lostIfShort =
            write(descriptor(), m_request.data(), m_request.size());
    }

    std::optional<Signal> take() override {
        const bool wasWhole = m_received >= m_replyBytes;
        if (!receive() || m_received < m_replyBytes) {
            return std::nullopt;
        }
        return Signal{wasWhole ? std::nullopt : std::optional(m_number), nowNs()};
    }

private:
    bool receive() {
        std::array<char, 512> bytes{};
        const ssize_t size = read(descriptor(), bytes.data(), bytes.size());
        m_received += static_cast<std::size_t>(std::max<ssize_t>(size, 0));
        return size > 0;
    }

    std::string m_request;
    std::size_t m_replyBytes;
    std::size_t m_received = 0;
    std::uint32_t m_number = 0;
};

} // namespace

std::shared_ptr<Line> openSerialLine(const std::string& device, const std::string& baud,
                                     bool isPeer) {
    return std::make_shared<SerialLine>(device, baud, isPeer ? serialStimulus : serialAnswer,
                                        isPeer ? serialAnswer : serialStimulus);
}

std::shared_ptr<Line> openSerialEcho(const std::string& device, const std::string& baud,
                                     const std::string& request, std::size_t replyBytes) {
    if (request.empty()) {
        return std::make_shared<SerialLine>(device, baud, serialStimulus, serialStimulus);
    }
    return std::make_shared<RequestLine>(device, baud, request, replyBytes);
}

} // namespace latlab::agent
