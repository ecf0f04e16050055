// Which deadline each of a program's threads has.
#pragma once

#include "agent/common/catalog/parameters.h"
#include "agent/common/wire/program.h"
#include <optional>

namespace latlab::key {
inline constexpr Key<std::string> deadlines{"deadlines"};

} // namespace latlab::key

namespace latlab::agent {

class Deadlines {
public:
    /// Throws if the setting "deadlines" cannot be read.
    explicit Deadlines(const Settings& settings, std::optional<Nanoseconds> forAll = {});

    /// Zero if it has none.
    std::int64_t assign(const ThreadProfile& thread);
    /// What the user gave a deadline for, and no thread has matched.
    [[nodiscard]] std::vector<std::string> unmatched() const;

private:
    struct Named {
        std::string word;
        Nanoseconds deadline;
        bool isMatched = false;
    };

    std::vector<Named> m_named;
    std::optional<Nanoseconds> m_forAll;
    std::int64_t m_periodNs; ///< If it is set, the deadline for all is only for this period.
    bool m_isPeriodMatched = false;
};

} // namespace latlab::agent
