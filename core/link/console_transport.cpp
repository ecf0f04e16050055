#include "core/link/console_transport.h"

#include "agent/common/util/text.h"
#include "agent/common/wire/console_frames.h"
#include "core/util/gzip.h"
#include "core/util/wording.h"

namespace latlab {
namespace {

using namespace std::chrono_literals;

class ConsoleChannel final : public Channel {
public:
    ConsoleChannel(ConsolePort& port, const Command& command)
        : m_port(port), m_frames(ConsoleFrames::End::Lab, port.console.bytesPerSecond()) {
        m_frames.send(ConsoleLine::Command, shellLine(command));
    }
    ConsoleChannel(const ConsoleChannel&) = delete;
    ConsoleChannel& operator=(const ConsoleChannel&) = delete;

    /// Without this, the relay would keep the console until its time-out.
    ~ConsoleChannel() override {
        try {
            for (const std::int64_t limitNs = clockNs() + 1'000'000'000;
                 !maySpeak() && !m_ending && clockNs() < limitNs;) {
                m_frames.hear(m_port.read(20ms), clockNs());
            }
            if (maySpeak()) {
                m_frames.state = ConsoleFrames::State::Closing;
                m_port.write(m_frames.emptyFrame() + m_frames.emptyFrame() + m_frames.emptyFrame());
                m_port.read(m_port.backlog());
            }
        } catch (const Failure&) {
            return; // the port is gone
        }
    }

    bool write(std::string_view bytes) override {
        for (const std::string& line : split(bytes.substr(0, bytes.rfind('\n')), '\n')) {
            m_frames.send(ConsoleLine::Data, line);
        }
        return !m_ending;
    }

    void closeInput() override {}

    Received read(std::chrono::milliseconds wait) override {
        speak();
        const bool hasWork = !m_frames.isAllAcknowledged() || m_owesFrame;
        m_frames.hear(m_port.read(hasWork ? std::min(wait, 10ms) : wait, alarm()), clockNs());
        if (endsInBootLoader(m_frames.noise()) || contains(m_frames.noise(), "login: ")) {
            m_ending.emplace();
            throw brokenFailure("link-lost",
                                "The board has rebooted, or has ended the login on its console.",
                                "Connect again once it has booted.");
        }
        m_owesFrame = true;
        speak();
        Received received;
        while (const auto line = m_frames.take()) {
            const auto& [kind, text] = *line;
            received.output += kind == ConsoleLine::Data ? text + '\n' : "";
            received.errors += kind == ConsoleLine::Errors ? text : "";
            m_ending = kind == ConsoleLine::Exit ? std::optional(printable(text, 100)) : m_ending;
        }
        received.ended = m_ending.has_value();
        return received;
    }

    std::optional<std::string> howItEnded() override { return m_ending; }

    [[nodiscard]] bool isSilent() const override {
        return m_frames.otherState() == ConsoleFrames::State::Silent;
    }

    [[nodiscard]] std::chrono::steady_clock::time_point progressAt() const override {
        return std::chrono::steady_clock::time_point(
            Nanoseconds(m_frames.hasPartOfLine() ? m_frames.heardAtNs().value_or(0) : 0));
    }

private:
    static std::int64_t clockNs() {
        return Nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
    }

    /// Whatever is sent after the board has reset would reach its boot loader.
    [[nodiscard]] bool maySpeak() const {
        const bool isFresh = clockNs() - m_frames.heardAtNs().value_or(0) < 600'000'000;
        return !m_ending && (isSilent() || (isFresh && m_frames.noise().empty()));
    }

    void speak() {
        while (m_port.backlog() < 30ms && maySpeak()) {
            auto frame = m_frames.nextFrame(clockNs());
            if (!frame && !isSilent() && clockNs() - m_spokeAtNs > 300'000'000) {
                frame = m_frames.emptyFrame();
            }
            if (!frame) {
                m_owesFrame = false;
                return;
            }
            m_port.write(*frame);
            m_spokeAtNs = clockNs();
        }
        m_owesFrame = m_owesFrame && maySpeak();
    }

