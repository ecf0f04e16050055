#include "agent/system/command.h"

#include "agent/common/util/text.h"
#include "agent/system/clock.h"
#include "agent/system/descendants.h"
#include "agent/system/login.h"
#include "agent/system/process.h"
#include "agent/system/scheduling.h"
#include <array>
#include <csignal>
#include <deque>
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <utility>

namespace latlab::agent {
namespace {

/// Relays the first lines at once, and the last lines, which often hold a summary, at the end.
class OutputRelay {
public:
    OutputRelay(int from, int to) : m_from(from), m_to(to) { fcntl(from, F_SETFL, O_NONBLOCK); }

    /// Negative once all writers have closed the pipe.
    [[nodiscard]] int source() const { return m_from; }

    void relay() {
        std::array<char, 1U << 16U> block{}; // all that a pipe holds
        const ssize_t size = read(m_from, block.data(), block.size());
        m_from = size == 0 ? -1 : m_from;
        for (ssize_t i = 0; i < size; ++i) {
            if (const char c = block.at(static_cast<std::size_t>(i)); c == '\n' || c == '\r') {
                endLine();
            } else if (m_line.size() <= maxLineBytes) {
                m_line += c;
            }
        }
    }

    void finish() {
        relay();
        endLine();
        if (m_lines > firstLines + lastLines) {
            pass("… " + std::to_string(m_lines - firstLines - lastLines) + " lines are left out …");
        }
        for (const std::string& line : m_last) {
            pass(line);
        }
    }

private:
    // Together they fit in a pipe, so that the leader never waits for the supervisor.
    static constexpr std::size_t firstLines = 150;
    static constexpr std::size_t lastLines = 50;
    static constexpr std::size_t maxLineBytes = 240;

    void endLine() {
        if (trimmed(m_line).empty()) {
            m_line.clear();
        } else if (++m_lines <= firstLines) {
            pass(std::exchange(m_line, {}));
        } else {
            m_last.push_back(std::exchange(m_line, {}));
            if (m_last.size() > lastLines) {
                m_last.pop_front();
            }
        }
    }

    void pass(const std::string& line) const {
        dprintf(m_to, "%s\n", printable(line, maxLineBytes).c_str());
    }

    int m_from;
    int m_to;
    std::string m_line;
    std::size_t m_lines = 0;
    std::deque<std::string> m_last;
};

void prepareCommand(int output) {
    setsid(); // so that a "kill 0" in the command does not kill the leader
    armSpinGuard();
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    std::signal(SIGPIPE, SIG_DFL);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
}

/// Returns false once no child is left.
bool reapChildren(pid_t shell, int& shellStatus) {
    int status = 0;
    pid_t child = 0;
    while ((child = waitpid(-1, &status, WNOHANG)) > 0) {
        shellStatus = child == shell ? status : shellStatus;
    }
    return child == 0;
}

} // namespace

void executeShell(const std::string& command) {
    if (chdir(homeFolder().c_str()) == 0 || chdir("/") == 0) {
        execl("/bin/sh", "sh", "-c", command.c_str(), nullptr);
    }
    perror("/bin/sh");
    _exit(127);
}

int keepCommand(const std::function<void()>& execute, int toSupervisor,
                const std::function<void()>& meanwhile) {
    sigset_t ending;
    sigemptyset(&ending);
    sigaddset(&ending, SIGTERM);
    sigprocmask(SIG_BLOCK, &ending, nullptr);
    const Descriptor told(signalfd(-1, &ending, SFD_CLOEXEC));
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    adoptOrphans();
    auto [reading, writing] = makePipe();
    const pid_t shell = forkBound("latlab-load", [&, output = writing.get()] {
        prepareCommand(output);
        execute();
    });
    writing.close();

    OutputRelay output(reading.get(), toSupervisor);
    int status = 0;
    std::array<pollfd, 2> watched{{{told.get(), POLLIN, 0}, {-1, POLLIN, 0}}};
    for (std::int64_t countAtNs = 0; watched[0].revents == 0 && reapChildren(shell, status);) {
        watched[1].fd = output.source();
        poll(watched.data(), watched.size(), 250);
        output.relay();
        if (nowNs() >= countAtNs) {
            countAtNs = nowNs() + 250 * nsPerMs;
            meanwhile();
        }
    }
    // SIGTERM first: programs such as stress-ng then remove their files and print their summary.
    for (const Descendant& process : descendants()) {
        kill(process.pid, SIGTERM);
    }
    for (const std::int64_t limitNs = nowNs() + 500 * nsPerMs;
         reapChildren(shell, status) && nowNs() < limitNs; sleepNs(5 * nsPerMs)) {
        output.relay();
    }
    endDescendants();
    output.finish();
    return status;
}

} // namespace latlab::agent
