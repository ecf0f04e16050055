#include "core/link/console_port.h"

#include "agent/common/util/text.h"

#include <QDir>
#include <QEventLoop>
#include <QFileInfo>
#include <QRegularExpression>
#include <QSerialPort>
#include <QSerialPortInfo>
#include <array>
#include <poll.h>
#include <thread>
#include <unistd.h>

namespace latlab {
namespace {

using namespace std::chrono_literals;

/// "minicom (process 812)". A program such as screen takes no lock, and would steal bytes.
std::string otherUserOfPort(const QString& device) {
    for (const QString& pid : QDir("/proc").entryList({"[0-9]*"}, QDir::Dirs)) {
        const QFileInfoList files =
            pid.toInt() == getpid()
                ? QFileInfoList()
                : QDir("/proc/" + pid + "/fd").entryInfoList(QDir::System | QDir::Files);
        if (std::ranges::count(files, device, qOverload<>(&QFileInfo::symLinkTarget)) > 0) {
            QFile name("/proc/" + pid + "/comm");
            return (name.open(QIODevice::ReadOnly)
                        ? printable(name.readAll().trimmed().toStdString())
                        : "") +
                   " (process " + pid.toStdString() + ')';
        }
    }
    return {};
}

} // namespace

std::vector<std::string> serialPorts() {
    std::vector<std::string> paths;
    for (const QSerialPortInfo& port : QSerialPortInfo::availablePorts()) {
        paths.insert(port.hasVendorIdentifier() ? paths.begin() : paths.end(),
                     port.systemLocation().toStdString());
    }
    return paths;
}

bool endsInBootLoader(std::string_view text) {
    static const QRegularExpression loader(
        R"(U-Boot (SPL )?\d|[Hh]it (any key|\S+) to stop|to (stop|abort) autoboot|barebox \d|GNU GRUB|UEFI Interactive Shell|)"
        R"((^|[\r\n])(=>|ZynqMP>|Zynq>|Versal>|STM32MP>|[Uu]-?[Bb]oot ?(=?>|#)|grub>|grub rescue>|Shell>|RedBoot>|CFE>|Marvell>>|barebox(@[^\r\n]*)?:/|Tegra[^\r\n]*#) ?$)");
    static const QRegularExpression kernel(R"(Linux version|login: |Freeing unused)");
    const QString all = QString::fromLatin1(text.data(), std::ssize(text));
    return all.lastIndexOf(loader) > all.lastIndexOf(kernel);
}

Failure bootLoaderFailure(const std::string& port) {
    return targetFailure("boot-loader",
                         "The board on " + printable(port) +
                             " is in its boot loader, where the lab gives no commands.",
                         "Let it boot into Linux, or boot it from a terminal program and close "
                         "that. Then connect again.");
}

ConsolePort::ConsolePort(SerialConsole settings, const Dialogue& dialogue)
    : console(std::move(settings)), m_loop(std::make_unique<QEventLoop>()),
      m_port(std::make_unique<QSerialPort>()) {
    const QFileInfo file(QString::fromStdString(console.port));
    if (!file.exists()) {
        const std::vector<std::string> ports = serialPorts();
        throw targetFailure(
            "no-such-port", "There is no serial port " + inQuotes(console.port) + '.',
            ports.empty() ? "Plug the adapter in. This computer has no serial port now."
                          : "Plug the adapter in, or choose one of: " +
                                printable(join(ports, ", "), 300) + '.');
    }
    if (access(console.port.c_str(), R_OK | W_OK) != 0) {
        throw targetFailure("port-denied", "You may not open " + printable(console.port) + '.',
                            "Join its group, with \"sudo usermod -aG " +
                                printable(file.group().toStdString()) +
                                " $USER\", and log in again.");
    }
    m_port->setPortName(file.canonicalFilePath());
    open(dialogue);
    if (!m_port->setBaudRate(console.baud)) {
        throw targetFailure("wrong-speed",
                            printable(console.port) + " cannot run at " +
                                std::to_string(console.baud) + " baud.",
                            "Choose another speed.");
    }
}

ConsolePort::~ConsolePort() = default;

/// The lab's previous connection may take a moment to let go of the port.
void ConsolePort::open(const Dialogue& dialogue) {
    const QString device = QFileInfo(QString::fromStdString(console.port)).canonicalFilePath();
    for (const auto limit = Clock::now() + 2s;; std::this_thread::sleep_for(100ms)) {
        dialogue.throwIfCancelled();
        const std::string user = otherUserOfPort(device);
        m_port->clearError();
        if (user.empty() && m_port->open(QIODevice::ReadWrite)) {
            return;
        }
        if (user.empty() && m_port->error() != QSerialPort::PermissionError) {
            throw targetFailure("no-such-port",
                                printable(console.port) + " does not work as a serial port: " +
                                    m_port->errorString().toStdString() + '.',
                                "Choose another port.");
        }
        if (Clock::now() > limit) {
            throw targetFailure("port-busy",
                                printable(console.port) + " is in use by " +
                                    (user.empty() ? "another program or connection" : user) + '.',
                                "Close that first. A console has room for one user at a time.");
        }
    }
}

std::string ConsolePort::read(std::chrono::milliseconds wait, int alarm) {
    std::array watched{pollfd{m_port->handle(), POLLIN, 0}, pollfd{alarm, POLLIN, 0}};
    poll(watched.data(), watched.size(),
         m_port->bytesAvailable() > 0 ? 0 : static_cast<int>(wait.count()));
    m_port->waitForReadyRead(0); // it also writes what is left
    std::string bytes = m_port->readAll().toStdString();
    if (bytes.empty() && (watched[0].revents & (POLLHUP | POLLERR | POLLNVAL)) != 0) {
        throw brokenFailure("link-lost", "The serial port " + printable(console.port) + " is gone.",
                            "Plug the adapter in again, then connect again.");
    }
    return bytes;
}

void ConsolePort::write(std::string_view bytes) {
    m_port->write(bytes.data(), std::ssize(bytes));
    m_port->flush();
    m_freeAt = std::max(m_freeAt, Clock::now()) +
               Nanoseconds(1s) * std::ssize(bytes) / console.bytesPerSecond();
}

std::chrono::milliseconds ConsolePort::backlog() const {
    return std::max(std::chrono::ceil<std::chrono::milliseconds>(m_freeAt - Clock::now()), 0ms);
}

} // namespace latlab
