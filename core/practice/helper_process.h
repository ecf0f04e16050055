// A helper program that cannot outlive the thread that started it, even if the lab is killed.
#pragma once

#include "core/util/channel.h"

#include <QProcess>

namespace latlab {

/// It needs no event loop.
class HelperProcess {
public:
    /// Throws if the program cannot be started.
    HelperProcess(const Command& command, const QString& folder);
    HelperProcess(const HelperProcess&) = delete;
    HelperProcess& operator=(const HelperProcess&) = delete;
    /// Ends its whole process group.
    ~HelperProcess();

    /// The next line of its output, if one comes within the time.
    std::optional<std::string> nextLine(std::chrono::milliseconds wait);
    void writeLine(const std::string& line);
    /// It has exited, and all its lines have been taken.
    [[nodiscard]] bool hasEnded() const;
    [[nodiscard]] bool succeeded() const;
    [[nodiscard]] const std::string& errors() const { return m_errors; }

private:
    QProcess m_process;
    std::string m_errors; ///< Only the end of the error output.
};

} // namespace latlab
