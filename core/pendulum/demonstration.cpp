#include "core/pendulum/demonstration.h"

#include "agent/common/catalog/catalog.h"
#include "agent/common/util/kernel_text.h"
#include "core/analysis/comparison.h"
#include "core/model/target_facts.h"
#include "core/util/lists.h"
#include "core/util/wording.h"

namespace latlab {
namespace {

/// On this computer the window is a normal (non-real-time) thread too, so one CPU is left for it if
/// there are enough. An empty list means all CPUs.
CpuList stageCpus(const Connection& connection) {
    const CpuList cpus = usableCpusOf(connection.facts());
    return connection.target().isLocal() && cpus.size() > 2 ? without(cpus, {cpus.front()})
                                                            : CpuList();
}

} // namespace

LoadPlan demonstrationLoad(const RunPlan& plan, const std::string& name) {
    return {name, parseSettings(findLoad(name), {{"cpus", plan.settings.get(key::cpus)}})};
}

RunRequest demonstrationRequest(const Connection& connection, TypedSettings typed,
                                const std::vector<std::string>& loads) {
    typed["twin"] = "on";
    typed["cpus"] = formatCpuList(stageCpus(connection));
    const RunPlan bare = makeRunRequest("pendulum", typed, {}, "", "").plan;
    const auto plans =
        transformed(loads, [&](const auto& name) { return demonstrationLoad(bare, name); });
    RunRequest request = makeRunRequest("pendulum", typed, plans, "", "");
    request.deadline = Nanoseconds(stallLimitOf(request.plan.settings));
    return request;
}

std::string cureSentence(const PendulumPlayback& playback) {
    for (std::size_t series = playback.sequence().pendulums(); series-- > 0;) {
        const auto change = playback.priorityChange(series);
        if (change && change->fallsBefore > 0 && playback.switches(series).priority &&
            playback.fallsBy(series, playback.knownNs()) <= change->fallsBefore) {
            const std::int64_t seconds =
                std::max<std::int64_t>(playback.knownNs() - change->atNs, 0) / 1'000'000'000;
            return letterOf(series) + " had " + counted(change->fallsBefore, "fall") +
                   ", and none in " + std::to_string(seconds) + " s with real-time priority.";
        }
    }
    return {};
}

std::string demonstrationHint(const PendulumPlayback& playback, bool loaded) {
    const auto& falls = playback.falls();
    const auto isRecent = [&](const Fall& fall) {
        return playback.knownNs() - fall.atNs < 6'000'000'000;
    };
    if (std::ranges::any_of(playback.run().events, [&](const Event& event) {
            return event.kind == Event::Kind::LoadOn &&
                   traitsOfLoad(event.subject).holdsMeasuredCpus &&
                   playback.knownNs() - event.atNs < 7'000'000'000;
        })) {
        return "You blocked the CPUs at the highest priority. No tuning helps against that.";
    }
    if (std::ranges::any_of(falls, [&](const Fall& fall) {
            return isRecent(fall) && fall.switches.at(fall.series).priority &&
                   fall.stallNs > playback.limitNs();
        })) {
        return "A pole fell despite its priority: a higher-priority task, an interrupt or the "
               "hypervisor took its CPU.";
    }
    if (!falls.empty() && isRecent(falls.back()) && !falls.back().nudged &&
        !playback.switches(falls.back().series).priority) {
        const std::size_t fallen = falls.back().series;
        return playback.switches(playback.sequence().pendulums() - 1 - fallen).priority
                   ? "Both run the same code. Give " + letterOf(fallen) +
                         " its priority, and see whether it stays up."
                   : "Neither has a real-time priority, so either may fall.";
    }
    if (std::string cure = cureSentence(playback); loaded && !cure.empty()) {
        return cure;
    }
    return loaded ? "Both pendulums are under the same load."
                  : "There is no load. Switch the scheduler load on, and see which one falls.";
}

LoadPlan topplingStall(std::int64_t limitNs) {
    const Nanoseconds length(std::min(3 * limitNs, maxBurstNs));
    return {"stall",
            parseSettings(findLoad("stall"),
                          {{"length", exactTime(length)}, {"count", "1"}, {"delay", "0"}})};
}

} // namespace latlab
