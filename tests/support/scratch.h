// A test's own folder, which also stands in for the home folder and the agent's state folder.
#pragma once

#include <QTemporaryDir>
#include <chrono>
#include <functional>
#include <string>
#include <vector>

namespace latlab::test {

class Scratch {
public:
    Scratch();
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    /// Ends the detached runs that a failed test has left.
    ~Scratch();

    [[nodiscard]] std::string path(const std::string& name) const;
    std::string write(const std::string& name, const std::string& contents) const;
    /// An executable shell script.
    std::string script(const std::string& name, const std::string& body) const;

    /// The live processes with this name among those that this test has started.
    [[nodiscard]] std::vector<int> processes(const std::string& name) const;
    /// Waits for the agent's supervisor, worker and loads to be gone.
    [[nodiscard]] bool runEnds() const;

private:
    QTemporaryDir m_folder;
};

std::string readFile(const std::string& path);

/// The field with this number in /proc/PID/stat, as proc(5) counts them.
long statField(int pid, int number);

/// Runs the event loop meanwhile. The limit only keeps a broken test from hanging.
[[nodiscard]] bool waitUntil(const std::function<bool()>& condition,
                             std::chrono::seconds limit = std::chrono::seconds(60));

/// Lets the event loop run for this long.
void idleFor(std::chrono::milliseconds time);

/// A loopback port that was free a moment ago.
int freePort();

} // namespace latlab::test
