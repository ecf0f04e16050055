// Programs that tests start: latlab itself, and helpers.
#pragma once

#include "agent/common/wire/json.h"

#include <QProcess>
#include <chrono>

namespace latlab::test {

using Words = std::vector<std::string>;
Words operator+(Words first, const Words& second);

struct Outcome {
    int status = -1;
    std::string output;
    std::string errors;

    [[nodiscard]] Json json() const;
};

/// Killed with this object, or with the test program.
class Process {
public:
    explicit Process(const Words& command);
    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;
    ~Process();

    [[nodiscard]] int id() const { return static_cast<int>(m_process.processId()); }
    [[nodiscard]] bool isRunning() const { return m_process.state() != QProcess::NotRunning; }
    void signal(int number) const;
    void write(const std::string& bytes);
    /// Waits for the text on either stream.
    [[nodiscard]] bool prints(const std::string& text);
    /// All of its standard output so far.
    [[nodiscard]] const std::string& output();
    Outcome finish();

private:
    void gather();

    QProcess m_process;
    Outcome m_outcome;
};

Outcome execute(const Words& command);

/// A file in the folder with the built programs.
std::string built(const std::string& name);
Outcome latlabSays(const Words& arguments);

/// Waits until the newest stored run has this many samples, and returns it.
Json awaitSamples(int samples);

/// Plants a spike: holds a test's worker for at least this long.
void holdWorker(int pid, std::chrono::milliseconds time);

/// The finding with this id in what "check" or "run" printed. Throws if there is none.
Json findingIn(const Json& document, const std::string& id);

/// The message of a run's warning, or empty text.
std::string warningIn(const Json& run, const std::string& id);

} // namespace latlab::test
