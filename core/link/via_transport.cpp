#include "core/link/via_transport.h"

#include "agent/common/util/text.h"
#include "agent/common/util/units.h"
#include "core/util/child_process.h"

namespace latlab {
namespace {

using namespace std::chrono_literals;

// These marks are sent in two halves, so that an echo of our line is not mistaken for them.
constexpr std::string_view shellMark = "LATLAB-SHELL\n";
constexpr std::string_view terminalMark = "LATLAB-TERMINAL";
constexpr std::string_view doneMark = "\nLATLAB-DONE\n";

class ViaShell {
public:
    ViaShell(const std::string& via, Nanoseconds timeout, const Dialogue& dialogue)
        : m_via(via), m_child({"sh", "-c", "--", via}, ChildProcess::Streams::Apart),
          m_timeout(timeout), m_dialogue(dialogue) {}

    /// A shell reads ahead, so the line's input may be sent only once the line is known to run.
    void begin(const std::string& line) {
        feed("[ -t 0 -o -t 1 ] && echo LATLAB-\"TERMINAL\" && exit; echo LATLAB-\"SHELL\"; " +
             line + '\n');
        while (!contains(m_all.output, shellMark)) {
            if (contains(m_all.output, terminalMark)) {
                throw targetFailure("no-shell",
                                    inQuotes(m_via) +
                                        " gives a terminal, which would corrupt the agent's data.",
                                    "Run it without a terminal, as with \"adb shell -T\" or "
                                    "\"docker exec -i\". On a console, use \"latlab-agent run\".");
            }
            readMore("instead of giving a shell");
        }
        m_all.output.erase(0, m_all.output.find(shellMark) + shellMark.size());
    }

    void feed(std::string_view bytes) {
        constexpr std::size_t portion = 4096;
        for (; !bytes.empty(); bytes.remove_prefix(std::min(bytes.size(), portion))) {
            while (!m_child.hasRoom(20ms)) {
                checkTime("while it was being sent the agent");
            }
            if (!m_child.write(bytes.substr(0, portion))) {
                return; // reading will tell how it ended
            }
            m_heardAt = Clock::now();
        }
    }

    Received finish() {
        while (!m_all.output.ends_with(doneMark)) {
            readMore("in the middle of a set-up command");
        }
        m_all.output.resize(m_all.output.size() - doneMark.size());
        m_all.errors += m_child.read(0ms).errors;
        return m_all;
    }

private:
    using Clock = std::chrono::steady_clock;

    [[nodiscard]] Failure failure(const std::string& what) const {
        return targetFailure("no-shell",
                             inQuotes(m_via) + ' ' + what +
                                 lastWords(m_all.errors.empty() ? m_all.output : m_all.errors) +
                                 ".",
                             "Check that \"echo uname | " + printable(m_via, 200) +
                                 "\" prints Linux, and asks nothing.");
    }

    void checkTime(const std::string& when) const {
        m_dialogue.throwIfCancelled();
        if (Clock::now() - m_heardAt > m_timeout) {
            throw failure("gave no answer for " + exactTime(m_timeout) + ' ' + when);
        }
    }

    void readMore(const std::string& when) {
        if (m_all.ended) {
            const std::string how = m_child.howItEnded().value_or("ended");
            m_all.errors += m_child.read(0ms).errors;
            throw failure(how + ' ' + when);
        }
        if (m_all.output.size() + m_all.errors.size() > std::size_t{20} << 20U ||
            Clock::now() - m_startedAt > m_timeout * 30) {
            throw failure("prints without end");
        }
        const Received part = m_child.read(20ms);
        m_all = {std::move(m_all.output) + part.output, std::move(m_all.errors) + part.errors,
                 part.ended};
        part.output.empty() ? checkTime(when) : void(m_heardAt = Clock::now());
    }

    std::string m_via;
    ChildProcess m_child;
    Nanoseconds m_timeout;
    const Dialogue& m_dialogue;
    Clock::time_point m_startedAt = Clock::now();
    Clock::time_point m_heardAt = m_startedAt;
    Received m_all;
};

} // namespace

std::unique_ptr<Channel> ViaTransport::start(const Command& command) {
    auto child = std::make_unique<ChildProcess>(Command{"sh", "-c", "--", m_via},
                                                ChildProcess::Streams::Apart);
    child->write("exec " + shellLine(command) + '\n');
    return child;
}

Received ViaTransport::run(const Command& command, std::string_view input, Nanoseconds timeout,
                           const Dialogue& dialogue) {
    ViaShell shell(m_via, timeout, dialogue);
    shell.begin((input.empty() ? "true" : "head -c " + std::to_string(input.size())) + " | " +
                shellLine(command) + "; echo; echo LATLAB-\"DONE\"");
    shell.feed(input);
    return shell.finish();
}

} // namespace latlab
