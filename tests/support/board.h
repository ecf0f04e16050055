// An emulated board with a real kernel, switched off with this object.
#pragma once

#include "core/model/target.h"
#include "tests/support/console_wire.h"
#include "tests/support/process.h"
#include "tests/support/scratch.h"

namespace latlab::test {

class Board {
public:
    /// The options are those of "packaging/board boot".
    explicit Board(const Words& options = {}, int port = freePort());
    Board(const Board&) = delete;
    Board& operator=(const Board&) = delete;
    /// Prints what came on the console since the boot, such as a kernel's crash.
    ~Board();

    [[nodiscard]] Target target(const std::string& user = "root") const;
    /// latlab with these words and --json, on the board.
    [[nodiscard]] Words command(const Words& arguments, const std::string& user = "root") const;
    [[nodiscard]] Outcome latlab(const Words& arguments, const std::string& user = "root") const;
    /// "latlab run --json" on the board as root, with these arguments.
    [[nodiscard]] Outcome run(const Words& arguments) const;
    /// What a shell command prints, as root. Throws if it fails. On a bare board, it has mounts of
    /// its own.
    std::string shell(const std::string& command, const std::string& inputFile = "/dev/null") const;

    /// To QEMU itself. SIGSTOP takes the CPUs away, as firmware does.
    void signal(int number) const { m_qemu->signal(number); }

private:
    int m_port;
    bool m_counted;
    bool m_bare;
    std::unique_ptr<Process> m_qemu;
};

/// An emulated board without a network card, whose console is held to 115,200 baud.
class ConsoleBoard {
public:
    explicit ConsoleBoard(const Scratch& scratch);

    [[nodiscard]] ConsoleWire& wire() const { return *m_wire; }

private:
    Process m_qemu;
    Descriptor m_socket;
    std::unique_ptr<ConsoleWire> m_wire;
};

} // namespace latlab::test
