#include "tests/support/board.h"

#include "agent/common/util/text.h"

#include <csignal>
#include <iostream>
#include <sys/socket.h>
#include <sys/un.h>

namespace latlab::test {
namespace {

constexpr const char* readyText = "The board is ready";

} // namespace

Board::Board(const Words& options, int port)
    : m_port(port), m_counted(std::ranges::count(options, "--counted") > 0),
      m_bare(std::ranges::count(options, "--bare") > 0) {
    m_qemu = std::make_unique<Process>(
        Words{LATLAB_SOURCE_DIR "/packaging/board", "boot", "--port", std::to_string(m_port)} +
        options);
    if (!m_qemu->prints(readyText)) {
        m_qemu->signal(SIGKILL);
        const Outcome outcome = m_qemu->finish();
        throw std::runtime_error("the board did not boot: " + outcome.output + outcome.errors);
    }
    shell("true"); // waits for the network link
}

Board::~Board() {
    const std::string& console = m_qemu->output();
    std::cerr << console.substr(
        std::min(console.find('\n', console.find(readyText)), console.size()));
}

ConsoleBoard::ConsoleBoard(const Scratch& scratch)
    : m_qemu({LATLAB_SOURCE_DIR "/packaging/board", "boot", "--console", scratch.path("console")}),
      m_socket(socket(AF_UNIX, SOCK_STREAM, 0)) {
    sockaddr_un address{AF_UNIX, {}};
    scratch.path("console").copy(address.sun_path, sizeof address.sun_path - 1);
    const auto connects = [&] {
        return connect(m_socket.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) ==
                   0 ||
               errno == EISCONN;
    };
    const bool isConnected = waitUntil(connects, std::chrono::seconds(300));
    m_wire = std::make_unique<ConsoleWire>(m_socket.get(), 115'200);
    if (!isConnected || !waitUntil([&] { return contains(m_wire->shown(), "login: "); })) {
        throw std::runtime_error("the board did not boot: " + m_wire->shown());
    }
}

Target Board::target(const std::string& user) const {
    // A counted board's clock races when it is idle, so its patience has to be long.
    return {.name = "board",
            .address = user + "@127.0.0.1:" + std::to_string(m_port),
            .identityFile = LATLAB_SOURCE_DIR "/build/board/key",
            .timeout = m_counted ? std::chrono::hours(24) : std::chrono::seconds(60)};
}

Words Board::command(const Words& arguments, const std::string& user) const {
    const Target as = target(user);
    return Words{built("latlab")} + arguments + Words{"--json",        "--target",
                                                      as.address,      "--identity",
                                                      as.identityFile, "--accept-new-host-key",
                                                      "--timeout",     exactTime(as.timeout)};
}

Outcome Board::latlab(const Words& arguments, const std::string& user) const {
    return execute(command(arguments, user));
}

Outcome Board::run(const Words& arguments) const {
    return latlab(Words{"run"} + arguments);
}

std::string Board::shell(const std::string& command, const std::string& inputFile) const {
    const std::string mounts = "mount -t proc proc /proc; mount -t sysfs sysfs /sys; "
                               "mount -t debugfs debugfs /sys/kernel/debug; "
                               "mount -t tracefs tracefs /sys/kernel/tracing; ";
    const std::string line = m_bare ? "unshare -m sh -c " + shellWord(mounts + command) : command;
    const Outcome outcome =
        execute({"sh", "-c", R"(exec "$@" <"$0")", inputFile, "ssh", "-F", "none", "-i",
                 target().identityFile, "-oBatchMode=yes", "-oIdentitiesOnly=yes",
                 "-oNoHostAuthenticationForLocalhost=yes", "-p", std::to_string(m_port),
                 "root@127.0.0.1", line});
    if (outcome.status != 0) {
        throw std::runtime_error(command + " failed on the board: " + outcome.errors);
    }
    return std::string(trimmed(outcome.output));
}

} // namespace latlab::test
