#include "core/model/requirement.h"

#include "agent/common/catalog/allowed_misses.h"
#include "agent/common/util/text.h"
#include "agent/common/wire/json.h"
#include "core/util/lists.h"
#include "core/util/wording.h"

namespace latlab {
namespace {

/// Calls `visit` with a pointer to each member.
void forEachValue(auto visit) {
    for (const auto member :
         {&Requirement::interval, &Requirement::deadline, &Requirement::cpus,
          &Requirement::priority, &Requirement::program, &Requirement::allowedMisses}) {
        visit(member);
    }
    visit(&Requirement::loads);
    visit(&Requirement::neededIrqs);
    visit(&Requirement::devices);
}

std::string describeValues(const Requirement& requirement, const std::string& noLoad) {
    std::vector<std::string> parts;
    const auto add = [&](const std::string& value, const std::string& text) {
        if (!value.empty()) {
            parts.push_back(text);
        }
    };
    const auto loadName = [](const std::string& load) { return load.substr(0, load.find(':')); };
    const std::string loads = requirement.loads.empty()
                                  ? noLoad
                                  : fullList(transformed(requirement.loads, loadName)) + " load";
    add(requirement.interval, "period " + requirement.interval);
    add(requirement.deadline, "deadline " + requirement.deadline);
    add(requirement.allowedMisses, "misses allowed: " + requirement.allowedMisses);
    add(requirement.cpus, cpusText(parseCpuList(requirement.cpus)));
    add(requirement.priority, "priority " + requirement.priority);
    add(loads, loads);
    add(requirement.program, "program " + requirement.program);
    add(join(requirement.neededIrqs, ""), "needs IRQ " + fullList(requirement.neededIrqs));
    add(join(requirement.devices, ""), "uses " + fullList(requirement.devices));
    return join(parts, " · ");
}

} // namespace

Intent Requirement::intent() const {
    return parseIntent(cpus, priority, program, neededIrqs, devices);
}

TypedSettings Requirement::settingsFor(const TestDescription& test) const {
    // The user's own tasks must be seen on whichever CPU they run.
    const bool hasOwnThreads = test.traits.sampling < Sampling::Recorded;
    TypedSettings settings;
    if (!program.empty() && test.traits.sampling == Sampling::Jobs) {
        settings["tasks"] = program;
    }
    if (!interval.empty() && !deadline.empty() && test.has(key::onlyPeriod)) {
        settings[key::onlyPeriod.name] = interval; // the program's other threads have more time
    }
    if (!cpus.empty() && hasOwnThreads && test.has(key::cpus)) {
        settings["cpus"] = cpus;
    }
    if (!priority.empty() && test.has(key::priority)) {
        settings["priority"] = priority;
    }
    if (!allowedMisses.empty() && test.has(key::allowMisses)) {
        settings[key::allowMisses.name] = allowedMisses;
    }
    // The other tests' cycles are not the user's.
    if (!interval.empty() && (test.traits.isDefault || test.traits.asksDevice)) {
        settings["interval"] = interval;
    }
    return settings;
}

Requirement Requirement::leftOpenBy(const Preset& preset) const {
    TypedSettings open = settingsFor(findTest(preset.test));
    std::erase_if(open, [&](const auto& one) {
        return preset.settings.contains(one.first) ||
               (one.first == "tasks" && preset.settings.contains("launch"));
    });
    return {open["interval"] + (preset.deadline.empty() ? open[key::onlyPeriod.name] : ""),
            preset.deadline.empty() ? deadline : "",
            open["cpus"],
            open["priority"],
            preset.name.empty() && preset.loads.empty() ? loads : decltype(loads)(),
            open["tasks"],
            {},
            preset.deadline.empty() ? open[key::allowMisses.name] : ""};
}

Requirement Requirement::leftOpenBy(const Requirement& other) const {
    Requirement open;
    forEachValue([&](auto member) {
        if ((other.*member).empty()) {
            open.*member = this->*member;
        }
    });
    open.allowedMisses = other.deadline.empty() ? open.allowedMisses : "";
    return open;
}

Preset Requirement::appliedTo(Preset preset) const {
    const Requirement open = leftOpenBy(preset);
    preset.settings.merge(open.settingsFor(findTest(preset.test)));
    preset.deadline += open.deadline;
    std::ranges::copy(open.loads, std::back_inserter(preset.loads));
    return preset;
}

Requirement Requirement::over(Requirement defaults) const {
    forEachValue([&](auto member) {
        if (!(this->*member).empty()) {
            defaults.*member = this->*member;
        }
    });
    return defaults;
}

Requirement checkedRequirement(const Requirement& typed) {
    const Intent intent = typed.intent();
    const auto deadline = parseDeadline(typed.deadline);
    const auto shown = [](const std::string& name) { return printable(name); };
    Requirement checked{
        trimmed(typed.interval).empty()
            ? ""
            : valueText(parseSetting(defaultTest().parameter(key::interval), typed.interval)),
        deadline ? exactTime(*deadline) : "",
        formatCpuList(intent.cpus),
        intent.priorityIsGiven ? std::to_string(intent.priority) : "",
        transformed(typed.loads, [](const std::string& load) { return loadText(parseLoad(load)); }),
        printable(intent.process),
        transformed(intent.keptIrqs, shown),
        parseAllowedMisses(typed.allowedMisses).text(),
        transformed(intent.devices, shown)};
    std::ignore = checked.appliedTo({.test = defaultTest().name}).request(); // all of it together
    return checked;
}

std::string requirementText(const Requirement& requirement) {
    return describeValues(requirement, "no load");
}

std::string valuesText(const Requirement& part) {
    return describeValues(part, "");
}

std::string requirementJson(const Requirement& requirement) {
    return dumped({{"interval", requirement.interval},
                   {"deadline", requirement.deadline},
                   {"cpus", requirement.cpus},
                   {"priority", requirement.priority},
                   {"loads", requirement.loads},
                   {"process", requirement.program},
                   {"keep_irqs", requirement.neededIrqs},
                   {"allow_misses", requirement.allowedMisses},
                   {"devices", requirement.devices}});
}

Requirement parseRequirement(const std::string& json) {
    const Json object = parseBounded(json);
    return checkedRequirement({textFrom(object.at("interval")), textFrom(object.at("deadline")),
                               textFrom(object.at("cpus")), textFrom(object.at("priority")),
                               listFrom(object.at("loads"), textFrom),
                               textFrom(object.at("process")),
                               listFrom(object.at("keep_irqs"), textFrom),
                               textFrom(object.value("allow_misses", Json(""))),
                               listFrom(object.value("devices", Json::array()), textFrom)});
}

} // namespace latlab
