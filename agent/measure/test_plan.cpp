#include "agent/measure/test_plan.h"

#include "agent/system/cpus.h"

#include <algorithm>

namespace latlab::agent {
namespace {

using Planner = std::function<TestPlan(const Settings&, const CpuList&, const Pairing&)>;

std::map<std::string, Planner>& planners() {
    static std::map<std::string, Planner> byName;
    return byName;
}

} // namespace

void FirstWarnings::add(Update& update, const std::string& id, const std::string& message) {
    if (std::ranges::count(m_ids, id) == 0) {
        m_ids.push_back(id);
        update.warn(id, message);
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

RegisteredTest::RegisteredTest(int position, TestDescription test,
                               TestPlan (*plan)(const Settings&, const CpuList&)) {
    planners()[test.name] = [plan](const Settings& settings, const CpuList& cpus,
                                   const Pairing& /*none*/) { return plan(settings, cpus); };
    addToCatalog(position, std::move(test));
}

RegisteredTest::RegisteredTest(int position, TestDescription test,
                               TestPlan (*plan)(const Settings&, const CpuList&, const Pairing&)) {
    planners()[test.name] = plan;
    addToCatalog(position, std::move(test));
}

TestPlan planTest(const std::string& test, const Settings& settings,
                  const std::optional<Pairing>& pairing) {
    const CpuList cpus = chosenCpus(settings.get(key::cpus));
    if (traitsOfTest(test).needsPeer && !pairing) {
        throw usageFailure(
            "needs-peer", "The " + test + " test needs two agents, and the lab to coordinate them.",
            "Run it with \"latlab run\".");
    }
    return planners().at(test)(settings, cpus, pairing.value_or(Pairing()));
}

} // namespace latlab::agent
