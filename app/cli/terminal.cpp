#include "app/cli/terminal.h"

#include "agent/common/util/text.h"
#include "core/util/log.h"

#include <QString>
#include <iostream>
#include <poll.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

namespace latlab::cli {
namespace {

std::size_t widthOf(const std::string& text) {
    return static_cast<std::size_t>(QString::fromStdString(text).size());
}

Answer readLine(const std::string& prompt, bool echo, int interruptFd) {
    termios before{};
    tcgetattr(STDIN_FILENO, &before);
    termios during = before;
    if (!echo) {
        during.c_lflag &= ~static_cast<tcflag_t>(ECHO);
    }
    tcsetattr(STDIN_FILENO, TCSANOW, &during);
    std::cerr << prompt << ' ' << std::flush;
    std::array<pollfd, 2> watched{{{STDIN_FILENO, POLLIN, 0}, {interruptFd, POLLIN, 0}}};
    while (poll(watched.data(), watched.size(), -1) < 0) {
    }
    std::array<char, 4096> line{};
    const ssize_t size = watched[1].revents != 0 ? 0 : read(STDIN_FILENO, line.data(), line.size());
    tcsetattr(STDIN_FILENO, TCSANOW, &before);
    if (!echo || size <= 0) {
        std::cerr << '\n';
    }
    if (size <= 0) {
        return std::nullopt;
    }
    return split({line.data(), static_cast<std::size_t>(size)}, '\n').front();
}

} // namespace

std::string tableText(const TextTable& table, std::size_t leftColumns) {
    std::vector<std::size_t> widths(table.front().size());
    for (const auto& row : table) {
        for (std::size_t i = 0; i < row.size(); ++i) {
            widths[i] = std::max(widths[i], widthOf(row[i]));
        }
    }
    std::string text;
    for (const auto& row : table) {
        std::vector<std::string> cells;
        for (std::size_t i = 0; i < row.size(); ++i) {
            const std::string padding(widths[i] - widthOf(row[i]), ' ');
            cells.push_back(i < leftColumns ? row[i] + padding : padding + row[i]);
        }
        text.append(trimmed(join(cells, "  "))).push_back('\n');
    }
    return text;
}

std::string wrapped(const std::string& paragraph, std::size_t indent) {
    std::string text;
    std::string line;
    for (const std::string& word : split(paragraph, ' ')) {
        if (!line.empty() && indent + widthOf(line) + 1 + widthOf(word) > 80) {
            text.append(indent, ' ').append(std::exchange(line, {})).push_back('\n');
        }
        line += (line.empty() ? "" : " ") + word;
    }
    return text + std::string(indent, ' ') + line + '\n';
}

LiveBlock::LiveBlock()
    : m_active(isatty(STDERR_FILENO) != 0 && qEnvironmentVariable("TERM") != "dumb" &&
               !isLogVerbose()) {}

void LiveBlock::show(const std::string& text) {
    if (!m_active || (text.empty() && m_lines == 0)) {
        return;
    }
    winsize size{};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    // The cursor cannot go back over lines that have wrapped or scrolled away.
    const std::size_t rows = size.ws_row > 1 ? size.ws_row - 1U : 23;
    const int columns = size.ws_col > 1 ? size.ws_col - 1 : 99;
    std::string output = m_lines > 0 ? "\r\x1b[" + std::to_string(m_lines) + 'A' : "\r";
    auto lines = split(text, '\n');
    lines.pop_back();
    lines.resize(std::min(lines.size(), rows));
    for (const std::string& line : lines) {
        output += QString::fromStdString(line).left(columns).toStdString() + "\x1b[K\n";
    }
    m_lines = lines.size();
    std::cerr << output + "\x1b[J" << std::flush;
}

Answer askOnTerminal(const Question& question, int interruptFd) {
    if (isatty(STDIN_FILENO) == 0) {
        return std::nullopt;
    }
    if (question.kind != Question::Kind::NewHostKey) {
        return readLine(question.text, question.kind == Question::Kind::Text, interruptFd);
    }
    const Answer answer = readLine(question.text + "\nIts fingerprint is " + question.fingerprint +
                                       "\nTrust it (yes/no)?",
                                   true, interruptFd);
    return answer == "yes" || answer == "y" ? answer : std::nullopt;
}

bool agreesOnTerminal(const std::string& question, int interruptFd) {
    const Answer answer =
        askOnTerminal({Question::Kind::Text, question + " (yes/no)?"}, interruptFd);
    return answer == "yes" || answer == "y";
}

} // namespace latlab::cli
