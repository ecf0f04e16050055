#include "core/learn/lesson.h"

#include "agent/protocol/catalog.h"
#include "agent/protocol/kernel_text.h"
#include "agent/protocol/text.h"
#include "core/pendulum/show.h"

namespace latlab {

RunRequest LessonRun::request(const CpuList& cpus, const TypedSettings& chosen, double stretch,
                              const std::string& runName) const {
    TypedSettings typed = settings;
    for (const std::string& setting : choose) {
        if (chosen.contains(setting)) {
            typed[setting] = chosen.at(setting);
        }
    }
    const Nanoseconds duration = parseLength(typed.at("duration"));
    typed["duration"] = exactTime(std::chrono::ceil<std::chrono::milliseconds>(duration * stretch));
    std::vector<LoadPlan> placed = loads;
    if (place != Place::Anywhere) {
        if (cpus.size() < (place == Place::Apart ? 2U : 1U)) {
            throw usageFailure("no-such-cpu", "This experiment needs a target with two CPUs.", "");
        }
        typed["cpus"] = std::to_string(cpus.back());
        for (LoadPlan& load : placed) {
            load.settings.values["cpus"] = place == Place::Apart
                                               ? formatCpuList(without(cpus, {cpus.back()}))
                                               : typed.at("cpus");
        }
    }
    RunRequest request = makeRunRequest(test, typed, placed, deadline, printable(runName, 150));
    if (test == "pendulum" && !request.deadline) {
        request.deadline = Nanoseconds(stallLimitOf(request.plan.settings));
    }
    return request;
}

} // namespace latlab
