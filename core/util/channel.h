// A command that runs here or on a board, seen through its standard streams.
#pragma once

#include "core/util/dialogue.h"

#include <chrono>
#include <memory>
#include <vector>

namespace latlab {

using Command = std::vector<std::string>;

/// The words as one line for the board's shell, with all special characters quoted.
std::string shellLine(const Command& command);

struct Received {
    std::string output;
    std::string errors;
    bool ended = false;
};

class Channel {
public:
    virtual ~Channel() = default;

    /// False if the other side is gone. Reading then finds the end.
    virtual bool write(std::string_view bytes) = 0;
    virtual void closeInput() = 0;
    /// Returns as soon as there is something, and never a great deal at once.
    virtual Received read(std::chrono::milliseconds wait) = 0;
    /// After the end, words such as "exited with status 1".
    /// Nothing if it was the link that ended.
    virtual std::optional<std::string> howItEnded() = 0;

    /// Whether the other side has said that it sends nothing for now, and needs no heartbeats.
    [[nodiscard]] virtual bool isSilent() const { return false; }
    /// When part of a line last came, on a link where one line can take long.
    [[nodiscard]] virtual std::chrono::steady_clock::time_point progressAt() const { return {}; }

    /// From now on a read stops waiting when this descriptor can be read.
    void wakeOn(int descriptor) { m_alarm = descriptor; }

protected:
    [[nodiscard]] int alarm() const { return m_alarm; }

private:
    int m_alarm = -1;
};

class Transport {
public:
    virtual ~Transport() = default;
    virtual std::unique_ptr<Channel> start(const Command& command) = 0;
    /// Gives a command all its input, and returns what it prints, as readToEnd does.
    virtual Received run(const Command& command, std::string_view input,
                         std::chrono::nanoseconds timeout, const Dialogue& dialogue);
};

/// Closes the command's input and gathers all that it prints, up to 32 MiB. Throws if it is silent
/// for longer than `timeout`.
Received readToEnd(Channel& channel, std::chrono::nanoseconds timeout, const Dialogue& dialogue);

/// The end of a command's error output as one safe line, after ": ", or nothing.
std::string lastWords(std::string_view errors);

} // namespace latlab
