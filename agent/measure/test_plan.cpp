#include "agent/measure/test_plan.h"

#include "agent/system/cpus.h"

namespace latlab::agent {

void TestPlan::addMeasuring(const char* name, const ThreadPlan& thread, const std::string& quantity,
                            std::function<Loop()> prepare) {
    series.push_back({{{}, {}, quantity, std::nullopt, {}}, tasks.size(), thread.intervalNs});
    tasks.push_back({name, thread, std::move(prepare)});
}

TestPlan planTest(const std::string& test, const Settings& settings) {
    const CpuList cpus = chosenCpus(settings.text("cpus"));
    if (test.ends_with("-switch")) {
        return planSwitch(settings, cpus, test == "process-switch");
    }
    const std::map<std::string, TestPlan (*)(const Settings&, const CpuList&)> planners{
        {"timer", planTimer},          {"jitter", planJitter},     {"irq", planIrq},
        {"hardware", planHardware},    {"noise", planNoise},       {"inversion", planInversion},
        {"page-fault", planPageFault}, {"pendulum", planPendulum}, {"wakeup", planWakeup}};
    return planners.at(test)(settings, cpus);
}

} // namespace latlab::agent
