#include "core/practice/practice_board.h"

#include "agent/common/util/descriptor.h"
#include "agent/common/util/text.h"
#include "core/util/child_process.h"
#include "core/util/save_file.h"

#include <QElapsedTimer>
#include <QStandardPaths>
#include <cmath>
#include <netinet/in.h>

namespace latlab {
namespace {

constexpr const char* qemuProgram = "qemu-system-x86_64";

int freeLoopbackPort() {
    const Descriptor probe(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
    socklen_t size = sizeof address;
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    if (bind(probe.get(), generic, size) != 0 || getsockname(probe.get(), generic, &size) != 0) {
        throw targetFailure(
            "no-socket", "This computer has no free loopback port: " + errorText(errno) + ".", "");
    }
    return ntohs(address.sin_port);
}

/// With restrict=on the board reaches nothing, not even this computer's own services.
Command qemuCommand(const PracticeSpec& spec, const BoardCache& cache, int port) {
    Command command =
        split(std::string(qemuProgram) +
                  " -nodefaults -no-user-config -no-reboot -m 512 -display none -serial stdio " +
                  (spec.counted ? "-accel tcg -icount shift=1,sleep=off -smp 1"
                                : "-accel tcg,thread=multi -smp 2"),
              ' ');
    const auto add = [&](const char* option, const std::string& value) {
        command.insert(command.end(), {option, value});
    };
    add("-kernel", cache.pathOf(spec.kernel->image, "kernel").toStdString());
    add("-initrd", cache.pathOf(spec.kernel->image, "image").toStdString());
    add("-append", spec.commandLine.empty()
                       ? std::string("console=ttyS0 quiet panic=-1 ") + spec.kernel->bootWords
                       : spec.commandLine);
    add("-nic", "user,model=e1000,restrict=on,ipv6=off,hostfwd=tcp:127.0.0.1:" +
                    std::to_string(port) + "-:22");
    return command;
}

} // namespace

PracticeBoard::PracticeBoard(const PracticeSpec& spec, const Dialogue& dialogue,
                             const BoardCache& cache) {
    if (QStandardPaths::findExecutable(qemuProgram).isEmpty()) {
        throw targetFailure("no-qemu", "A practice board needs QEMU, which is not installed.",
                            "Install the package qemu-system-x86 (on openSUSE, qemu-x86).");
    }
    cache.prepare(spec.kernel->image, dialogue);
    dialogue.tell({"Booting the kernel", 0});
    if (!m_keys.isValid()) {
        throw targetFailure("no-board-key", "Cannot make a temporary folder for the board's key.",
                            "Check $TMPDIR.");
    }
    ChildProcess keygen(
        {"ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "latlab", "-f", keyFile("key")});
    if (const Received said = readToEnd(keygen, std::chrono::seconds(60), dialogue);
        !keygen.succeeded()) {
        throw targetFailure("no-board-key",
                            "Cannot make a key for the board" + lastWords(said.errors) + ".", "");
    }
    for (int attempt = 0; attempt < 3; ++attempt) {
        m_port = freeLoopbackPort();
        if (boot(qemuCommand(spec, cache, m_port), dialogue)) {
            dialogue.tell({});
            return;
        }
    }
    throw targetFailure("no-socket", "QEMU cannot listen on a loopback port.", "Connect again.");
}

std::string PracticeBoard::keyFile(const char* name) const {
    return m_keys.filePath(name).toStdString();
}

bool PracticeBoard::boot(const Command& qemu, const Dialogue& dialogue) {
    constexpr std::string_view ready = "latlab: ready with ";
    HelperProcess& board = m_qemu.emplace(qemu, "/");
    QElapsedTimer clock;
    clock.start();
    for (qint64 toldMs = 0; !board.hasEnded() && !clock.hasExpired(300'000);) {
        dialogue.throwIfCancelled();
        const std::string line = board.nextLine(std::chrono::milliseconds(50)).value_or("");
        m_lastLine = line.empty() ? m_lastLine : line;
        if (contains(line, "latlab: which key?")) {
            QFile key(QString::fromStdString(keyFile("key.pub")));
            board.writeLine(key.open(QIODevice::ReadOnly) ? key.readAll().trimmed().toStdString()
                                                          : "");
        } else if (const auto at = line.find(ready); at != std::string::npos) {
            saveFile(keyFile("known_hosts"), "[127.0.0.1]:" + std::to_string(m_port) + ' ' +
                                                 printable(line.substr(at + ready.size())) + '\n');
            saveFile(keyFile("config"), "\n"); // so that no rule of the user's redirects it
            return true;
        } else if (clock.elapsed() > toldMs + 250) { // a boot is silent, and takes about 10 s
            toldMs = clock.elapsed();
            dialogue.tell(
                {"Booting the kernel", 1 - std::exp(static_cast<double>(-toldMs) / 6000)});
        }
    }
    if (contains(board.errors(), "host forwarding")) {
        return false;
    }
    throw targetFailure("board-not-booted",
                        "The practice board did not boot" +
                            lastWords(board.errors().empty() ? m_lastLine : board.errors()) + ".",
                        "If its files are damaged, load a board file again, or delete the folder "
                        "boards in the lab's data folder.");
}

Target PracticeBoard::reach(const Target& target) const {
    return {.name = target.name,
            .address = "root@127.0.0.1:" + std::to_string(m_port),
            .identityFile = keyFile("key"),
            .knownHostsFile = keyFile("known_hosts"),
            .sshConfigFile = keyFile("config"),
            .agentFile = target.agentFile,
            .timeout = target.timeout};
}

void PracticeBoard::tend() {
    for (int lines = 0; m_qemu && lines < 100 && m_qemu->nextLine({}); ++lines) {
    }
    if (m_qemu && m_qemu->hasEnded()) {
        throw brokenFailure("link-lost", "The practice board crashed or was switched off.",
                            "Switch it on again for a fresh one.");
    }
}

} // namespace latlab
