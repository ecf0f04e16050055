#include "core/learn/lesson.h"

#include "agent/common/util/kernel_text.h"
#include "agent/common/util/text.h"
#include "core/pendulum/playback.h"

namespace latlab {

RunRequest LessonRun::request(const CpuList& cpus, const TypedSettings& chosen,
                              double durationFactor, const std::string& runName) const {
    TypedSettings typed = settings;
    for (const std::string& setting : choose) {
        if (chosen.contains(setting)) {
            typed[setting] = chosen.at(setting);
        }
    }
    const Nanoseconds duration = parseLength(typed.at("duration"));
    typed["duration"] =
        exactTime(std::chrono::ceil<std::chrono::milliseconds>(duration * durationFactor));
    std::vector<LoadPlan> placed = loads;
    if (place != Place::Anywhere) {
        if (cpus.size() < (place == Place::Apart ? 2U : 1U)) {
            throw usageFailure("no-such-cpu", "This experiment needs a target with two CPUs.", "");
        }
        typed["cpus"] = std::to_string(cpus.back());
        for (LoadPlan& load : placed) {
            load.settings.set(key::cpus, place == Place::Apart
                                             ? formatCpuList(without(cpus, {cpus.back()}))
                                             : typed.at("cpus"));
        }
    }
    RunRequest request = makeRunRequest(test, typed, placed, deadline, printable(runName, 150));
    if (request.plan.traits().sendsFrames && !request.deadline) {
        request.deadline = Nanoseconds(stallLimitOf(request.plan.settings));
    }
    return request;
}

} // namespace latlab
