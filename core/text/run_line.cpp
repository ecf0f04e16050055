#include "core/text/run_line.h"

#include "agent/common/util/text.h"
#include "core/model/target.h"

namespace latlab {

void addOption(std::string& line, const std::string& option, const std::string& value) {
    std::string harmless = value; // in an argument, "=" needs no quotes
    std::erase(harmless, '=');
    line += " --" + option + (value.starts_with('-') ? '=' : ' ') +
            (shellWord(harmless) == harmless && !value.starts_with('=') ? value : shellWord(value));
}

std::string runLine(const RunRequest& request, const std::string& target, bool asRoot) {
    const RunPlan& plan = request.plan;
    std::string line = asRoot ? "latlab run --sudo" : "latlab run";
    const auto add = [&](const std::string& option, const std::string& value) {
        addOption(line, option, value);
    };
    if (target.starts_with(viaPrefix)) {
        add("via", target.substr(viaPrefix.size()));
    } else if (target != localTargetName) {
        add("target", target);
    }
    if (!plan.traits().isDefault) {
        add("test", plan.test);
    }
    TypedSettings typed = typedFor(plan);
    if (const auto peer = typed.find("peer");
        peer != typed.end() && !peer->second.starts_with('[')) {
        add("peer", typed.extract(peer).mapped());
    }
    for (const char* name : {"cpus", "policy", "priority", "interval", "duration", "loops"}) {
        if (const auto setting = typed.extract(name)) {
            add(name, compactTime(setting.mapped()));
        }
    }
    if (const auto allowed = typed.extract(key::allowMisses.name)) {
        add("allow-misses", allowed.mapped());
    }
    if (typed.erase("explain") > 0) {
        const auto above = typed.extract("explain_above");
        add("explain-above", above ? compactTime(above.mapped()) : "auto");
    }
    for (const auto& [name, value] : typed) {
        const bool isText = std::holds_alternative<std::string>(plan.settings.values.at(name));
        const bool inBrackets = isText && value.starts_with('['); // which --set would take off
        add("set", name + '=' +
                       (inBrackets ? '[' + value + ']'
                        : isText   ? value
                                   : compactTime(value)));
    }
    for (const LoadPlan& load : plan.loads) {
        add("load", loadText(load));
    }
    if (request.deadline) {
        add("deadline", compactTime(exactTime(*request.deadline)));
    }
    if (request.name != makeRunRequest(plan.test, typedFor(plan), plan.loads, "", "").name) {
        add("name", request.name);
    }
    line += request.detached ? " --detach" : "";
    if (request.detached && !request.recordFolder.empty()) {
        add("record-in", request.recordFolder);
    }
    return line;
}

} // namespace latlab
