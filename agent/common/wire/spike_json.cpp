#include "agent/common/wire/spike_json.h"

#include "agent/common/util/text.h"
#include "agent/common/wire/program_json.h"

#include <algorithm>

namespace latlab {
namespace {

constexpr std::int64_t farthestNs = std::int64_t{1} << 55U;

std::string nameFrom(const Json& json) {
    return printable(json.get_ref<const std::string&>(), 128);
}

Hint hintFrom(const Json& json) {
    return {nameFrom(json.at(0)), integerFrom(json.at(1), 0, farthestNs),
            json.at(2).is_null() ? std::nullopt
                                 : std::optional(integerFrom(json.at(2), 0, farthestNs))};
}

} // namespace

Json toJson(const Spike& spike) {
    Json events = Json::array();
    std::int64_t lastNs = spike.atNs;
    for (const auto& [atNs, kind, flags, task, id, value, name] : spike.events) {
        events.push_back({atNs - std::exchange(lastNs, atNs), static_cast<int>(kind), flags, task,
                          id, value, name});
    }
    Json hints = Json::array();
    for (const auto& [name, count, usual] : spike.hints) {
        hints.push_back({name, count, orNull(usual)});
    }
    Json json = {{"series", spike.series},
                 {"cpu", spike.cpu},
                 {"at_ns", spike.atNs},
                 {"latency_ns", spike.latencyNs},
                 {"below_threshold", spike.belowThreshold},
                 {"task", spike.task},
                 {"pinned", spike.pinned},
                 {"awaits_answer", spike.awaitsAnswer},
                 {"events", std::move(events)},
                 {"stack", spike.stack},
                 {"hints", std::move(hints)},
                 {"hint_span_ns", spike.hintSpanNs}};
    if (spike.lateStack) {
        json["late_stack"] = {spike.lateStack->atNs, spike.lateStack->task};
    }
    if (spike.job) {
        json["job"] = toJson(*spike.job);
    }
    return json;
}

Spike spikeFrom(const Json& json) {
    Spike spike{static_cast<std::size_t>(smallFrom(json.at("series"), 0)),
                smallFrom(json.at("cpu"), -1, maxCpus - 1),
                integerFrom(json.at("at_ns"), -farthestNs, farthestNs),
                integerFrom(json.at("latency_ns"), 1, farthestNs),
                json.at("below_threshold").get<bool>(),
                smallFrom(json.at("task"), 0),
                json.at("pinned").get<bool>(),
                json.value("awaits_answer", false)};
    std::int64_t lastNs = spike.atNs;
    std::int64_t leastStepNs = -farthestNs; // only the first step may be negative
    const auto eventOf = [&](const Json& row) {
        lastNs += integerFrom(row.at(0), std::exchange(leastStepNs, 0), farthestNs - lastNs);
        return TraceEvent{lastNs,
                          static_cast<TraceEvent::Kind>(
                              smallFrom(row.at(1), 0, static_cast<int>(TraceEvent::Kind::Lost))),
                          static_cast<std::uint16_t>(smallFrom(row.at(2), 0, UINT16_MAX)),
                          smallFrom(row.at(3)),
                          smallFrom(row.at(4)),
                          smallFrom(row.at(5)),
                          nameFrom(row.at(6))};
    };
    spike.events = listFrom(json.at("events"), eventOf, maxSpikeEvents + maxSpikeCalls);
    const auto calls = std::ranges::count(spike.events, TraceEvent::Kind::Call, &TraceEvent::kind);
    requireThat(spike.events.size() - calls <= maxSpikeEvents, "a spike has too many events");
    spike.stack = listFrom(json.at("stack"), nameFrom, 128);
    spike.hints = listFrom(json.at("hints"), hintFrom, 32);
    spike.hintSpanNs = integerFrom(json.at("hint_span_ns"), 0, farthestNs);
    if (const auto late = json.find("late_stack"); late != json.end()) {
        spike.lateStack = {integerFrom(late->at(0), -farthestNs, farthestNs),
                           smallFrom(late->at(1))};
    }
    if (json.contains("job")) {
        spike.job = jobTraceFrom(json.at("job"));
    }
    return spike;
}

} // namespace latlab
