#include "agent/system/threads.h"

#include "agent/protocol/kernel_text.h"
#include "agent/protocol/text.h"
#include "agent/system/clock.h"
#include "agent/system/files.h"
#include "agent/system/scheduling.h"

namespace latlab::agent {
namespace {

/// A line of /proc/PID/stat. The name in it may hold spaces and brackets.
class StatLine {
public:
    StatLine(int pid, int tid) {
        const std::string text = readText(threadFolder(pid, tid) + "stat").value_or("");
        const auto open = text.find('(');
        const auto close = text.rfind(')');
        if (close != std::string::npos && open < close) {
            name = text.substr(open + 1, close - open - 1);
            m_fields = wordsOf(text.substr(close + 1));
        }
    }

    [[nodiscard]] bool alive() const {
        return m_fields.size() >= 39 && m_fields[0] != "Z" && m_fields[0] != "X";
    }
    /// Numbered as in proc(5).
    [[nodiscard]] std::int64_t field(std::size_t number) const {
        return parseInteger(m_fields.at(number - 3)).value_or(0);
    }

    std::string name;

private:
    std::vector<std::string> m_fields;
};

std::vector<int> numbersIn(const std::string& folder) {
    std::vector<int> numbers;
    for (const std::string& name : namesIn(folder)) {
        if (const auto number = parseInteger(name)) {
            numbers.push_back(static_cast<int>(*number));
        }
    }
    return numbers;
}

std::optional<std::string> fieldOfFile(const std::string& path, std::string_view name) {
    return fieldIn(readText(path).value_or(""), name);
}

} // namespace

std::string threadFolder(int pid, int tid) {
    return "/proc/" + std::to_string(pid) + "/task/" + std::to_string(tid) + '/';
}

std::optional<ThreadFacts> readThread(int pid, int tid) {
    constexpr std::int64_t kernelThreadFlag = 0x0020'0000;  // PF_KTHREAD
    constexpr std::int64_t fixedAffinityFlag = 0x0400'0000; // PF_NO_SETAFFINITY
    const StatLine stat(pid, tid);
    const auto cpus = fieldOfFile(threadFolder(pid, tid) + "status", "Cpus_allowed_list");
    if (!stat.alive() || !cpus) {
        return std::nullopt;
    }
    return ThreadFacts{tid,
                       pid,
                       printable(stat.name),
                       (stat.field(9) & kernelThreadFlag) != 0,
                       (stat.field(9) & fixedAffinityFlag) != 0,
                       policyName(static_cast<int>(stat.field(41))),
                       static_cast<int>(stat.field(40)),
                       *cpus,
                       stat.field(22)};
}

std::optional<ThreadFacts> findThread(int tid, std::int64_t startTicks) {
    const auto pid =
        parseInteger(fieldOfFile(threadFolder(tid, tid) + "status", "Tgid").value_or(""));
    auto thread = pid ? readThread(static_cast<int>(*pid), tid) : std::nullopt;
    return thread && thread->startTicks == startTicks ? thread : std::nullopt;
}

std::vector<ThreadFacts> threadsOf(int pid) {
    std::vector<ThreadFacts> threads;
    for (const int tid : numbersIn("/proc/" + std::to_string(pid) + "/task")) {
        if (auto thread = readThread(pid, tid)) {
            threads.push_back(std::move(*thread));
        }
    }
    return threads;
}

std::vector<ThreadFacts> allThreads() {
    std::vector<ThreadFacts> threads;
    for (const int pid : numbersIn("/proc")) {
        for (ThreadFacts& thread : threadsOf(pid)) {
            threads.push_back(std::move(thread));
        }
    }
    return threads;
}

bool neverSleeps(const ThreadFacts& thread) {
    const auto look = [&] {
        const auto status = readText(threadFolder(thread.pid, thread.tid) + "status").value_or("");
        return std::pair(fieldIn(status, "State").value_or("").starts_with('R'),
                         fieldIn(status, "voluntary_ctxt_switches"));
    };
    const auto before = look();
    if (!before.first) {
        return false;
    }
    sleepNs(200 * nsPerMs);
    return look() == before;
}

std::optional<ThreadActivity> readActivity(int pid, int tid) {
    const StatLine stat(pid, tid);
    if (!stat.alive()) {
        return std::nullopt;
    }
    return ThreadActivity{
        tid, stat.field(10) + stat.field(12),
        parseInteger(
            fieldOfFile(threadFolder(pid, tid) + "sched", "se.nr_migrations").value_or("")),
        parseInteger(readText("/proc/" + std::to_string(tid) + "/timerslack_ns").value_or("")),
        stat.field(39)};
}

} // namespace latlab::agent
