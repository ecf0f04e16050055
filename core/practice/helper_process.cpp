#include "core/practice/helper_process.h"

#include "agent/common/util/text.h"

#include <csignal>
#include <sys/prctl.h>
#include <unistd.h>

namespace latlab {
namespace {

constexpr qint64 maxLineBytes = 4096;

} // namespace

HelperProcess::HelperProcess(const Command& command, const QString& folder) {
    QStringList arguments;
    std::transform(command.begin() + 1, command.end(), std::back_inserter(arguments),
                   QString::fromStdString);
    m_process.setWorkingDirectory(folder);
    m_process.setChildProcessModifier([] {
        setsid(); // so that Ctrl-C on our terminal does not reach it before a run is stored
        prctl(PR_SET_PDEATHSIG, SIGKILL);
    });
    m_process.start(QString::fromStdString(command.front()), arguments);
    if (!m_process.waitForStarted()) {
        throw targetFailure("cannot-start",
                            "Cannot start " + inQuotes(command.front()) + ": " +
                                printable(m_process.errorString().toStdString()) + ".",
                            "Check that it is installed and executable.");
    }
}

HelperProcess::~HelperProcess() {
    if (m_process.state() == QProcess::Running) {
        kill(-static_cast<pid_t>(m_process.processId()), SIGKILL);
        m_process.waitForFinished();
    }
}

std::optional<std::string> HelperProcess::nextLine(std::chrono::milliseconds wait) {
    const auto hasLine = [this] {
        return m_process.canReadLine() || m_process.bytesAvailable() >= maxLineBytes;
    };
    if (!hasLine()) {
        m_process.waitForReadyRead(static_cast<int>(wait.count()));
    }
    m_errors += m_process.readAllStandardError().toStdString();
    m_errors.erase(0, m_errors.size() - std::min<std::size_t>(m_errors.size(), maxLineBytes));
    return hasLine() ? std::optional(m_process.readLine(maxLineBytes).trimmed().toStdString())
                     : std::nullopt;
}

void HelperProcess::writeLine(const std::string& line) {
    m_process.write((line + '\n').c_str());
    m_process.waitForBytesWritten(1000);
}

bool HelperProcess::hasEnded() const {
    return m_process.state() == QProcess::NotRunning && !m_process.canReadLine();
}

bool HelperProcess::succeeded() const {
    return hasEnded() && m_process.exitStatus() == QProcess::NormalExit &&
           m_process.exitCode() == 0;
}

} // namespace latlab
