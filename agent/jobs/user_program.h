// The user's program: processes that run already, or a command that the run starts.
#pragma once

#include "agent/common/util/line_buffer.h"
#include "agent/common/wire/messages.h"
#include "agent/system/process.h"
#include "agent/system/shared_memory.h"
#include <atomic>
#include <set>

namespace latlab::agent {

/// The threads of the processes that have one of these names or ids, or a thread with one, and of
/// all their descendants. Throws for a word that matches none.
std::set<int> threadsOfPrograms(const std::vector<std::string>& words);

class LaunchedProgram {
public:
    /// Makes the process that will start the settings' command or executable, on these CPUs.
    LaunchedProgram(const Settings& settings, const CpuList& cpus);
    LaunchedProgram(const LaunchedProgram&) = delete;
    LaunchedProgram& operator=(const LaunchedProgram&) = delete;
    ~LaunchedProgram() { end(); }

    [[nodiscard]] pid_t leader() const { return m_leader->leader(); }
    void start();
    /// The shell's status from waitpid, once the command and all that it started have ended.
    std::optional<int> status();
    /// Asks the program to end, and kills it after half a second.
    void end();

    /// Adds its new output as events.
    void takeOutput(std::int64_t atNs, Update& update);
    [[nodiscard]] const std::string& lastLine() const { return m_lastLine; }

private:
    SharedArray<std::atomic<int>> m_status{1};
    Descriptor m_trigger;
    Descriptor m_output;
    std::optional<ProcessTree> m_leader;
    LineBuffer m_lines{4096};
    std::string m_lastLine;
};

} // namespace latlab::agent