    ConsolePort& m_port;
    ConsoleFrames m_frames;
    std::int64_t m_spokeAtNs = 0;
    bool m_owesFrame = false;
    std::optional<std::string> m_ending;
};

} // namespace

ConsoleTransport::ConsoleTransport(const SerialConsole& console, Nanoseconds timeout,
                                   const Dialogue& dialogue)
    : m_dialogue(dialogue), m_timeout(timeout), m_port(console, dialogue),
      m_shell(m_port, timeout, dialogue) {}

Received ConsoleTransport::run(const Command& command, std::string_view input,
                               Nanoseconds /*timeout*/, const Dialogue& /*dialogue*/) {
    return {m_shell.run(shellLine(command), input), "", true};
}

std::string ConsoleTransport::upload(const std::string& path, const std::string& bytes) {
    const bool isPacked = contains(m_shell.run("type gzip >/dev/null 2>&1&&echo packed"), "packed");
    const std::string sent = isPacked ? gzipped(bytes) : bytes;
    const std::string names =
        "umask 077;a=" + shellWord(path) + ";p=$a." + shortDigest(sent) + ".part;";
    const std::vector<std::string> kept =
        split(m_shell.run(names + R"(:>>"$p";wc -c <"$p";sha256sum <"$p")"), '\n');
    auto done = static_cast<std::size_t>(std::clamp<std::int64_t>(
        parseInteger(trimmed(kept.front())).value_or(0), 0, std::ssize(sent)));
    if (kept.size() < 2 ||
        !kept[1].starts_with(shortDigest(std::string_view(sent).substr(0, done)))) {
        m_shell.run(names + R"(:>"$p")");
        done = 0;
    }
    const auto rate = static_cast<std::size_t>(m_port.console.bytesPerSecond());
    std::size_t partBytes = 2 * rate;
    for (int failures = 0; done < sent.size();) {
        m_dialogue.tell(
            {"Uploading the agent, " +
                 roughLength(static_cast<std::int64_t>((sent.size() - done) / rate + 1) *
                             1'000'000'000) +
                 " left",
             static_cast<double>(done) / static_cast<double>(sent.size())});
        const std::string_view part = std::string_view(sent).substr(done, partBytes);
        std::string answer =
            m_shell.run(names + "head -c " + std::to_string(part.size()) +
                            R"( >"$a.next"||cat >/dev/null;case $(sha256sum <"$a.next") in )" +
                            shortDigest(part) + R"(*)[ $(wc -c <"$p") = )" + std::to_string(done) +
                            R"( ]&&cat "$a.next" >>"$p";;*)cat >/dev/null;esac;wc -c <"$p")",
                        part);
        const bool hasArrived = trimmed(answer) == std::to_string(done + part.size());
        done += hasArrived ? part.size() : 0;
        failures = hasArrived ? 0 : failures + 1;
        partBytes =
            std::clamp(hasArrived ? partBytes + partBytes / 4 : partBytes / 2, rate / 8, 4 * rate);
        if (failures == 12 || !parseInteger(trimmed(answer))) { // then the folder is full
            m_shell.run(names + R"(rm -f "$a.next" "$p")");
            m_dialogue.tell({});
            return answer;
        }
    }
    m_dialogue.tell({});
    return m_shell.run(
        names + (isPacked ? "gzip -dc" : "cat") +
        R"( <"$p" >"$a.next"&&chmod 700 "$a.next"&&mv -f "$a.next" "$a";rm -f "$a.next" "$a".*.part)");
}

std::unique_ptr<Channel> ConsoleTransport::start(const Command& command) {
    m_shell.handOver(
        shellLine({agentPath, "console", std::to_string(m_port.console.bytesPerSecond()),
                   std::to_string(m_timeout.count())}));
    return std::make_unique<ConsoleChannel>(m_port, command);
}

} // namespace latlab
