// The shell on a board's console: logs in to it, and runs scripts whose text and output are
// checked.
#pragma once

#include "core/link/console_port.h"

class QRegularExpression;

namespace latlab {

/// The first 16 digits of what sha256sum prints.
std::string shortDigest(std::string_view bytes);

class ConsoleShell {
public:
    /// Returns at a shell's prompt. It logs in first if the console asks for that.
    ConsoleShell(ConsolePort& port, Nanoseconds timeout, const Dialogue& dialogue);
    ConsoleShell(const ConsoleShell&) = delete;
    ConsoleShell& operator=(const ConsoleShell&) = delete;
    /// Logs out if it has logged in, unless the console was handed over.
    ~ConsoleShell();

    /// What the script prints on both streams. It is run again if the line damages either, so that
    /// must do no harm. The input is not checked. A zero byte and 0xff both come back as zero.
    std::string run(const std::string& script, std::string_view input = {});
    /// Starts the script with the raw console as its input and output. However that ends, the board
    /// restores the terminal, and logs out if the lab has logged in.
    void handOver(const std::string& script);

private:
    enum class Prompt { None, Login, Password, Shell };

    /// Reads until the text has the pattern.
    bool await(const QRegularExpression& pattern, Nanoseconds patience);
    void listen(Nanoseconds time);
    [[nodiscard]] Prompt prompt() const;
    Prompt awaitPrompt(Nanoseconds patience);
    void type(std::string_view text);
    Prompt wake();
    Prompt giveCredentials(bool isRetry);
    void reachShell();
    void requireTools();
    /// Returns once the board has checked the script, and runs it.
    bool begin(const std::string& script, const std::string& afterwards);
    void recover();

    ConsolePort& m_port;
    Nanoseconds m_timeout;
    const Dialogue& m_dialogue;
    std::string m_heard; ///< Since the lab last began to type.
    std::optional<std::string> m_password;
    bool m_hasLoggedIn = false;
    bool m_isAtPrompt = false;
    int m_scripts = 0;
};

} // namespace latlab
