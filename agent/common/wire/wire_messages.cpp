// The JSON form of the messages that the agent sends.
#include "agent/common/stats/buckets.h"
#include "agent/common/util/base64.h"
#include "agent/common/util/text.h"
#include "agent/common/wire/program_json.h"
#include "agent/common/wire/spike_json.h"
#include "agent/common/wire/tuning_json.h"
#include "agent/common/wire/wire.h"

#include <cmath>

namespace latlab {
namespace {

// Far beyond any real run, and small enough that sums of them cannot overflow.
constexpr std::int64_t maxCount = std::int64_t{1} << 48U;
constexpr std::int64_t maxTimeNs = std::int64_t{1} << 61U;

std::uint64_t countFrom(const Json& json, std::int64_t min = 0) {
    return static_cast<std::uint64_t>(integerFrom(json, min, maxCount));
}

Wide wideFrom(const Json& json) {
    requireThat(json.at(0).is_number_unsigned() && json.at(1).is_number_unsigned(),
                "a sum is wrong");
    return {json.at(0).get<std::uint64_t>(), json.at(1).get<std::uint64_t>()};
}

Json sliceJson(const Tally& slice) {
    const Moments& moments = slice.moments;
    Json json = {{"missed", moments.missedPeriods}};
    if (moments.samples == 0) {
        return json;
    }
    Json bins = Json::array();
    int previous = 0;
    for (const Bin& bin : slice.histogram.bins) {
        const int index = buckets::indexOf(bin.lowerNs);
        bins.push_back(index - previous);
        bins.push_back(bin.count);
        previous = index;
    }
    json["bins"] = std::move(bins);
    json["under"] = slice.histogram.underflow;
    json["over"] = slice.histogram.overflow;
    json["min"] = moments.minNs;
    json["max"] = moments.maxNs;
    json["max_at"] = moments.maxAtNs;
    json["sum"] = {moments.sum.high, moments.sum.low};
    json["squares"] = {moments.sumOfSquares.high, moments.sumOfSquares.low};
    return json;
}

Tally sliceFrom(const Json& json) {
    Tally slice;
    Moments& moments = slice.moments;
    moments.missedPeriods = countFrom(json.at("missed"));
    if (!json.contains("bins")) {
        return slice;
    }
    const Json& bins = json.at("bins");
    std::int64_t index = 0;
    for (std::size_t i = 0; i < bins.size(); i += 2) {
        index += integerFrom(bins.at(i), i == 0 ? -buckets::count : 1, maxCount);
        requireThat(index < buckets::count, "a bucket is out of range");
        slice.histogram.bins.push_back(
            standardBin(static_cast<int>(index), countFrom(bins.at(i + 1), 1)));
    }
    slice.histogram.underflow = countFrom(json.at("under"));
    slice.histogram.overflow = countFrom(json.at("over"));
    moments.samples = slice.histogram.count();
    requireThat(moments.samples > 0, "a histogram is empty");
    moments.minNs = integerFrom(json.at("min"), -maxTimeNs, maxTimeNs);
    moments.maxNs = integerFrom(json.at("max"), moments.minNs, maxTimeNs);
    moments.maxAtNs = integerFrom(json.at("max_at"), 0, maxTimeNs);
    moments.sum = wideFrom(json.at("sum"));
    moments.sumOfSquares = wideFrom(json.at("squares"));
    return slice;
}

Json seriesJson(const SeriesInfo& series) {
    return {{"key", series.key},
            {"name", series.name},
            {"quantity", series.quantity},
            {"cpu", orNull(series.cpu)},
            {"in_force", toJson(series.effective)}};
}

Json setupJson(const RunSetup& setup) {
    Json list = Json::array();
    std::ranges::transform(setup.series, std::back_inserter(list), seriesJson);
    return {{"series", list},
            {"in_force", toJson(setup.effective)},
            {"warnings", toJson(setup.warnings)}};
}

SeriesInfo seriesFrom(const Json& json) {
    SeriesInfo series{textFrom(json.at("key")), printable(textFrom(json.at("name")), 40),
                      textFrom(json.at("quantity")), std::nullopt,
                      settingsFrom(json.at("in_force"))};
    if (!json.at("cpu").is_null()) {
        series.cpu = smallFrom(json.at("cpu"), 0, maxCpus - 1);
    }
    return series;
}

/// A pole's state is sent in millionths, which is short and still finer than a pixel.
Json frameJson(const PoleFrame& frame) {
    Json json = {frame.series, frame.atNs, frame.lateNs, frame.follows ? 1 : 0};
    const auto& [position, speed, angle, turning, command] = frame.state;
    for (const double value : {position, speed, angle, turning, command}) {
        json.push_back(static_cast<std::int64_t>(value * 1e6 + std::copysign(0.9, value)));
    }
    return json;
}

PoleFrame frameFrom(const Json& json) {
    const auto value = [&](std::size_t position) {
        return static_cast<double>(integerFrom(json.at(position), -100'000'000, 100'000'000)) / 1e6;
    };
    return {static_cast<std::size_t>(integerFrom(json.at(0), 0, maxCpus)),
            integerFrom(json.at(1), 0, maxTimeNs),
            integerFrom(json.at(2), 0, maxTimeNs),
            integerFrom(json.at(3), 0, 1) == 1,
            {value(4), value(5), value(6), value(7), value(8)}};
}

std::optional<Failure> errorIn(const Json& json) {
    return json.contains("error") ? std::optional(failureFrom(json.at("error"))) : std::nullopt;
}

auto listIfPresent(const Json& json, const char* key, auto read, std::size_t limit) {
    return json.contains(key) ? listFrom(json.at(key), read, limit)
                              : std::vector<decltype(read(json))>();
}

Update updateFrom(const Json& json) {
    Update update;
    update.from = integerFrom(json.at("from"), 0, maxCount);
    update.to = integerFrom(json.at("to"), update.from + 1, maxCount);
    update.startNs = integerFrom(json.at("start_ns"), 0, maxTimeNs);
    update.endNs = integerFrom(json.at("end_ns"), update.startNs, maxTimeNs);
    update.slices = listFrom(json.at("slices"), sliceFrom);
    update.events = listFrom(json.at("events"), eventFrom, maxNotes);
    update.readings = listIfPresent(json, "readings", readingFrom, maxNotes);
    update.frames = listIfPresent(json, "frames", frameFrom, maxFrames);
    update.spikes = listIfPresent(json, "spikes", spikeFrom, maxSpikes);
    const auto peakFrom = [&](const Json& peak) {
        return update.peaks[integerFrom(peak.at(0), 0, update.endNs / peakWindowNs)] =
                   integerFrom(peak.at(1), -maxTimeNs, maxTimeNs);
    };
    listIfPresent(json, "peaks", peakFrom, maxPeaks);
    const auto changeFrom = [&](const Json& row) {
        const auto position = integerFrom(row.at(0), 0, std::ssize(update.slices) - 1);
        return update.series.emplace(position, seriesFrom(row.at(1))).second;
    };
    listIfPresent(json, "series", changeFrom, 2 * maxThreads + 2);
    if (json.contains("threads")) {
        update.threads = threadsFrom(json.at("threads"), update.slices.size());
    }
    if (json.contains("metrics")) {
        update.metrics = metricsFrom(json.at("metrics"));
    }
    listIfPresent(
        json, "samples",
        [&](const Json& row) {
            const auto position = integerFrom(row.at(0), 0, std::ssize(update.slices) - 1);
            return update.samples
                .emplace(position, unpackedSamples(bytesOfBase64(row.at(1).get<std::string>())))
                .second;
        },
        maxSeries);
    update.warnings = listFrom(json.at("warnings"), warningFrom);
    if (json.contains("ending")) {
        const Json& ending = json.at("ending");
        const auto state = stateNamed(textFrom(ending.at("state"))).value_or(RunState::Running);
        requireThat(state != RunState::Running, "an ending has no final state");
        update.ending = Ending{state, errorIn(ending)};
    }
    return update;
}

Reply replyFrom(const Json& json) {
    Reply reply{integerFrom(json.at("id"), 0), errorIn(json)};
    if (json.contains("facts")) {
        reply.facts = factsFrom(json.at("facts"));
    }
    if (json.contains("setup")) {
        const Json& setup = json.at("setup");
        requireThat(!setup.at("series").empty(), "a run has no series");
        reply.setup =
            RunSetup{listFrom(setup.at("series"), seriesFrom), settingsFrom(setup.at("in_force")),
                     listFrom(setup.at("warnings"), warningFrom)};
    }
    if (json.contains("snapshot")) {
        reply.snapshot = std::make_shared<Snapshot>(snapshotFrom(json.at("snapshot")));
    }
    if (json.contains("outcomes")) {
        reply.outcomes = listFrom(json.at("outcomes"), recordFrom, maxSurveyed);
    }
    if (json.contains("start")) {
        requireThat(reply.setup && reply.facts, "a run is not described");
        reply.start = startFrom(json.at("start"));
        reply.cursor = integerFrom(json.at("cursor"), 0, maxCount);
    }
    return reply;
}

struct MessageWriter {
    Json operator()(const Unknown& /*message*/) const { return {{"type", "unknown"}}; }
    Json operator()(const Heartbeat& /*message*/) const { return {{"type", "heartbeat"}}; }
    Json operator()(const RunLost& lost) const {
        return {{"type", "lost"},
                {"reason", lost.reason},
                {"uuid", lost.uuid},
                {"taken_over", lost.takenOver}};
    }

