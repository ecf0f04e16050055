#include "agent/measure/test_plan.h"

#include "agent/protocol/catalog_outside.h"
#include "agent/system/cpus.h"

#include <algorithm>

namespace latlab::agent {

void FirstWarnings::add(Update& update, const std::string& id, const std::string& message) {
    if (std::ranges::count(m_ids, id) == 0) {
        m_ids.push_back(id);
        update.warnings.push_back({id, message});
    }
}

void TestPlan::addMeasuring(const char* name, const ThreadPlan& thread, const std::string& quantity,
                            std::function<Loop()> prepare) {
    series.push_back({{{}, {}, quantity, std::nullopt, {}}, tasks.size(), thread.intervalNs});
    tasks.push_back({name, thread, std::move(prepare)});
}

void TestPlan::addCompanions(const std::string& quantity, const std::string& suffix) {
    for (std::size_t i = 0, count = series.size(); i < count; ++i) {
        series.push_back(
            {.info = {quantity + std::to_string(i), suffix, quantity, std::nullopt, {}},
             .intervalNs = series[i].intervalNs,
             .companionOf = i});
    }
}

void TestPlan::addHoldUps() {
    for (PlannedSeries& primary : series) {
        primary.timesWaking = false;
    }
    addCompanions(holdUpQuantity, " hold-up");
}

TestPlan planTest(const std::string& test, const Settings& settings,
                  const std::optional<Pairing>& pairing) {
    const CpuList cpus = chosenCpus(settings.text("cpus"));
    if (isPaired(settings)) {
        if (!pairing) {
            throw usageFailure("needs-peer",
                               "The " + test +
                                   " test takes two agents, and the lab to bring them together.",
                               "Run it with \"latlab run\".");
        }
        return (test == "stream" ? planStream : planExternal)(settings, cpus, *pairing);
    }
    if (test.ends_with("-switch")) {
        return planSwitch(settings, cpus, test == "process-switch");
    }
    const std::map<std::string, TestPlan (*)(const Settings&, const CpuList&)> planners{
        {"timer", planTimer},          {"jitter", planJitter},     {"irq", planIrq},
        {"hardware", planHardware},    {"noise", planNoise},       {"inversion", planInversion},
        {"page-fault", planPageFault}, {"pendulum", planPendulum}, {"wakeup", planWakeup},
        {"probe", planProbe}};
    return planners.at(test)(settings, cpus);
}

} // namespace latlab::agent
