#include "core/export/plan_yaml.h"

#include "agent/common/util/text.h"
#include "core/analysis/verdict.h"
#include "core/model/run_request.h"
#include "core/util/lists.h"

#include <QRegularExpression>
#include <set>
#include <yaml-cpp/yaml.h>

namespace latlab {
namespace {

void emitStep(YAML::Emitter& out, const Run& run, const std::string& name) {
    const RunRequest request = repeatOf(run);
    TypedSettings settings = typedFor(request.plan);
    for (const char* key :
         {key::interval.name, key::priority.name}) { // or a requirement would set them
        if (request.plan.settings.has(key)) {
            settings[key] = valueText(request.plan.settings.values.at(key));
        }
    }
    if (request.plan.settings.valueOr(key::policy, std::string()) == "fifo") {
        settings["policy"] = "fifo"; // which also refuses a target that denies it
        settings.erase("fallback");
    }
    if (!hasEnd(request.plan)) {
        settings["duration"] =
            exactTime(std::chrono::ceil<std::chrono::seconds>(Nanoseconds(run.elapsedNs)));
    }
    out << YAML::BeginMap << "name" << name << "test" << run.plan.test;
    for (const char* key : {"duration", "loops"}) {
        if (const auto length = settings.extract(key)) {
            out << key << compactTime(length.mapped());
        }
    }
    if (const auto allowed = settings.extract(key::allowMisses.name)) {
        out << allowed.key() << allowed.mapped();
    }
    if (!settings.empty()) {
        out << "set" << settings;
    }
    if (!request.plan.loads.empty()) {
        out << "loads" << transformed(request.plan.loads, loadText);
    }
    if (run.deadline) {
        out << "deadline" << compactTime(exactTime(*run.deadline));
    } else if (const auto maxNs = judgementOf(run).maxNs; maxNs && !run.followsProgram()) {
        const auto limit = std::chrono::ceil<std::chrono::microseconds>(
            Nanoseconds(std::max<std::int64_t>(*maxNs + *maxNs / 2, 1)));
        out << "deadline" << compactTime(exactTime(limit))
            << YAML::Comment("1.5 times the maximum of this run: put your own here");
    }
    out << YAML::EndMap;
}

} // namespace

std::string namedPlanOf(const std::string& name, std::span<const Run> runs,
                        const std::vector<std::string>& checks) {
    if (runs.empty() || runs.size() > maxPlanSteps) {
        throw usageFailure("usage", "A plan has from 1 to 50 steps.", "Choose that many runs.");
    }
    YAML::Emitter out;
    out << YAML::BeginMap << "format" << planFormat << "name" << printable(name, 70);
    if (!checks.empty()) {
        out << "checks" << YAML::Flow << checks;
    }
    out << "gate" << false
        << YAML::Comment("yes also compares each step with the last accepted result");
    out << "steps" << YAML::BeginSeq;
    std::set<std::string> names;
    for (const Run& run : runs) {
        const std::string own =
            printable(QString::fromStdString(run.name)
                          .remove(QRegularExpression(R"( \((guide|plan|experiment) \d[^)]*\)$)"))
                          .toStdString(),
                      64);
        emitStep(out, run,
                 names.insert(own).second ? own
                                          : own + ' ' + std::to_string(&run - runs.data() + 1));
    }
    out << YAML::EndSeq << YAML::EndMap;
    return std::string(out.c_str()) + '\n';
}

std::string planOfRuns(std::span<const Run> runs) {
    return namedPlanOf("Sign-off like run " + std::to_string(runs.empty() ? 0 : runs.front().id),
                       runs, {});
}

} // namespace latlab
