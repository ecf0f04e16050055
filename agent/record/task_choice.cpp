#include "agent/record/task_choice.h"

#include "agent/common/util/text.h"
#include "agent/common/wire/spike.h"
#include "agent/system/threads.h"

#include <algorithm>
#include <cctype>

namespace latlab::agent {

TaskChoice::TaskChoice(const Settings& settings) : m_withOrdinary(settings.get(key::ordinary)) {
    const std::vector<std::string> words = itemsOf(settings.get(key::tasks));
    const std::vector<ThreadFacts> threads = words.empty() ? decltype(threads)() : allThreads();
    for (const std::string& word : words) {
        const auto id = parseInteger(word);
        const bool isPath = word.starts_with('/') || word.starts_with("./");
        const std::string name =
            word.substr(isPath ? word.rfind('/') + 1 : 0, 15); // all that the kernel keeps
        const auto isNamed = [&](const ThreadFacts& thread) {
            return id ? thread.tid == *id : thread.name.substr(0, 15) == name;
        };
        std::set<int> named;
        for (const ThreadFacts& thread : threads) {
            named.insert(isNamed(thread) ? thread.tid : 0);
        }
        Named& task = m_named.emplace_back(Named{word, id ? "" : name});
        for (const ThreadFacts& thread : threads) {
            if (named.contains(thread.tid) || named.contains(thread.pid)) {
                m_tids.insert(thread.tid);
                task.tids.insert(thread.tid);
                task.wasFound = task.wasFound || m_withOrdinary || thread.isRealTime();
            }
        }
        const bool any = !task.tids.empty();
        if (id && !any) {
            throw targetFailure("no-such-task", "No task on the target has the id " + word + ".",
                                "Give a name instead, and it may start later.");
        }
        if (!id) {
            m_names.insert(name);
        }
        if (!task.wasFound) {
            m_warnings.push_back(
                {"task-not-found",
                 "When the run began, " + inQuotes(word) +
                     (any ? " had no real-time thread. To record its normal threads, turn on the "
                            "setting ordinary."
                          : " was not running. Start it before the run, or with it.")});
        }
    }
}

bool TaskChoice::includes(int tid, int priority, std::string_view name) const {
    return (m_withOrdinary || priority < firstNormalPriority) &&
           ((m_names.empty() && m_tids.empty()) || m_tids.contains(tid) || m_names.contains(name));
}

std::string TaskChoice::namesFilter(const std::string& idField,
                                    const std::string& nameField) const {
    std::vector<std::string> terms;
    for (const std::string& name : m_names) {
        // A filter cannot quote, so use the name only up to its first unsafe character.
        const auto end = std::ranges::find_if(name, [](unsigned char c) {
            return std::isalpha(c) == 0 && c != '-' && c != '_' && c != '/';
        });
        terms.push_back(nameField + " ~ \"" + std::string(name.begin(), end) + "*\"");
    }
    for (const int tid : m_tids) {
        terms.push_back(idField + " == " + std::to_string(tid));
    }
    constexpr std::size_t maxTerms = 40; // two such filters fit in the kernel's page of text
    return terms.size() > maxTerms ? "" : join(terms, " || ");
}

std::string TaskChoice::filter(const std::string& prefix) const {
    const std::string names = namesFilter(prefix + "pid", prefix + "comm");
    return (m_withOrdinary ? prefix + "pid != 0"
                           : prefix + "prio < " + std::to_string(firstNormalPriority)) +
           (names.empty() ? "" : " && (" + names + ')');
}

} // namespace latlab::agent
