#include "core/analysis/differences.h"

#include "agent/common/catalog/catalog.h"
#include "agent/common/catalog/explain_parameters.h"
#include "agent/common/util/kernel_text.h"
#include "agent/common/util/text.h"
#include "core/analysis/claim.h"
#include "core/analysis/program_findings.h"
#include "core/model/change_text.h"
#include "core/model/check_texts.h"
#include "core/model/target_facts.h"
#include "core/util/lists.h"

#include <set>

namespace latlab {
namespace {

/// What a run records of one aspect.
struct Aspect {
    std::map<std::string, std::string> values{};
    /// The value to assume for a missing name. If this is absent, the value is unknown.
    std::optional<std::string> otherwise{};
};

Aspect factsAspect(const Run& run,
                   std::initializer_list<std::pair<const char*, const char*>> names) {
    Aspect aspect;
    for (const auto& [key, name] : names) {
        if (run.facts.contains(key)) {
            aspect.values[name] = run.facts.at(key).empty() ? "none" : run.facts.at(key);
        }
    }
    return aspect;
}

Aspect kernelAspect(const Run& run) {
    Aspect aspect =
        factsAspect(run, {{"kernel_release", "Release"}, {"kernel_version", "Version"}});
    if (run.facts.contains("kernel_version")) {
        aspect.values["Preemption"] = kernelType(run.facts);
    }
    return aspect;
}

Aspect commandLineAspect(const Run& run) {
    if (!run.facts.contains("cmdline")) {
        return {};
    }
    Aspect aspect{{}, "absent"};
    for (const std::string& word : wordsOf(run.facts.at("cmdline"))) {
        const auto equals = word.find('=');
        std::string& value = aspect.values[word.substr(0, equals)];
        value += (value.empty() ? "" : " ") +
                 (equals == std::string::npos ? "present" : word.substr(equals + 1));
    }
    return aspect;
}

Aspect changesAspect(const Run& run) {
    if (run.checks.findings.empty()) {
        return {};
    }
    std::map<std::string, std::vector<const Change*>> byCheck;
    for (const ChangeRecord& record : run.checks.tuning) {
        if (record.holds()) {
            byCheck[record.change.check].push_back(&record.change);
        }
    }
    Aspect aspect{{}, "not changed"};
    for (const auto& [check, changes] : byCheck) {
        if (changes.size() <= 2 || check == threadsCheck) {
            for (const Change* change : changes) {
                aspect.values[subjectText(*change)] = valueText(*change, change->value);
            }
            continue;
        }
        std::set<std::string> values; // hundreds of interrupts or threads are shown as one line
        for (const Change* change : changes) {
            values.insert(valueText(*change, change->value));
        }
        aspect.values["Fix: " + textOfCheck(check).title] =
            std::to_string(changes.size()) + " set to " +
            join({values.begin(), values.end()}, ", ");
    }
    return aspect;
}

Aspect stateAspect(const Run& run) {
    return factsAspect(run, {{"clocksource", "Clock source"},
                             {"governor", "Governor"},
                             {"cpus_isolated", "Isolated CPUs"}});
}

/// The findings also catch tuning that was done by hand.
Aspect checklistAspect(const Run& run) {
    Aspect aspect;
    for (const Finding& finding : run.checks.findings) {
        aspect.values[textOfCheck(finding.id).title] = statusName(finding.status);
    }
    return aspect;
}

Aspect findingsAspect(const Run& run) {
    Aspect aspect{{}, run.threads.empty() ? std::nullopt : std::optional<std::string>("not found")};
    for (const ProgramFinding& finding : findingsOfProgram(run)) {
        aspect.values[run.threads[finding.thread].name + ": " +
                      nameIn(programFindingTitles, finding.kind)] = "found";
    }
    return aspect;
}

Aspect settingsAspect(const Run& run) {
    Aspect aspect;
    const TestDescription* test = testNamed(run.plan.test);
    if (run.facts.contains("source_command")) {
        aspect.values["command"] = run.facts.at("source_command");
    }
    if (run.plan.test != unknownTest) {
        aspect.values["test"] = run.plan.test;
    }
    for (const auto& [name, value] : run.plan.settings.values) {
        if (isExplainSetting(name) && !run.plan.settings.valueOr(key::explain, false)) {
            continue;
        }
        const std::string text = valueText(value);
        const bool standsIn = test != nullptr && test->has(name) && (text.empty() || text == "0") &&
                              !test->parameter(name).whenEmpty.empty();
        aspect.values[name] = standsIn ? test->parameter(name).whenEmpty : text;
    }
    if (!run.isImported()) { // also for a run that is older than this setting
        aspect.values.emplace("explain", "off");
        aspect.values.emplace(key::keepSamples.name, "none");
        aspect.values.emplace(key::allowMisses.name, "none");
    }
    if (!run.isImported() || run.deadline) {
        aspect.values["deadline"] = run.deadline ? exactTime(*run.deadline) : "none";
    }
    return aspect;
}

/// What the kernel granted, which need not be what was asked for.
Aspect effectiveAspect(const Run& run) {
    std::map<std::string, std::set<std::string>> granted;
    for (const Series& series : run.series) {
        const std::string owner =
            series.info.effective.has(key::tid) ? series.info.name + ": " : "";
        for (const char* name : {key::policy.name, key::priority.name, key::cpus.name}) {
            if (series.info.effective.has(name)) {
                granted[owner + name].insert(valueText(series.info.effective.values.at(name)));
            }
        }
    }
    for (const char* name :
         {key::mlockall.name, key::dmaLatency.name, key::source.name, key::silent.name}) {
        if (run.effective.has(name)) {
            granted[name].insert(valueText(run.effective.values.at(name)));
        }
    }
    if (!run.isImported()) {
        granted.try_emplace(key::silent.name, std::set<std::string>{"off"});
    }
    Aspect aspect;
    for (const auto& [name, values] : granted) {
        aspect.values[name + " in effect"] = join({values.begin(), values.end()}, ", ");
    }
    return aspect;
}

Aspect loadsAspect(const Run& run) {
    if (run.isImported()) {
        return {};
    }
    std::map<std::string, std::set<std::string>> details;
    for (const LoadSpan& span : loadSpans(run)) {
        const LoadDescription* known = loadNamed(span.load.name);
        for (const auto& [name, value] : span.load.settings.values) {
            if (known != nullptr && known->has(name) && name != "token" &&
                value != known->parameter(name).initial) {
                details[span.load.name].insert(", " + name + '=' + valueText(value));
            }
        }
        const Settings& settings = span.load.settings;
        if (const auto cpus = settings.valueOr(key::ranOn, "");
            !cpus.empty() && cpus != fact(run.facts, "cpus_usable") &&
            !span.load.traits().holdsMeasuredCpus) {
            details[span.load.name].insert(", cpus=" + cpus);
        }
    }
    Aspect aspect{{}, "off"};
    for (const auto& [name, throughout] : loadsThroughout(run)) {
        aspect.values[name] = (throughout ? "on" : "on for part of the time") +
                              join({details[name].begin(), details[name].end()}, "");
    }
    return aspect;
}

Aspect targetAspect(const Run& run) {
    return factsAspect(run, {{"hostname", "Host name"},
                             {"board_model", "Board"},
                             {"cpu_model", "Processor"},
                             {"machine", "Architecture"},
                             {"cpus_online", "Online CPUs"}});
}

void addDifferences(const char* topic, const std::vector<Aspect>& aspects,
                    std::vector<Difference>& differences) {
    std::set<std::string> names;
    for (const Aspect& aspect : aspects) {
        for (const auto& [name, value] : aspect.values) {
            names.insert(name);
        }
    }
    for (const std::string& name : names) {
        Difference difference{topic, name, {}};
        std::set<std::string> known;
        for (const Aspect& aspect : aspects) {
            const auto found = aspect.values.find(name);
            difference.values.push_back(found != aspect.values.end() ? found->second
                                                                     : aspect.otherwise);
            if (difference.values.back()) {
                known.insert(*difference.values.back());
            }
        }
        const bool repeatsAnother = std::ranges::any_of(differences, [&](const Difference& other) {
            return other.name + " in effect" == name && other.values == difference.values;
        });
        if (known.size() > 1 && !repeatsAnother) {
            differences.push_back(std::move(difference));
        }
    }
}

} // namespace

std::vector<Difference> differencesOf(std::span<const Run> runs) {
    std::vector<Difference> differences;
    for (const auto& [topic, aspectOf] : {std::pair("kernel", &kernelAspect),
                                          {"command line", &commandLineAspect},
                                          {"tuning", &changesAspect},
                                          {"tuning", &stateAspect},
                                          {"checklist", &checklistAspect},
                                          {"findings", &findingsAspect},
                                          {"settings", &settingsAspect},
                                          {"settings", &effectiveAspect},
                                          {"loads", &loadsAspect},
                                          {"target", &targetAspect}}) {
        auto aspects = transformed(runs, aspectOf);
        addDifferences(topic, aspects, differences);
    }
    return differences;
}

} // namespace latlab
