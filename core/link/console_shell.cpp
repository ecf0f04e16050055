#include "core/link/console_shell.h"

#include "agent/common/util/text.h"
#include "agent/common/wire/console_frames.h"
#include "core/util/channel.h"

#include <QCryptographicHash>
#include <QRegularExpression>

namespace latlab {
namespace {

using namespace std::chrono_literals;

constexpr int mostConsoleTries = 8;
/// The board gives up on a script or its input after this long without a byte.
constexpr auto boardPatience = 2s;
/// Ctrl-U wipes what is half typed. The space is there because U-Boot repeats its last command for
/// an empty line.
constexpr std::string_view blankLine = "\x15 \r";

/// What a person would see of it, without the kernel's messages.
QString visibleText(const std::string& heard) {
    static const QRegularExpression unseen(
        R"(\x1b(\[[0-9;?!]*[A-Za-z]|\][^\x07\x1b]*(\x07|\x1b\\)|[78])|\[ *\d+\.\d{6}\][^\n]*(\n|$))");
    return QString::fromLatin1(heard.data(), std::ssize(heard)).remove(unseen);
}

bool isGarbled(const std::string& heard) {
    const auto isOdd = [](char byte) {
        return byte == '\0' || static_cast<unsigned char>(byte) > '~';
    };
    return !heard.empty() && std::ranges::count_if(heard, isOdd) * 3 >= std::ssize(heard);
}

} // namespace

std::string shortDigest(std::string_view bytes) {
    return QCryptographicHash::hash({bytes.data(), std::ssize(bytes)}, QCryptographicHash::Sha256)
        .toHex()
        .left(16)
        .toStdString();
}

ConsoleShell::ConsoleShell(ConsolePort& port, Nanoseconds timeout, const Dialogue& dialogue)
    : m_port(port), m_timeout(timeout), m_dialogue(dialogue) {
    listen(1200ms); // a boot loader counts down once a second, and any key would stop it
    try {
        reachShell();
        requireTools();
    } catch (const Failure& failure) {
        if (m_hasLoggedIn && failure.id != "boot-loader") {
            m_port.write("\x15 exit\r");
        }
        throw;
    }
}

ConsoleShell::~ConsoleShell() {
    if (m_hasLoggedIn && m_isAtPrompt) {
        m_port.write("\x15 exit\r");
    }
}

void ConsoleShell::listen(Nanoseconds time) {
    const auto limit = ConsolePort::Clock::now() + time;
    do {
        m_heard += m_port.read(std::min(std::chrono::ceil<std::chrono::milliseconds>(time), 20ms));
    } while (ConsolePort::Clock::now() < limit);
    m_heard.erase(0, m_heard.size() - std::min<std::size_t>(m_heard.size(), 1U << 16U));
    if (endsInBootLoader(visibleText(m_heard).toLatin1().toStdString())) {
        m_isAtPrompt = false;
        throw bootLoaderFailure(m_port.console.port);
    }
}

bool ConsoleShell::await(const QRegularExpression& pattern, Nanoseconds patience) {
    for (const auto limit = ConsolePort::Clock::now() + patience + m_port.backlog();
         ConsolePort::Clock::now() < limit; listen(2ms)) {
        if (QString::fromLatin1(m_heard.data(), std::ssize(m_heard)).contains(pattern)) {
            return true;
        }
    }
    return false;
}

ConsoleShell::Prompt ConsoleShell::prompt() const {
    static const QRegularExpression login(R"((?<!Last )[Ll]ogin: ?$)");
    static const QRegularExpression password(R"([Pp]assword: ?$)");
    // A prompt that ends in ">" may be an unknown boot loader's.
    static const QRegularExpression shell(R"([#$%] ?$)");
    const QString text = visibleText(m_heard);
    return text.contains(login)      ? Prompt::Login
           : text.contains(password) ? Prompt::Password
           : text.contains(shell)    ? Prompt::Shell
                                     : Prompt::None;
}

/// A prompt counts once nothing follows it, since a line of a banner can end like one.
ConsoleShell::Prompt ConsoleShell::awaitPrompt(Nanoseconds patience) {
    for (const auto limit = ConsolePort::Clock::now() + patience;
         ConsolePort::Clock::now() < limit;) {
        m_dialogue.throwIfCancelled();
        const QString before = visibleText(m_heard);
        listen(100ms);
        if (prompt() != Prompt::None && visibleText(m_heard) == before) {
            return prompt();
        }
    }
    return Prompt::None;
}

void ConsoleShell::type(std::string_view text) {
    const auto portion = static_cast<std::size_t>(m_port.console.bytesPerSecond() / 50);
    for (; !text.empty(); text.remove_prefix(std::min(text.size(), portion))) {
        const auto pausedAt = ConsolePort::Clock::now();
        while (m_port.backlog() > 20ms) {
            listen(2ms);
        }
        if (ConsolePort::Clock::now() - pausedAt > boardPatience / 2) {
            return; // this computer was stalled, and the rest might reach the shell
        }
        m_port.write(text.substr(0, portion));
    }
}

ConsoleShell::Prompt ConsoleShell::wake() {
    Prompt found = prompt();
    for (int tries = 0; found == Prompt::None && tries < 3; ++tries) {
        ConsoleFrames stale(ConsoleFrames::End::Lab, m_port.console.bytesPerSecond());
        stale.hear(std::exchange(m_heard, {}), 0);
        stale.state = ConsoleFrames::State::Closing; // for the relay of a lab that has gone
        type(stale.heardAtNs() ? stale.emptyFrame() : std::string(blankLine));
        found = awaitPrompt(std::max<Nanoseconds>(m_timeout / 4, boardPatience));
        if (isGarbled(m_heard) && !contains(m_heard, "#<")) {
            break;
        }
    }
    if (found == Prompt::Password) { // it took the blank line for a name
        m_heard.clear();
        type("\r");
        found = awaitPrompt(m_timeout * 3);
    }
    return found;
}

ConsoleShell::Prompt ConsoleShell::giveCredentials(bool isRetry) {
    const SerialConsole& console = m_port.console;
    m_heard.clear();
    type('\x15' + console.user + '\r');
    Prompt found = awaitPrompt(m_timeout * 3);
    if (found == Prompt::Password) {
        m_password =
            m_password
                ? m_password
                : m_dialogue.ask({Question::Kind::Secret,
                                  (isRetry ? "That was refused. Password for " : "Password for ") +
                                      console.user + " on " + printable(console.port) + ':'});
        // A person can take longer than the board waits. The password must not become a user name.
        listen(20ms);
        if (prompt() == Prompt::Password) {
            m_heard.clear();
            type(m_password.value_or("") + '\r');
        }
        if (!m_password) {
            throw targetFailure("login-failed",
                                "The console asks for a password, and none was given.",
                                "Type it in the window or on a terminal. For a script, log in on "
                                "the console first.");
        }
        found = awaitPrompt(m_timeout * 3);
    }
    m_hasLoggedIn = found == Prompt::Shell;
    m_password = m_hasLoggedIn ? m_password : std::nullopt;
    return found;
}

void ConsoleShell::reachShell() {
    const SerialConsole& console = m_port.console;
    Prompt found = wake();
    for (int tries = 0; found == Prompt::Login && tries < 3; ++tries) {
        m_dialogue.enter(Step::LogIn);
        found = giveCredentials(tries > 0);
    }
    m_isAtPrompt = found == Prompt::Shell;
    if (found == Prompt::Login || found == Prompt::Password) {
        throw targetFailure("login-failed",
                            "The console refused the login of " + console.user + '.',
                            "Check the user and the password.");
    }
    if (found == Prompt::None && isGarbled(m_heard)) {
        throw targetFailure("wrong-speed",
                            "What comes from " + printable(console.port) + " is not text, so " +
                                std::to_string(console.baud) + " baud is probably the wrong speed.",
                            "Use the speed of console= on the kernel's command line. Most boards "
                            "have 115200, and Rockchip's have 1500000.");
    }
    if (found == Prompt::None) {
        const std::string words = lastWords(visibleText(m_heard).right(80).toStdString());
        throw targetFailure(
            "no-prompt",
            m_heard.empty()
                ? "Nothing comes from " + printable(console.port) + '.'
                : "The console shows neither a login nor a shell's prompt" + words + '.',
            m_heard.empty()
                ? "Check that the board is on, that TX and RX are crossed, and the speed."
                : "Wait until Linux has booted, or end the program that runs on the console. The "
                  "prompt must end in #, $ or %.");
    }
}

void ConsoleShell::requireTools() {
    static const QRegularExpression answer(R"(LATLAB-LACKS:([a-z0-9 ]*)\.)");
    for (int tries = 0; tries < mostConsoleTries; ++tries, recover()) {
        m_heard.clear();
        type(
            "\x15"
            R"( (l=;for t in stty head tr sha256sum;do type $t >/dev/null 2>&1||l="$l $t";done;echo "LATLAB-"LACKS:$l.))"
            "\r");
        if (await(answer, m_timeout / 2)) {
            const QString lacking =
                answer.match(QString::fromLatin1(m_heard.data(), std::ssize(m_heard)))
                    .captured(1)
                    .trimmed();
            if (lacking.isEmpty()) {
                awaitPrompt(m_timeout);
                return;
            }
            if (tries > 0) { // the first answer may have been damaged
                throw targetFailure("no-shell",
                                    "The board lacks these programs, which a console needs: " +
                                        lacking.toStdString() + '.',
                                    "Add them to its BusyBox.");
            }
        } else if (tries > 0 && !contains(m_heard, "LACKS")) {
            break;
        }
    }
    throw targetFailure("no-shell", "The prompt on the console is not that of a POSIX shell.",
                        "Log in as a user whose shell is sh or bash.");
}

/// Only the first line is not checked, and it changes nothing. If damage cuts the second one in
/// two, its rest reaches the shell, where the last bracket makes it a syntax error.
bool ConsoleShell::begin(const std::string& script, const std::string& afterwards) {
    m_dialogue.throwIfCancelled();
    const std::string number = std::to_string(++m_scripts);
    const std::string checked = R"((s=$(stty -g);stty raw -echo min 0 time 20;echo LATLAB-"RUNS")" +
                                number + ';' + script + R"(;stty "$s"))";
    m_heard.clear();
    m_isAtPrompt = false;
    type(R"( (echo LATLAB-"GO";read -r c;case $(printf %s "$c"|sha256sum) in )" +
         shortDigest(checked) + R"(*)eval "$c";;*)echo LATLAB-"BAD";false;esac))" + afterwards +
         '\r');
    if (!await(QRegularExpression("LATLAB-GO\r*\n"), m_timeout / 2)) {
        return false;
    }
    type(checked + '\r');
    return await(QRegularExpression("LATLAB-(BAD|RUNS" + QString::fromStdString(number) + "\n)"),
                 boardPatience + m_timeout / 2) &&
           !contains(m_heard, "LATLAB-BAD");
}

/// Ctrl-C would not do: a shell that was started as init does not get it, and it could end a
/// program of the user's whose output only looked like a prompt.
void ConsoleShell::recover() {
    // Damage can leave a quote or a bracket open. One of these lines then ends in a syntax error.
    for (const char* ending : {"\x11&&&\r", "\"&&&\r", "'&&&\r"}) {
        if (awaitPrompt(boardPatience + 500ms) != Prompt::None) {
            break;
        }
        type(ending);
    }
    awaitPrompt(boardPatience + 500ms);
    reachShell();
}

std::string ConsoleShell::run(const std::string& script, std::string_view input) {
    static const QRegularExpression answer(
        "LATLAB-OUT:(.*)\\.([0-9a-f]{16})[0-9a-f]{48} .*LATLAB-END",
        QRegularExpression::DotMatchesEverythingOption);
    static const QRegularExpression end("LATLAB-END|[#$%] $");
    const std::string wrapped =
        "o=$( (" + script +
        R"() 2>&1|tr '\000' '\377';echo .);d=$(printf %s "$o"|sha256sum);printf 'LATLAB-%s:%s%s LATLAB-%s\n' OUT "$o" "$d" END)";
    for (int tries = 0; tries < mostConsoleTries; ++tries, recover()) {
        if (!begin(wrapped, "")) {
            continue;
        }
        type(input);
        await(end, m_timeout * 6);
        const auto found = answer.match(QString::fromLatin1(m_heard.data(), std::ssize(m_heard)));
        std::string output = found.captured(1).toLatin1().toStdString();
        if (found.hasMatch() && found.captured(2).toStdString() == shortDigest(output + '.')) {
            // What is typed before the terminal is restored would be lost.
            m_heard.erase(0, m_heard.rfind("LATLAB-END"));
            await(QRegularExpression(R"([#$%] ?(\x1b\[\w+)*$)"), 1s);
            m_isAtPrompt = true;
            std::ranges::replace(output, '\xff', '\0');
            return output;
        }
    }
    throw targetFailure("console-damaged", "The console damages too much of what is sent over it.",
                        "Check the wires and the ground, lower the speed, or quieten the kernel "
                        "with \"dmesg -n 1\".");
}

void ConsoleShell::handOver(const std::string& script) {
    for (int tries = 0; tries < mostConsoleTries; ++tries, recover()) {
        // If the mark that the script runs was lost, its frames show that.
        if (begin(script, m_hasLoggedIn ? "&&exit" : "") || contains(m_heard, "#<t")) {
            return;
        }
    }
    throw targetFailure("console-damaged", "The agent could not be started over the console.",
                        "Check the wires and the ground, or lower the speed.");
}

} // namespace latlab
