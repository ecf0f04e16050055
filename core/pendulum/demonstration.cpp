#include "core/pendulum/demonstration.h"

#include "agent/protocol/catalog.h"
#include "agent/protocol/kernel_text.h"
#include "core/checks/target_facts.h"

#include <algorithm>

namespace latlab {
namespace {

/// On this computer the window is an ordinary thread too, so it gets a CPU if there are enough.
/// Empty for all.
CpuList stageCpus(const Connection& connection) {
    const CpuList cpus = usableCpusOf(connection.facts());
    return connection.target().isLocal() && cpus.size() > 2 ? without(cpus, {cpus.front()})
                                                            : CpuList();
}

} // namespace

LoadPlan demonstrationLoad(const RunPlan& plan, const std::string& name) {
    return {name, parseSettings(findLoad(name), {{"cpus", plan.settings.text("cpus")}})};
}

RunRequest demonstrationRequest(const Connection& connection, TypedSettings typed,
                                const std::vector<std::string>& loads) {
    typed["twin"] = "on";
    typed["cpus"] = formatCpuList(stageCpus(connection));
    const RunPlan bare = makeRunRequest("pendulum", typed, {}, "", "").plan;
    std::vector<LoadPlan> plans;
    plans.reserve(loads.size());
    for (const std::string& name : loads) {
        plans.push_back(demonstrationLoad(bare, name));
    }
    RunRequest request = makeRunRequest("pendulum", typed, plans, "", "");
    request.deadline = Nanoseconds(stallLimitOf(request.plan.settings));
    return request;
}

std::string demonstrationHint(const PendulumShow& show, bool loaded) {
    const auto& falls = show.falls();
    const auto isRecent = [&](const Fall& fall) {
        return show.knownNs() - fall.atNs < 6'000'000'000;
    };
    if (std::ranges::any_of(falls, [&](const Fall& fall) {
            return isRecent(fall) && fall.switches.at(fall.series).priority &&
                   fall.stallNs > show.limitNs();
        })) {
        return "A real-time thread fell: something above its priority, or below the scheduler, "
               "held its CPU.";
    }
    if (!falls.empty() && isRecent(falls.back()) && !falls.back().nudged &&
        !show.switches(falls.back().series).priority) {
        return std::string("Both run the same code. Give ") +
               (falls.back().series == 0 ? 'A' : 'B') +
               " its priority, and see whether it stays up.";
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
