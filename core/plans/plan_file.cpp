#include "core/plans/plan_file.h"

#include "agent/common/util/text.h"
#include "core/experiment/search.h"
#include "core/export/plan_yaml.h"
#include "core/model/check_texts.h"
#include "core/util/lists.h"
#include "core/util/resources.h"
#include "core/yaml/yaml_entry.h"

#include <QDir>

namespace latlab {
namespace {

constexpr qint64 maxPlanBytes = qint64{256} * 1024;

/// A list, or one item without brackets.
std::vector<YamlEntry> oneOrMore(const YamlEntry& entry, const std::string& key, std::size_t most) {
    const auto found = entry.find(key);
    return !found            ? std::vector<YamlEntry>()
           : found->isList() ? found->items(0, most)
                             : std::vector{*found};
}

Nanoseconds limitIn(const YamlEntry& entry) {
    return entry.blaming([text = entry.line()] { return parseDeadline(text).value(); });
}

StepLimits readLimits(const YamlEntry& entry) {
    std::vector<std::string> keys{"max", "misses"};
    std::ranges::transform(percentileNames, std::back_inserter(keys), &PercentileName::name);
    entry.allowOnly(keys, "the limits");
    StepLimits limits;
    for (const YamlEntry& limit : entry.members()) {
        if (limit.key() == "max") {
            limits.max = limitIn(limit);
        } else if (limit.key() == "misses") {
            limits.misses = static_cast<std::uint64_t>(limit.number(0, 1'000'000'000));
        } else {
            limits
                .percentiles[std::ranges::find(percentileNames, limit.key(), &PercentileName::name)
                                 ->oneIn] = limitIn(limit);
        }
    }
    return limits;
}

Preset readStepRun(const YamlEntry& entry) {
    Preset run{.test = defaultTest().name};
    if (const auto preset = entry.find("preset")) {
        if (entry.find("test")) {
            throw preset->complaint("A step has a preset or a test, and not both.");
        }
        run =
            preset->blaming([name = preset->line()] { return findPreset(builtInPresets(), name); });
    } else if (const auto test = entry.find("test")) {
        run.test = test->blaming([name = test->line()] { return findTest(name).name; });
    }
    run.name = entry.at("name").line(80);
    std::vector<YamlEntry> settings =
        entry.find("set") ? entry.at("set").members() : std::vector<YamlEntry>();
    for (const char* key : {"duration", "loops", key::allowMisses.name}) {
        if (const auto length = entry.find(key)) {
            settings.push_back(*length);
        }
    }
    TypedSettings typed;
    for (const YamlEntry& setting : settings) {
        if (setting.isEmpty()) {
            throw setting.complaint(
                "The setting " + inQuotes(setting.key()) + " has no value.",
                R"(Put a space after each colon, and quotes around a value with a comma: {cpus: "0,1"}.)");
        }
        const std::string text = setting.line(2000);
        setting.blaming([&] { parseSetting(findTest(run.test).parameter(setting.key()), text); });
        if (!typed.emplace(setting.key(), text).second) {
            throw setting.complaint("The step gives " + inQuotes(setting.key()) + " twice.");
        }
    }
    run.settings = run.settingsWith(typed);
    for (const YamlEntry& load : oneOrMore(entry, "loads", 16)) {
        const std::string& text = run.loads.emplace_back(load.line(2000));
        if (text.find('=') < text.find(':')) {
            throw load.complaint(
                inQuotes(text) + " is a setting without its load.",
                R"(Put quotes around a load with several settings: ["cpu:workers=1,percent=50"].)");
        }
        load.blaming([&] { parseLoad(text); });
    }
    if (const auto deadline = entry.find("deadline")) {
        run.deadline = exactTime(limitIn(*deadline));
    }
    return run;
}

PlanStep readPlanStep(const YamlEntry& entry) {
    entry.allowOnly({"name", "test", "preset", "set", "loads", "duration", "loops", "deadline",
                     "allow_misses", "limits"},
                    "a step");
    PlanStep step{readStepRun(entry),
                  entry.find("limits") ? readLimits(entry.at("limits")) : StepLimits(),
                  entry.lineNumber()};
    if (step.limits.misses == 0 && step.limits.max && step.run.deadline.empty() &&
        !step.run.settings.contains(key::allowMisses.name)) {
        step.run.deadline = exactTime(
            *std::exchange(step.limits.max, std::nullopt)); // so that the run has the verdict too
    }
    Preset complete = step.run;
    if (traitsOfTest(complete.test).sampling == Sampling::Jobs &&
        !complete.settings.contains("launch")) {
        complete.settings.emplace("tasks", "program"); // the requirement may name it
    }
    if (!hasEnd(entry.blaming([&] { return complete.request(); }).plan)) {
        throw entry.complaint("The step " + inQuotes(step.run.name) + " has no length.",
                              "Add a line such as duration: 10min.");
    }
    return step;
}

void refuseSecondDocument(const YamlEntry& file, const std::string& text) {
    std::vector<YAML::Node> documents;
    try {
        documents = YAML::LoadAll(text);
    } catch (const YAML::Exception&) { // the first one was read without an error
        documents.assign(2, YAML::Node("broken"));
    }
    if (std::ranges::count(documents, false, &YAML::Node::IsNull) > 1) {
        throw file.complaint("The file has a second YAML document, whose steps would not run.",
                             "Remove the line with --- or ... that begins it.");
    }
}

} // namespace

TestPlan readTestPlan(const std::string& fileName, const std::string& text) {
    const YamlEntry file = YamlEntry::ofFile("plan", fileName, text);
    if (const auto format = file.find("format");
        format && format->number(1, 1'000'000) > planFormat) {
        throw format->complaint("The plan has format " + format->line() +
                                    ", and this release reads format " +
                                    std::to_string(planFormat) + '.',
                                "Use a newer Latency Lab.");
    }
    refuseSecondDocument(file, text);
    file.allowOnly({"format", "name", "about", "checks", "gate", "steps"}, "a plan");
    TestPlan plan{file.at("name").line(80),
                  file.find("about") ? join(split(file.at("about").text(1500), '\n'), " ") : ""};
    for (const YamlEntry& check : oneOrMore(file, "checks", 64)) {
        check.blaming([&id = plan.checks.emplace_back(check.line())] { requireKnownChecks({id}); });
    }
    if (const auto gate = file.find("gate");
        gate && gate->line().find_first_of("0123456789") != std::string::npos) {
        plan.gateTolerance = gate->blaming([&] { return parseTolerance(gate->line()); });
    } else if (gate && gate->flag()) {
        plan.gateTolerance = defaultTolerance;
    }
    for (const YamlEntry& entry : file.at("steps").items(1, maxPlanSteps)) {
        PlanStep step = readPlanStep(entry);
        if (std::ranges::any_of(plan.steps, [&](const PlanStep& other) {
                return other.run.name == step.run.name;
            })) {
            throw entry.at("name").complaint("Another step has the name " +
                                             inQuotes(step.run.name) + '.');
        }
        plan.steps.push_back(std::move(step));
    }
    plan.fileName = fileName;
    return plan;
}

TestPlan loadTestPlan(const std::string& path) {
    QFile file(QString::fromStdString(path));
    if (!file.open(QIODevice::ReadOnly)) {
        throw usageFailure("bad-plan",
                           "Cannot read the plan " + inQuotes(path) + ": " +
                               file.errorString().toStdString() + '.',
                           "\"latlab plan list\" names the plans that come with the lab.");
    }
    const QByteArray bytes = file.read(maxPlanBytes + 1);
    if (bytes.size() > maxPlanBytes) {
        throw usageFailure("bad-plan", "The plan " + inQuotes(path) + " is larger than 256 KiB.",
                           "");
    }
    TestPlan plan = readTestPlan(path, bytes.toStdString());
    plan.fileName = QFileInfo(file).absoluteFilePath().toStdString();
    return plan;
}

const std::vector<ShippedPlan>& shippedPlans() {
    static const auto plans = transformed(
        QDir(QString::fromStdString(resourcePath("plans"))).entryInfoList(QDir::Files, QDir::Name),
        [](const QFileInfo& file) {
            const std::string id = file.baseName().toStdString();
            const std::string text = resourceText("plans/" + id + ".yaml");
            return ShippedPlan{id, text, readTestPlan(id, text)};
        });
    return plans;
}

std::vector<std::string> commandsOfPlan(const TestPlan& plan) {
    std::vector<std::string> lines;
    for (const PlanStep& step : plan.steps) {
        const auto add = [&](const char* what, const std::string& text) {
            if (!text.empty()) {
                lines.push_back(step.run.name + what + text);
            }
        };
        add(" starts on the target: ", fact(step.run.settings, "launch"));
        for (const LoadPlan& load : transformed(step.run.loads, parseLoad)) {
            add(" runs on the target: ", load.settings.valueOr(key::run, std::string()));
            add(" sends traffic to: ", load.settings.valueOr(key::address, std::string()));
        }
        if (const TestTraits traits = traitsOfTest(step.run.test);
            traits.needsPeer || traits.asksDevice) {
            add(" uses a second machine or a device: ",
                "test=" + step.run.test + ' ' +
                    join(transformed(step.run.settings,
                                     [](const auto& one) { return one.first + '=' + one.second; }),
                         " "));
        }
    }
    return lines;
}

std::string planOfTuning(const Experiment& tuning, const Run& confirming) {
    // A fix can leave its check with a warning, which only a boot parameter would remove.
    std::vector<std::string> checks = confirmedFixes(tuning);
    std::erase_if(checks, [&](const std::string& id) {
        const auto found = std::ranges::find(confirming.checks.findings, id, &Finding::id);
        return found == confirming.checks.findings.end() || found->status != Status::Pass;
    });
    return namedPlanOf("Sign-off for a deadline of " + tuning.plan.base.deadline, {&confirming, 1},
                       checks);
}

} // namespace latlab
