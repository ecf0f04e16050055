#include "core/model/run_request.h"

#include "agent/common/catalog/catalog.h"
#include "agent/common/util/text.h"
#include "core/model/run_labels.h"

namespace latlab {
namespace {

std::string nameFor(const RunPlan& plan) {
    const Settings& settings = plan.settings;
    const TestDescription& test = findTest(plan.test);
    const std::string program = test.traits.sampling == Sampling::Jobs
                                    ? settings.get(key::tasks) + settings.get(key::launch)
                                    : "";
    std::vector<std::string> parts{
        (program.empty() ? test.label : "Program " + printable(program, 60)) +
        (settings.has(key::interval) ? " every " + exactTime(settings.get(key::interval)) : "")};
    for (const std::string& device : plan.askedDevices()) {
        parts.push_back(printable(device, 60));
    }
    const TypedSettings changed = changedSettings(test, settings);
    for (const auto& [name, words] : {std::pair("scene", " scene"),
                                      {"policy", ""},
                                      {"source", ""},
                                      {"mutex", ""},
                                      {"link", ""},
                                      {"probes", ""},
                                      {"streams", " streams"},
                                      {"threads", " threads"},
                                      {"work", " of work"}}) {
        if (changed.contains(name) && changed.at(name) != "1") {
            parts.push_back(changed.at(name) + words);
        }
    }
    for (const auto& [name, words] : {std::pair("across", "across CPUs"),
                                      {"mlockall", "unlocked"},
                                      {"twin", "with a twin"},
                                      {"explain", "with spikes"}}) {
        if (changed.contains(name)) {
            parts.emplace_back(words);
        }
    }
    for (std::size_t i = 0; i < plan.loads.size(); ++i) {
        if (i > 0 && i + 1 == plan.loads.size()) {
            parts.back() += " and " + plan.loads[i].name;
        } else {
            parts.push_back(plan.loads[i].name);
        }
    }
    return join(parts, ", ") + (plan.loads.empty() ? "" : " load");
}

} // namespace

RunRequest makeRunRequest(const std::string& test, TypedSettings typed, std::vector<LoadPlan> loads,
                          const std::string& deadline, const std::string& name) {
    const std::string ownName = checkedName(name);
    const auto limit = parseDeadline(deadline);
    RunPlan plan = makePlan(test, std::move(typed), std::move(loads), limit);
    std::string shownName = ownName.empty() ? nameFor(plan) : ownName;
    return {std::move(plan), limit, std::move(shownName)};
}

std::vector<LoadPlan> loadsAsRun(const Run& run) {
    std::vector<LoadPlan> loads = run.plan.loads;
    auto event = run.events.begin();
    for (LoadPlan& load : loads) { // the agent starts them in this order
        event = std::find_if(event, run.events.end(), [&](const Event& one) {
            return one.kind == Event::Kind::LoadOn && one.subject == load.name;
        });
        if (event == run.events.end()) {
            break;
        }
        if (const std::int64_t mib = (event++)->settings.valueOr(key::size, 0); mib > 0) {
            load.settings.set(key::size, mib);
        }
    }
    return loads;
}

RunRequest repeatOf(const Run& run) {
    if (run.isImported()) {
        throw usageFailure("not-repeatable",
                           "Run " + std::to_string(run.id) +
                               " was imported, and its file does not hold all its settings.",
                           "Set the test up yourself. Measure can take a cyclictest line.");
    }
    RunPlan plan{run.plan.test, completeSettings(findTest(run.plan.test), run.plan.settings), {}};
    for (const LoadPlan& load : loadsAsRun(run)) {
        plan.loads.push_back({load.name, completeSettings(findLoad(load.name), load.settings)});
    }
    // A repeat is no part of the experiment or the plan that named the run, and lacks its tuning.
    const bool isTrial = std::ranges::any_of(run.tags, [](const std::string& tag) {
        return (tag.starts_with("experiment-") || tag.starts_with("plan-")) &&
               parseInteger(tag.substr(tag.find('-') + 1));
    });
    return {std::move(plan), run.deadline,
            isTrial ? "Repeat of run " + std::to_string(run.id) : run.name};
}

RunRequest tracedRepeatOf(const Run& run) {
    const RunRequest request = repeatOf(run);
    const std::string deadline = run.deadline ? exactTime(*run.deadline) : "";
    TypedSettings typed = typedFor(request.plan);
    typed["explain"] = "on";
    typed["explain_above"] = deadline;
    return makeRunRequest(request.plan.test, typed, request.plan.loads, deadline, "");
}

TypedSettings typedFor(const RunPlan& plan) {
    TypedSettings typed = changedSettings(findTest(plan.test), plan.settings);
    if (typed.contains("policy") && typed.erase("fallback") == 0) {
        typed["fallback"] = "on";
    }
    return typed;
}

std::string loadText(const LoadPlan& load) {
    TypedSettings typed = changedSettings(findLoad(load.name), load.settings);
    const auto command = typed.extract("run");
    std::vector<std::string> parts;
    for (const auto& [name, value] : typed) {
        const bool isText = std::holds_alternative<std::string>(load.settings.values.at(name));
        const bool needsBrackets = value.find_first_of(",[") != std::string::npos;
        parts.push_back(name + '=' +
                        (needsBrackets ? '[' + value + ']'
                         : isText      ? value
                                       : compactTime(value)));
    }
    if (command) {
        const std::string& text = command.mapped();
        parts.push_back("run=" + (text.starts_with('[') ? '[' + text + ']' : text));
    }
    return load.name + (parts.empty() ? "" : ':' + join(parts, ","));
}

std::string compactTime(std::string text) {
    std::erase(text, ' ');
    const auto micro = text.find("µ");
    return micro == std::string::npos ? text
                                      : text.replace(micro, std::string_view("µ").size(), "u");
}

} // namespace latlab
