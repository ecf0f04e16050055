#include "agent/run/console_relay.h"

#include "agent/common/util/kernel_text.h"
#include "agent/common/util/text.h"
#include "agent/common/wire/console_frames.h"
#include "agent/common/wire/wire.h"
#include "agent/run/line_stream.h"
#include "agent/system/clock.h"
#include "agent/system/cpus.h"
#include "agent/system/process.h"

#include <array>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>

namespace latlab::agent {
namespace {

/// The lab speaks only just after it has heard the board, so that it stops when the board resets.
constexpr std::int64_t signOfLifeNs = 400 * nsPerMs;

class ConsoleRelay {
public:
    ConsoleRelay(std::int64_t bytesPerSecond, std::int64_t timeoutNs)
        : m_frames(ConsoleFrames::End::Board, bytesPerSecond), m_timeoutNs(timeoutNs) {}

    void serve() {
        while (m_frames.otherState() != ConsoleFrames::State::Closing &&
               nowNs() - m_awaitedSinceNs < m_timeoutNs &&
               !(m_hasEnded && m_frames.isAllAcknowledged())) {
            const bool isBusy = speak();
            // Reading no further makes the run's supervisor merge what the line cannot carry.
            const bool hasRoom = m_stream && !m_hasEnded && m_frames.waitingPieces() < 64;
            std::array watched{pollfd{STDIN_FILENO, POLLIN, 0}, pollfd{m_errors.get(), POLLIN, 0},
                               pollfd{hasRoom ? m_socket.get() : -1, POLLIN, 0}};
            poll(watched.data(), watched.size(),
                 isBusy                                    ? 0
                 : m_stream && m_stream->unsentBytes() > 0 ? 5
                                                           : 100);
            if (watched[0].revents != 0 && !hearConsole()) {
                return;
            }
            if (watched[1].revents != 0) {
                passErrors();
            }
            if (hasRoom) {
                passOutput();
            }
        }
    }

private:
    /// Writes one frame at most, which blocks while the terminal is full. Returns whether it did.
    bool speak() {
        using State = ConsoleFrames::State;
        const bool isSilent = m_isMeasuringSilently && !m_wasDisturbed;
        // Several frames announce the silence, since one may be lost.
        m_announcements = isSilent ? m_announcements : 0;
        m_frames.state = isSilent ? State::Silent : State::Talking;
        auto frame = m_frames.nextFrame(nowNs());
        if (!frame && m_announcements < 3 &&
            nowNs() - m_spokeAtNs > signOfLifeNs / (isSilent ? 4 : 1)) {
            frame = m_frames.emptyFrame();
            ++m_announcements;
        }
        if (isSilent && m_frames.isAllAcknowledged()) {
            m_awaitedSinceNs = nowNs();
        }
        if (isSilent && nowNs() - m_beatAtNs > m_timeoutNs / 10) { // in the lab's place
            m_beatAtNs = nowNs();
            m_stream->send(encodeRequest({0, Heartbeat{}}));
        }
        if (frame) {
            [[maybe_unused]] const ssize_t sentAgainIfShort =
                write(STDOUT_FILENO, frame->data(), frame->size());
            m_spokeAtNs = nowNs();
        }
        return frame.has_value();
    }

    bool hearConsole() {
        std::array<char, 4096> bytes{};
        const ssize_t size = read(STDIN_FILENO, bytes.data(), bytes.size());
        const auto heardAtNs = m_frames.heardAtNs();
        m_frames.hear({bytes.data(), static_cast<std::size_t>(std::max<ssize_t>(size, 0))},
                      nowNs());
        m_awaitedSinceNs = heardAtNs != m_frames.heardAtNs() ? nowNs() : m_awaitedSinceNs;
        // A key may be that of a user whose lab has gone, so the lab has to show that it is there.
        m_wasDisturbed = !m_frames.noise().empty();
        while (const auto line = m_frames.take()) {
            if (line->first == ConsoleLine::Command && !m_stream) {
                launch(line->second);
            } else if (m_stream) {
                m_stream->send(line->second);
            }
        }
        return size > 0;
    }

    void launch(const std::string& command) {
        const Descriptor theirs = pairWith(m_socket);
        auto [errors, theirErrors] = makePipe();
        m_child = forkChild([&, errorsTo = theirErrors.get()] {
            setsid(); // the terminal's hang-up must not kill it before it has undone its changes
            dup2(theirs.get(), STDIN_FILENO);
            dup2(theirs.get(), STDOUT_FILENO);
            dup2(errorsTo, STDERR_FILENO);
            execlp("sh", "sh", "-c", ("exec " + command).c_str(), nullptr);
        });
        m_errors = std::move(errors);
        m_stream.emplace(m_socket.get(), m_socket.get(), maxMessageBytes);
    }

    void passErrors() {
        std::array<char, 1024> bytes{};
        if (const ssize_t size = read(m_errors.get(), bytes.data(), bytes.size()); size > 0) {
            m_frames.send(ConsoleLine::Errors, {bytes.data(), static_cast<std::size_t>(size)});
        } else {
            m_errors.close();
        }
    }

    void passOutput() {
        LineStream::pump({&*m_stream}, 0);
        while (const auto line = m_stream->take()) {
            if (*line != m_heartbeat) {
                followRun(*line);
            }
            if (*line != m_heartbeat || !m_isMeasuringSilently) {
                m_frames.send(ConsoleLine::Data, *line);
            }
        }
        if (m_stream->ended()) {
            int status = 0;
            waitpid(m_child, &status, 0);
            m_frames.send(ConsoleLine::Exit, describeExit(status));
            m_hasEnded = true;
            m_isMeasuringSilently = false;
        }
    }

    void followRun(const std::string& line) {
        if (!contains(line, R"("type":"reply")")) {
            m_isMeasuringSilently = false;
        } else if (contains(line, R"("setup":)")) {
            const RunSetup setup = std::get<Reply>(decodeMessage(line)).setup.value_or(RunSetup());
            CpuList measured;
            for (const SeriesInfo& series : setup.series) {
                measured = together(
                    measured,
                    cpusInList(series.effective.valueOr(key::cpus, "")).value_or(CpuList()));
            }
            keepOff(measured);
            m_isMeasuringSilently = setup.effective.valueOr(key::silent, false);
        }
    }

    ConsoleFrames m_frames;
    std::int64_t m_timeoutNs;
    std::string m_heartbeat = encodeMessage(Heartbeat{});
    std::int64_t m_awaitedSinceNs = nowNs();
    std::int64_t m_spokeAtNs = 0;
    std::int64_t m_beatAtNs = 0;
    int m_announcements = 0;
    bool m_isMeasuringSilently = false;
    bool m_wasDisturbed = false;
    bool m_hasEnded = false;
    pid_t m_child = 0;
    Descriptor m_socket;
    Descriptor m_errors;
    std::optional<LineStream> m_stream;
};

} // namespace

void relayConsole(std::int64_t bytesPerSecond, std::int64_t timeoutNs) {
    prctl(PR_SET_NAME, "latlab-console");
    ConsoleRelay(bytesPerSecond, timeoutNs).serve();
    // Frames that are still on their way must not reach the shell.
    std::array<char, 4096> bytes{};
    pollfd input{STDIN_FILENO, POLLIN, 0};
    for (int reads = 0; reads < 1000 && poll(&input, 1, 200) > 0 &&
                        read(STDIN_FILENO, bytes.data(), bytes.size()) > 0;
         ++reads) {
    }
}

} // namespace latlab::agent
