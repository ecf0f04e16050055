// Settings of a network card, with subjects such as "net:eth0/rx-usecs".
#include "agent/common/catalog/known_causes.h"
#include "agent/common/util/text.h"
#include "agent/system/network_settings.h"
#include "agent/tune/knobs.h"

#include <cerrno>

namespace latlab::agent {
namespace {

std::pair<std::string, std::string> cardAndSetting(const JournalEntry& entry) {
    const std::string& subject = entry.change.subject;
    if (!subject.starts_with(networkPrefix) || !isFixOfKnownCause(subject)) {
        throw refusal("The agent does not change this setting");
    }
    requireRealSystem();
    return {deviceOfFolder(subject), split(subject, '/').back()};
}

std::string cardValue(const JournalEntry& entry) {
    const auto [card, setting] = cardAndSetting(entry);
    const auto value = readNetworkSetting(card, setting);
    demand(value ? 0 : errno);
    return value.value_or("");
}

void setCard(const JournalEntry& entry, const std::string& value) {
    if (cardValue(entry) == value) { // writing it again could reset the link
        return;
    }
    const auto [card, setting] = cardAndSetting(entry);
    demand(writeNetworkSetting(card, setting, value));
    if (const std::string now = cardValue(entry); now != value) {
        throw refusal("The driver accepted the value, but reports " + inQuotes(now));
    }
}

} // namespace

const Knob networkKnob{
    [](JournalEntry& entry) { return (entry.before = cardValue(entry)) != entry.change.value; },
    [](JournalEntry& entry) { setCard(entry, entry.change.value); },
    [](JournalEntry& entry) { setCard(entry, entry.before); }};

} // namespace latlab::agent
