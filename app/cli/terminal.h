// Text on a terminal: tables, paragraphs, a block that redraws itself, and questions.
#pragma once

#include "core/text/run_text.h"
#include "core/util/dialogue.h"

namespace latlab::cli {

/// Aligned lines. The first `leftColumns` are flush left and the rest flush right.
std::string tableText(const TextTable& table, std::size_t leftColumns);

/// Indented lines of at most 80 characters.
std::string wrapped(const std::string& paragraph, std::size_t indent);

/// Lines on standard error, replaced by each call. Shows nothing if standard error is not a
/// terminal, or if the log is written there.
class LiveBlock {
public:
    LiveBlock();

    [[nodiscard]] bool active() const { return m_active; }
    void show(const std::string& text);
    void clear() { show({}); }

private:
    bool m_active;
    std::size_t m_lines = 0;
};

/// False if the user says anything but yes, or if there is no terminal.
bool agreesOnTerminal(const std::string& question, int interruptFd);

/// Gives no answer if standard input is not a terminal, or once `interruptFd` is readable.
Answer askOnTerminal(const Question& question, int interruptFd);

} // namespace latlab::cli
