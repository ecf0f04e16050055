#include "core/model/presets.h"

#include "agent/common/util/text.h"
#include "agent/common/wire/json.h"
#include "core/util/lists.h"
#include "core/util/resources.h"

#include <QString>

namespace latlab {
namespace {

Preset presetFrom(const Json& json) {
    return {.name = textFrom(json.at("name")),
            .help = textFrom(json.at("help")),
            .test = textFrom(json.at("test")),
            .settings = factsFrom(json.at("settings")),
            .loads = listFrom(json.at("loads"), textFrom),
            .deadline = printable(json.value("deadline", "")),
            .title = printable(json.value("title", ""))};
}

const Preset* presetNamed(const std::vector<Preset>& presets, const std::string& name) {
    const auto found = std::ranges::find_if(presets, [&](const Preset& preset) {
        return QString::fromStdString(preset.name)
                   .compare(QString::fromStdString(name), Qt::CaseInsensitive) == 0;
    });
    return found == presets.end() ? nullptr : &*found;
}

} // namespace

TypedSettings Preset::settingsWith(const TypedSettings& overrides) const {
    TypedSettings own = settings;
    if (overrides.contains("duration") || overrides.contains("loops")) { // both set the length
        own.erase("duration");
        own.erase("loops");
    }
    TypedSettings typed = overrides;
    typed.merge(own);
    return typed;
}

RunRequest Preset::request(const TypedSettings& overrides, const std::string& runName) const {
    const auto plans = transformed(loads, parseLoad);
    return makeRunRequest(test, settingsWith(overrides), plans, deadline, runName);
}

const std::vector<Preset>& builtInPresets() {
    static const std::vector<Preset> presets = [] {
        auto list = listFrom(parseBounded(resourceText("presets.json")), presetFrom);
        for (Preset& preset : list) {
            preset.builtIn = true;
        }
        return list;
    }();
    return presets;
}

Preset presetOf(const std::string& name, const RunRequest& request) {
    const RunPlan& plan = request.plan;
    const TypedSettings typed = typedFor(plan);
    Preset preset{.name = printable(trimmed(name)),
                  .help = "Your own: " + makeRunRequest(plan.test, typed, plan.loads, "", "").name +
                          ".",
                  .test = plan.test,
                  .settings = typed,
                  .deadline = request.deadline ? exactTime(*request.deadline) : ""};
    if (preset.name.empty() || preset.name.size() > 60) {
        throw usageFailure("bad-name", "A preset needs a name of at most 60 bytes.",
                           "Type another.");
    }
    if (presetNamed(builtInPresets(), preset.name) != nullptr) {
        throw usageFailure("bad-name", inQuotes(preset.name) + " is one of the lab's own presets.",
                           "Type another name.");
    }
    preset.loads = transformed(plan.loads, loadText);
    return preset;
}

const Preset& findPreset(const std::vector<Preset>& presets, const std::string& name) {
    if (const Preset* preset = presetNamed(presets, name)) {
        return *preset;
    }
    const auto names = transformed(presets, [](const Preset& one) { return inQuotes(one.name); });
    throw usageFailure("unknown-preset", "There is no preset named " + inQuotes(name) + ".",
                       "Choose from: " + join(names, ", ") + ".");
}

std::string presetJson(const Preset& preset) {
    return dumped({{"name", preset.name},
                   {"help", preset.help},
                   {"test", preset.test},
                   {"settings", preset.settings},
                   {"loads", preset.loads},
                   {"deadline", preset.deadline}});
}

Preset parsePreset(const std::string& json) {
    return presetFrom(parseBounded(json));
}

} // namespace latlab
