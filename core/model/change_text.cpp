#include "core/model/change_text.h"

#include "agent/common/catalog/known_causes.h"
#include "agent/common/util/kernel_text.h"
#include "agent/common/util/text.h"
#include "core/util/wording.h"

#include <array>

namespace latlab {
namespace {

constexpr std::array stateWords{
    "applied", "pending", "unmovable", "refused", "undone", "undone but pending", "not undone"};

std::string networkCommand(const Change& change) {
    const std::string card = shellWord(deviceOfFolder(change.subject));
    const std::string name = split(change.subject, '/').back();
    return (name == "power-save" ? "iw dev " + card + " set power_save"
                                 : (name == "eee"                    ? "ethtool --set-eee "
                                    : name == "gro" || name == "lro" ? "ethtool -K "
                                                                     : "ethtool -C ") +
                                       card + ' ' + shellWord(name)) +
           ' ' + shellWord(change.value);
}

} // namespace

std::string subjectText(const Change& change) {
    switch (change.kind) {
    case Change::Kind::Irq:
        return "IRQ " + change.subject + (change.name.empty() ? "" : " (" + change.name + ')');
    case Change::Kind::Schedule:
        return "Priority of " + change.name + " (" + change.subject + ')';
    case Change::Kind::ThreadCpus:
        return "CPUs of " + change.name + " (" + change.subject + ')';
    case Change::Kind::Shield:
        return "Shielded CPUs";
    case Change::Kind::FreeCpus:
        return "CPUs kept free of other tasks";
    case Change::Kind::Network:
        return split(change.subject, '/').back() + " of " + deviceOfFolder(change.subject);
    case Change::Kind::File:
        break;
    }
    return change.subject;
}

std::string valueText(const Change& change, const std::string& value) {
    const std::string& path = change.subject;
    const bool mask = path.ends_with("/cpumask") || path.ends_with("_smp_affinity") ||
                      path.ends_with("/rps_cpus");
    const bool list = path.ends_with("_cpumask") ||
                      (change.kind != Change::Kind::File && change.kind != Change::Kind::Schedule &&
                       change.kind != Change::Kind::Network);
    if (const auto cpus = mask ? cpusInMask(value) : cpusInList(value);
        (mask || list) && cpus && !cpus->empty()) {
        return cpusText(*cpus);
    }
    const bool unthrottled = (path.ends_with("_runtime_us") && value == "-1") ||
                             (path.ends_with("/runtime") && value == "0");
    return unthrottled ? value + " (a runaway real-time thread can lock its CPU)" : value;
}

std::pair<std::string, std::string> chrtArguments(const std::string& schedule) {
    return {shellWord('-' + schedule.substr(0, 1)), shellWord(split(schedule, ' ').back())};
}

std::string commandFor(const Change& change) {
    const std::string value = shellWord(change.value);
    const std::string subject = shellWord(change.subject);
    switch (change.kind) {
    case Change::Kind::Irq:
        return "echo " + value + " > /proc/irq/" + subject + "/smp_affinity_list";
    case Change::Kind::Schedule: {
        const auto [policy, priority] = chrtArguments(change.value);
        return "chrt " + policy + " -p " + priority + ' ' + subject;
    }
    case Change::Kind::ThreadCpus:
        return "taskset -p -c " + value + ' ' + subject;
    case Change::Kind::Network:
        return networkCommand(change);
    case Change::Kind::Shield:
    case Change::Kind::FreeCpus:
        return {};
    case Change::Kind::File:
        break;
    }
    return "echo " + value + " > " + subject;
}

std::string stateText(const ChangeRecord& record) {
    return stateWords.at(static_cast<std::size_t>(record.state)) +
           (record.note.empty() ? "" : ": " + record.note);
}

std::string ownerText(const ChangeRecord& record) {
    constexpr std::array owners{"kept", "temporary", "another connection's temporary change"};
    return record.holds() ? owners.at(static_cast<std::size_t>(record.owner)) : "";
}

std::string outcomeCounts(std::span<const ChangeRecord> records) {
    std::vector<std::string> parts;
    for (std::size_t state = 0; state < stateWords.size(); ++state) {
        const auto count = std::ranges::count(records, static_cast<ChangeRecord::State>(state),
                                              &ChangeRecord::state);
        if (count > 0) {
            parts.push_back(std::to_string(count) + ' ' + stateWords.at(state));
        }
    }
    return join(parts, ", ");
}

} // namespace latlab
