// A serial port of this computer that leads to a board's console.
#pragma once

#include "core/model/target.h"
#include "core/util/dialogue.h"

#include <chrono>
#include <memory>
#include <vector>

class QEventLoop;
class QSerialPort;

namespace latlab {

/// The paths of this computer's serial ports, USB adapters first.
std::vector<std::string> serialPorts();

/// Whether the text ends in a boot loader: at its prompt, or before it has started the kernel.
bool endsInBootLoader(std::string_view text);
Failure bootLoaderFailure(const std::string& port);

/// It belongs to the thread that opened it.
class ConsolePort {
public:
    using Clock = std::chrono::steady_clock;

    /// Throws if the port is missing or busy, or if this user may not open it.
    ConsolePort(SerialConsole settings, const Dialogue& dialogue);
    ConsolePort(const ConsolePort&) = delete;
    ConsolePort& operator=(const ConsolePort&) = delete;
    ~ConsolePort();

    /// Returns as soon as there is something, or the descriptor `alarm` can be read. Throws if the
    /// port is gone.
    std::string read(std::chrono::milliseconds wait, int alarm = -1);
    void write(std::string_view bytes);
    /// How long the line still needs for what was written. Callers keep this short, since what
    /// waits in a buffer cannot be taken back when the board resets.
    [[nodiscard]] std::chrono::milliseconds backlog() const;

    const SerialConsole console;

private:
    void open(const Dialogue& dialogue);

    std::unique_ptr<QEventLoop> m_loop; ///< It gives the thread the dispatcher that the port needs.
    std::unique_ptr<QSerialPort> m_port;
    Clock::time_point m_freeAt;
};

} // namespace latlab
