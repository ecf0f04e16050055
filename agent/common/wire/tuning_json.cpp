#include "agent/common/wire/tuning_json.h"

#include "agent/common/util/text.h"

namespace latlab {
namespace {

constexpr std::array changeKinds{"file",   "irq",       "schedule", "thread-cpus",
                                 "shield", "free-cpus", "network"};
constexpr std::array changeStates{"in-force", "pending",        "unmovable",   "refused",
                                  "undone",   "undone-pending", "undo-refused"};
constexpr std::array changeOwners{"kept", "trial", "other-trial"};
constexpr std::int64_t maxEvents = std::int64_t{1} << 56U;

template <typename Enum> Enum namedIn(const auto& names, const Json& json) {
    const auto value = enumNamed<Enum>(names, textFrom(json));
    if (!value) {
        throw std::invalid_argument("a change is of an unknown kind");
    }
    return *value;
}

std::optional<std::int64_t> countIfKnown(const Json& json) {
    return json.is_null() ? std::nullopt : std::optional(integerFrom(json, 0, maxEvents));
}

/// Like facts, but there are more, they are longer, and they keep their line breaks.
Facts filesFrom(const Json& json) {
    requireThat(json.is_object() && json.size() <= maxSurveyed,
                "the files are missing or too many");
    Facts files;
    for (const auto& [path, value] : json.get_ref<const Json::object_t&>()) {
        auto lines = split(value.get_ref<const std::string&>(), '\n');
        for (std::string& line : lines) {
            line = printable(line, maxMessageBytes);
        }
        files[printable(path, 300)] = join(lines, "\n");
    }
    return files;
}

ThreadActivity activityFrom(const Json& json) {
    return {smallFrom(json.at("tid"), 0), integerFrom(json.at("faults"), 0, maxEvents),
            countIfKnown(json.at("migrations")), countIfKnown(json.at("timer_slack_ns")),
            countIfKnown(json.value("cpu", Json()))};
}

LoopDevice loopDeviceFrom(const Json& json) {
    return {printable(textFrom(json.at("name")), 100),
            textFrom(json.at("reason")),
            json.at("present").get<bool>(),
            json.at("network").get<bool>(),
            json.at("carries_lab").get<bool>(),
            listFrom(json.at("parts"), textFrom),
            listFrom(json.at("irqs"), textFrom, maxSurveyed)};
}

Json loopDevicesJson(const std::vector<LoopDevice>& devices) {
    Json list = Json::array();
    for (const auto& [name, reason, isPresent, isNetwork, carriesLab, parts, irqs] : devices) {
        list.push_back({{"name", name},
                        {"reason", reason},
                        {"present", isPresent},
                        {"network", isNetwork},
                        {"carries_lab", carriesLab},
                        {"parts", parts},
                        {"irqs", irqs}});
    }
    return list;
}

} // namespace

Json toJson(const Change& change) {
    return {{"kind", nameIn(changeKinds, change.kind)},
            {"subject", change.subject},
            {"value", change.value},
            {"name", change.name},
            {"start_ticks", change.startTicks},
            {"check", change.check},
            {"needed", change.needed},
            {"for_cpus", change.forCpus}};
}

Change changeFrom(const Json& json) {
    return {namedIn<Change::Kind>(changeKinds, json.at("kind")),
            textFrom(json.at("subject")),
            textFrom(json.at("value")),
            textFrom(json.at("name")),
            integerFrom(json.at("start_ticks"), 0),
            textFrom(json.at("check")),
            json.at("needed").get<bool>(),
            textFrom(json.value("for_cpus", Json("")))};
}

Json toJson(const ChangeRecord& record) {
    Json json = toJson(record.change);
    json["before"] = record.before;
    json["state"] = nameIn(changeStates, record.state);
    json["owner"] = nameIn(changeOwners, record.owner);
    json["note"] = record.note;
    return json;
}

ChangeRecord recordFrom(const Json& json) {
    return {changeFrom(json), textFrom(json.at("before")),
            namedIn<ChangeRecord::State>(changeStates, json.at("state")),
            namedIn<ChangeRecord::Owner>(changeOwners, json.at("owner")),
            textFrom(json.at("note"))};
}

Json toJson(const ThreadFacts& thread) { // an array, since there may be tens of thousands
    return Json::array({thread.tid, thread.pid, thread.name, thread.kernel, thread.bound,
                        thread.policy, thread.priority, thread.cpus, thread.startTicks});
}

ThreadFacts threadFrom(const Json& json) {
    return {
        smallFrom(json.at(0), 0),     smallFrom(json.at(1), 0), printable(textFrom(json.at(2)), 64),
        json.at(3).get<bool>(),       json.at(4).get<bool>(),   printable(textFrom(json.at(5)), 16),
        smallFrom(json.at(6), 0, 99), textFrom(json.at(7)),     integerFrom(json.at(8), 0)};
}

Json toJson(const ThreadActivity& activity) {
    return {{"tid", activity.tid},
            {"faults", activity.faults},
            {"migrations", orNull(activity.migrations)},
            {"timer_slack_ns", orNull(activity.timerSlackNs)},
            {"cpu", orNull(activity.cpu)}};
}

Json toJson(const Snapshot& snapshot) {
    return {{"facts", snapshot.facts},
            {"files", snapshot.files},
            {"unreadable", snapshot.unreadable},
            {"earlier", snapshot.earlier},
            {"window_ns", snapshot.windowNs},
            {"threads", toJson(snapshot.threads)},
            {"watched_pid", snapshot.watchedPid},
            {"watched", toJson(snapshot.watched)},
            {"journal", toJson(snapshot.journal)},
            {"devices", loopDevicesJson(snapshot.devices)}};
}

Snapshot snapshotFrom(const Json& json) {
    return {factsFrom(json.at("facts")),
            filesFrom(json.at("files")),
            filesFrom(json.at("unreadable")),
            filesFrom(json.at("earlier")),
            integerFrom(json.at("window_ns"), 0),
            listFrom(json.at("threads"), threadFrom, maxSurveyed),
            smallFrom(json.at("watched_pid"), 0),
            listFrom(json.at("watched"), activityFrom, maxSurveyed),
            listFrom(json.at("journal"), recordFrom, maxSurveyed),
            listFrom(json.value("devices", Json::array()), loopDeviceFrom, maxSurveyed)};
}

} // namespace latlab
