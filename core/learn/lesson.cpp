#include "core/learn/lesson.h"

#include "agent/common/util/kernel_text.h"
#include "agent/common/util/text.h"
#include "core/model/target_facts.h"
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
    if (cpus.size() < (needsTwoCpus ? 2U : place == Place::Anywhere ? 0U : 1U)) {
        throw usageFailure("no-such-cpu", "This step needs a target with two CPUs.", "");
    }
    if (place != Place::Anywhere) {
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

std::vector<std::string> LessonStep::expectedChoices() const {
    if (kind == Kind::Question) {
        return {choices.at(answer)};
    }
    std::vector<std::string> expected;
    for (const LessonOutcome& outcome : outcomes) {
        if (outcome.isExpected && outcome.answer) {
            expected.push_back(choices.at(*outcome.answer));
        }
    }
    return expected;
}

Nanoseconds LessonStep::measuringTime() const {
    Nanoseconds sum{};
    for (const LessonRun& run : runs) {
        sum += parseLength(run.settings.at("duration"));
    }
    return sum;
}

std::optional<PracticeSpec> LessonStep::boardInPlaceOf(const Target& target,
                                                       const Facts& facts) const {
    const auto own = knownPracticeAt(target.address);
    if (own && practice) {
        return own == practice ? std::nullopt : practice;
    }
    if (std::ranges::any_of(runs,
                            [](const LessonRun& run) { return run.needsTwoCpus && !run.board; }) &&
        (own ? own->counted : usableCpusOf(facts).size() == 1)) {
        return PracticeSpec{own.value_or(PracticeSpec()).kernel, false};
    }
    return std::nullopt;
}

} // namespace latlab
