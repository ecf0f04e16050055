// A helper program that cannot outlive the thread that started it, even if the lab is killed.
#pragma once

#include "core/link/channel.h"

#include <QProcess>

namespace latlab {

/// It needs no event loop.
class Tethered {
public:
    /// Throws if the program cannot be started.
    Tethered(const Command& command, const QString& folder);
    Tethered(const Tethered&) = delete;
    Tethered& operator=(const Tethered&) = delete;
    /// Ends its whole process group.
    ~Tethered();

    /// The next line of its output, if one comes within the time.
    std::optional<std::string> nextLine(std::chrono::milliseconds wait);
    void writeLine(const std::string& line);
    /// It has exited, and all its lines have been taken.
    [[nodiscard]] bool hasEnded() const;
    [[nodiscard]] bool succeeded() const;
    [[nodiscard]] const std::string& errors() const { return m_errors; }

private:
    QProcess m_process;
    std::string m_errors; ///< Only their end.
};

} // namespace latlab
