// The tasks that a recording is about.
#pragma once

#include "agent/common/catalog/parameters.h"
#include "agent/common/util/failure.h"

#include <set>

namespace latlab::agent {

class TaskChoice {
public:
    /// One of the names or ids in the setting "tasks".
    struct Named {
        std::string word;
        std::string name;      ///< As the kernel keeps it. It is empty for an id.
        std::set<int> tids{};  ///< Its threads when the run began.
        bool wasFound = false; ///< One of those threads could give samples.
    };

    /// Looks the names up now. Throws for an id that no task has.
    explicit TaskChoice(const Settings& settings);

    [[nodiscard]] bool includes(int tid, int priority, std::string_view name) const;

    /// A kernel filter that lets at least these tasks through, for an event whose fields are the
    /// prefix and "pid", "prio" or "comm".
    [[nodiscard]] std::string filter(const std::string& prefix) const;
    /// The same for the running task, whose priority is in no event. The filter may be empty.
    [[nodiscard]] std::string runningFilter() const { return namesFilter("common_pid", "comm"); }

    [[nodiscard]] const std::vector<Named>& named() const { return m_named; }
    [[nodiscard]] const std::vector<Warning>& warnings() const { return m_warnings; }

private:
    [[nodiscard]] std::string namesFilter(const std::string& idField,
                                          const std::string& nameField) const;

    bool m_withOrdinary;
    std::set<std::string, std::less<>> m_names;
    std::set<int> m_tids;
    std::vector<Named> m_named;
    std::vector<Warning> m_warnings;
};

} // namespace latlab::agent
