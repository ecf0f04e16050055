#include "agent/jobs/deadlines.h"

#include "agent/common/catalog/run_plan.h"
#include "agent/common/util/text.h"

namespace latlab::agent {

Deadlines::Deadlines(const Settings& settings, std::optional<Nanoseconds> forAll)
    : m_forAll(forAll), m_periodNs(settings.nsOf(key::onlyPeriod)) {
    for (const std::string& item : itemsOf(settings.get(key::deadlines))) {
        const std::size_t sign = item.find_last_of("=:");
        const std::string word(trimmed(item.substr(0, sign)));
        const auto deadline =
            sign == std::string::npos ? std::nullopt : parseDeadline(item.substr(sign + 1));
        if (!deadline || word.empty()) {
            throw settingFailure(inQuotes(item) + " is not a thread with its deadline.",
                                 "Write the deadlines like this: control=500us,sensor=2ms");
        }
        m_named.push_back({word, *deadline});
    }
}

std::int64_t Deadlines::assign(const ThreadProfile& thread) {
    const bool hasThePeriod = std::abs(thread.periodNs - m_periodNs) <= m_periodNs / 10 ||
                              std::abs(thread.sleepNs - m_periodNs) <= m_periodNs / 10;
    m_isPeriodMatched = m_isPeriodMatched || hasThePeriod;
    for (Named& named : m_named) {
        // The kernel keeps only the start of a name.
        if (named.word.substr(0, 15) == thread.name || parseInteger(named.word) == thread.tid) {
            named.isMatched = true;
            return named.deadline.count();
        }
    }
    if (m_forAll && (m_periodNs == 0 || hasThePeriod)) {
        return m_forAll->count();
    }
    return thread.declaredDeadlineNs > 0 ? thread.declaredDeadlineNs
           : thread.isBackground         ? 0
                                         : thread.periodNs;
}

std::vector<std::string> Deadlines::unmatched() const {
    std::vector<std::string> words;
    for (const Named& named : m_named) {
        if (!named.isMatched) {
            words.push_back("the name " + inQuotes(named.word));
        }
    }
    if (m_periodNs > 0 && !m_isPeriodMatched) {
        words.push_back("the period " + exactTime(Nanoseconds(m_periodNs)));
    }
    return words;
}

} // namespace latlab::agent