    Json operator()(const Reply& reply) const {
        Json json = {{"type", "reply"}, {"id", reply.id}};
        if (reply.failure) {
            json["error"] = toJson(*reply.failure);
        }
        if (reply.facts) {
            json["facts"] = *reply.facts;
        }
        if (reply.setup) {
            json["setup"] = setupJson(*reply.setup);
        }
        if (reply.snapshot) {
            json["snapshot"] = toJson(*reply.snapshot);
        }
        if (reply.outcomes) {
            json["outcomes"] = toJson(*reply.outcomes);
        }
        if (reply.start) {
            json["start"] = toJson(*reply.start);
            json["cursor"] = reply.cursor;
        }
        return json;
    }

    Json operator()(const Update& update) const {
        Json json = {{"type", "update"},
                     {"from", update.from},
                     {"to", update.to},
                     {"start_ns", update.startNs},
                     {"end_ns", update.endNs},
                     {"slices", Json::array()},
                     {"events", toJson(update.events)},
                     {"warnings", toJson(update.warnings)}};
        for (const Tally& slice : update.slices) {
            json["slices"].push_back(sliceJson(slice));
        }
        if (!update.readings.empty()) {
            json["readings"] = toJson(update.readings);
        }
        for (const auto& [window, maxNs] : update.peaks) {
            json["peaks"].push_back({window, maxNs});
        }
        for (const PoleFrame& frame : update.frames) {
            json["frames"].push_back(frameJson(frame));
        }
        for (const auto& [position, info] : update.series) {
            json["series"].push_back({position, seriesJson(info)});
        }
        for (const ThreadProfile& thread : update.threads) {
            json["threads"].push_back(toJson(thread));
        }
        for (const auto& [position, samples] : update.samples) {
            json["samples"].push_back(Json::array({position, base64Of(packedSamples(samples))}));
        }
        if (!update.spikes.empty()) {
            json["spikes"] = toJson(update.spikes);
        }
        if (!update.metrics.empty()) {
            json["metrics"] = update.metrics;
        }
        if (const auto& ending = update.ending) {
            json["ending"] = {{"state", stateName(ending->state)}};
            if (ending->failure) {
                json["ending"]["error"] = toJson(*ending->failure);
            }
        }
        return json;
    }
};

} // namespace

Json toJson(const Reading& reading) {
    Json json = {reading.name, reading.startNs, reading.endNs, reading.value};
    if (reading.range) {
        json.push_back(reading.lowest());
        json.push_back(reading.highest());
    }
    return json;
}

Reading readingFrom(const Json& json) {
    const auto value = [&](std::size_t position) {
        const auto number = json.at(position).get<double>();
        requireThat(std::abs(number) < 1e18, "a reading is out of range");
        return number;
    };
    const std::int64_t startNs = integerFrom(json.at(1), 0, maxTimeNs);
    return {printable(textFrom(json.at(0)), 64), startNs,
            integerFrom(json.at(2), startNs, maxTimeNs), value(3),
            json.size() > 5 ? std::optional(std::pair(value(4), value(5))) : std::nullopt};
}

std::string encodeMessage(const AgentMessage& message) {
    return dumped(std::visit(MessageWriter{}, message));
}

AgentMessage decodeMessage(std::string_view line) {
    try {
        const Json json = parseBounded(line);
        const std::string type = textFrom(json.at("type"));
        if (type == "update") {
            return updateFrom(json);
        }
        if (type == "reply") {
            return replyFrom(json);
        }
        if (type == "lost") {
            return RunLost{textFrom(json.at("reason")), printable(json.value("uuid", "")),
                           json.value("taken_over", false)};
        }
        return type == "heartbeat" ? AgentMessage(Heartbeat{}) : AgentMessage(Unknown{});
    } catch (const std::invalid_argument& error) {
        throw protocolError(std::string("The agent sent a message in which ") + error.what() + ".");
    } catch (const Json::exception&) {
        throw protocolError("The agent sent garbage: " + inQuotes(line) + ".");
    }
}

} // namespace latlab
