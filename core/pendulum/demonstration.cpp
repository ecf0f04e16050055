#include "core/pendulum/demonstration.h"

#include "agent/protocol/catalog.h"
#include "agent/protocol/kernel_text.h"
#include "core/checks/target_facts.h"
#include "core/pendulum/show.h"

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

LoadPlan topplingStall(std::int64_t limitNs) {
    const Nanoseconds length(std::min(3 * limitNs, maxBurstNs));
    return {"stall",
            parseSettings(findLoad("stall"),
                          {{"length", exactTime(length)}, {"count", "1"}, {"delay", "0"}})};
}

} // namespace latlab
