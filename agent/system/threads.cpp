#include "agent/system/threads.h"

#include "agent/common/util/kernel_text.h"
#include "agent/common/util/text.h"
#include "agent/system/clock.h"
#include "agent/system/files.h"
#include "agent/system/scheduling.h"

namespace latlab::agent {

StatLine::StatLine(const std::string& folder) {
    const std::string text = readText(folder + "stat").value_or("");
    const auto open = text.find('(');
    const auto close = text.rfind(')');
    if (close != std::string::npos && open < close) {
        name = text.substr(open + 1, close - open - 1);
        m_fields = wordsOf(text.substr(close + 1));
    }
}

std::int64_t StatLine::field(std::size_t number) const {
    return has(number) ? parseInteger(m_fields[number - 3]).value_or(0) : 0;
}

std::string threadFolder(int pid, int tid) {
    return "/proc/" + std::to_string(pid) + "/task/" + std::to_string(tid) + '/';
}

std::optional<ThreadFacts> readThread(int pid, int tid) {
    constexpr std::int64_t kernelThreadFlag = 0x0020'0000;  // PF_KTHREAD
    constexpr std::int64_t fixedAffinityFlag = 0x0400'0000; // PF_NO_SETAFFINITY
    const StatLine stat(threadFolder(pid, tid));
    const auto cpus = readField(threadFolder(pid, tid) + "status", "Cpus_allowed_list");
    if (!stat.has(41) || stat.hasEnded() || !cpus) {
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
        parseInteger(readField(threadFolder(tid, tid) + "status", "Tgid").value_or(""));
    auto thread = pid ? readThread(static_cast<int>(*pid), tid) : std::nullopt;
    return thread && thread->startTicks == startTicks ? thread : std::nullopt;
}

std::vector<ThreadFacts> threadsOf(int pid) {
    std::vector<ThreadFacts> threads;
    for (const int tid : idsIn("/proc/" + std::to_string(pid) + "/task")) {
        if (auto thread = readThread(pid, tid)) {
            threads.push_back(std::move(*thread));
        }
    }
    return threads;
}

std::vector<ThreadFacts> allThreads() {
    std::vector<ThreadFacts> threads;
    for (const int pid : idsIn("/proc")) {
        std::ranges::move(threadsOf(pid), std::back_inserter(threads));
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
    const StatLine stat(threadFolder(pid, tid));
    if (!stat.has(41) || stat.hasEnded()) {
        return std::nullopt;
    }
    return ThreadActivity{
        tid, stat.field(10) + stat.field(12),
        parseInteger(readField(threadFolder(pid, tid) + "sched", "se.nr_migrations").value_or("")),
        readInteger("/proc/" + std::to_string(tid) + "/timerslack_ns"), stat.field(39)};
}

} // namespace latlab::agent
