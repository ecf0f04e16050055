#include "agent/jobs/user_program.h"

#include "agent/common/util/text.h"
#include "agent/system/clock.h"
#include "agent/system/command.h"
#include "agent/system/confinement.h"
#include "agent/system/cpus.h"
#include "agent/system/threads.h"
#include <csignal>
#include <fcntl.h>

namespace latlab::agent {

std::set<int> threadsOfPrograms(const std::vector<std::string>& words) {
    std::vector<ThreadFacts> threads = allThreads();
    std::erase_if(threads, [](const ThreadFacts& thread) {
        return thread.kernel || thread.name.starts_with("latlab-");
    });
    std::set<int> processes;
    for (const std::string& word : words) {
        bool isFound = false;
        for (const ThreadFacts& thread : threads) {
            // The kernel keeps only the start of a name.
            if (parseInteger(word) == thread.tid ||
                thread.name == word.substr(word.rfind('/') + 1, 15)) {
                isFound = true;
                processes.insert(thread.pid);
            }
        }
        if (!isFound) {
            throw targetFailure("no-such-task",
                                "No program on the target has the name or the id " +
                                    inQuotes(word) + '.',
                                "Check the name, and start the program first. Or give a command to "
                                "launch instead.");
        }
    }
    std::multimap<int, int> children;
    for (const ThreadFacts& thread : threads) {
        if (thread.tid == thread.pid) {
            children.emplace(StatLine(threadFolder(thread.pid, thread.pid)).field(4), thread.pid);
        }
    }
    for (std::vector<int> parents(processes.begin(), processes.end()); !parents.empty();) {
        const auto child = children.extract(parents.back());
        if (!child) {
            parents.pop_back();
        } else if (processes.insert(child.mapped()).second) {
            parents.push_back(child.mapped());
        }
    }
    std::set<int> tids;
    for (const ThreadFacts& thread : threads) {
        if (processes.contains(thread.pid)) {
            tids.insert(thread.tid);
        }
    }
    return tids;
}

LaunchedProgram::LaunchedProgram(const Settings& settings, const CpuList& cpus) {
    const auto execute = [&settings] {
        const std::string executable = settings.valueOr(key::executable, "");
        if (executable.empty()) {
            executeShell(settings.get(key::launch));
        }
        executeConfined(executable, settings.nsOf(key::duration) / nsPerSecond + 1);
    };
    auto [waiting, trigger] = makePipe();
    auto [reading, writing] = makePipe();
    fcntl(reading.get(), F_SETFL, O_NONBLOCK);
    m_status[0] = SIGKILL; // unless the leader lives to say otherwise
    m_leader.emplace("latlab-launcher", std::vector{waiting.get(), writing.get()},
                     [&, in = waiting.get(), out = writing.get()] {
                         moveTo(cpus);
                         if (char byte = 0; read(in, &byte, 1) == 1) {
                             m_status[0] = keepCommand(execute, out, [] {});
                         }
                     });
    m_trigger = std::move(trigger);
    m_output = std::move(reading);
}

void LaunchedProgram::start() {
    std::ignore = write(m_trigger.get(), "1", 1);
}

std::optional<int> LaunchedProgram::status() {
    return m_leader->exitStatus() ? std::optional(m_status[0].load()) : std::nullopt;
}

void LaunchedProgram::end() {
    if (!m_leader->exitStatus()) {
        kill(m_leader->leader(), SIGTERM);
        m_leader->waitFor(1500);
    }
}

void LaunchedProgram::takeOutput(std::int64_t atNs, Update& update) {
    std::array<char, 4096> block{};
    for (ssize_t size = 0; (size = read(m_output.get(), block.data(), block.size())) > 0;) {
        m_lines.append({block.data(), static_cast<std::size_t>(size)});
        while (auto line = m_lines.take()) {
            update.events.push_back({atNs, Event::Kind::Output, m_lastLine = std::move(*line), {}});
        }
    }
}

} // namespace latlab::agent
