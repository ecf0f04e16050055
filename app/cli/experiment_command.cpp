// latlab experiment, latlab worst-load, latlab tune find and latlab tune guide
#include "agent/common/util/text.h"
#include "app/cli/commands.h"
#include "app/cli/experiment_session.h"
#include "app/cli/report_printing.h"
#include "app/figures/experiment_export.h"
#include "app/figures/figure.h"
#include "core/experiment/boots.h"
#include "core/experiment/experiment_data.h"
#include "core/experiment/experiment_store.h"
#include "core/experiment/experiment_text.h"
#include "core/experiment/guide_text.h"
#include "core/experiment/search.h"
#include "core/experiment/worst_load.h"
#include "core/model/check_texts.h"
#include "core/model/run_labels.h"
#include "core/plans/plan_file.h"
#include "core/text/run_json.h"
#include "core/util/save_file.h"

#include <QFileInfo>
#include <QRandomGenerator>
#include <iostream>

namespace latlab::cli {
namespace {

RebootPlan rebootPlanOf(const ExperimentOptions& own) {
    return parseRebootPlan(own.rebootCommand, own.bootTimeout, own.settling);
}

ExperimentPlan guideFrom(const Options& options) {
    const ExperimentOptions& own = options.experiment;
    const Requirement typed = typedRequirement(options);
    const auto usedPart = [&](const Requirement& stored) { return stored.leftOpenBy(typed); };
    ExperimentPlan plan = guidePlan(typed.over(storedRequirement(options, usedPart)),
                                    options.target, own.trialLength);
    plan.name = options.name.empty() ? plan.name : checkedName(options.name);
    plan.statistic = own.statistic.empty() ? plan.statistic : tailStatisticNamed(own.statistic);
    return plan;
}

ExperimentPlan planFrom(const Options& options) {
    const ExperimentOptions& own = options.experiment;
    const bool hasBudget = own.search || own.seeksLoad;
    const auto preset = std::ranges::find_if(experimentPresets(), [&](const ExperimentPlan& one) {
        return QString::fromStdString(one.name).compare(QString::fromStdString(options.preset),
                                                        Qt::CaseInsensitive) == 0;
    });
    ExperimentPlan plan =
        !hasBudget && preset != experimentPresets().end()
            ? *preset
            : ExperimentPlan{.base = chosenPreset(options),
                             .statistic = hasBudget ? searchStatistic : TailStatistic::P99};
    plan.base = withTestOptions(plan.base, options);
    plan.name = options.name.empty() ? plan.name : options.name;
    plan.target = options.target;
    const std::size_t presetFactors = plan.factors.size();
    for (const std::string& text : own.factors) { // may replace a factor of the preset
        const Factor factor = parseFactor(text);
        const auto same = std::ranges::find(plan.factors, factor.key, &Factor::key);
        (same < plan.factors.begin() + static_cast<std::ptrdiff_t>(presetFactors)
             ? *same
             : plan.factors.emplace_back()) = factor;
    }
    requireKnownChecks(options.checks);
    for (const std::string& id : options.checks) {
        if (textOfCheck(id).risk.empty()) {
            throw usageFailure("usage",
                               "The search tries " + inQuotes(id) +
                                   " anyway, if the target has such a fix.",
                               "Name only fixes with a risk: rt-throttling, watchdogs or cpuset.");
        }
        if (!plan.varies(id)) {
            plan.factors.push_back({id, {"off", "on"}});
        }
    }
    for (const Factor& factor : plan.factors) {
        std::cerr << risksText({factor.key});
    }
    plan.rounds = own.rounds.empty() ? plan.rounds : parseRounds(own.rounds);
    plan.statistic = own.statistic.empty() ? plan.statistic : tailStatisticNamed(own.statistic);
    plan.budget = hasBudget ? parseBudget(own.budget) : Nanoseconds(0);
    plan.appliedFixes = own.appliedFixes;
    std::cerr << risksText(plan.appliedFixes);
    plan.reboot = rebootPlanOf(own);
    const auto usedPart = [&](const Requirement& stored) { return leftOpenBy(plan, stored); };
    plan = withRequirement(plan, storedRequirement(options, usedPart));
    return own.seeksLoad
               ? loadSearchPlan(plan, own.withoutLoads, QRandomGenerator::system()->generate())
               : checkedPlan(plan);
}

Experiment storedExperiment(const Options& options) {
    const std::string typed = options.experiment.resume + options.experiment.show;
    const auto id = parseInteger(typed);
    if (!id || options.targetGiven) {
        throw usageFailure("usage",
                           id ? "A stored experiment has its own targets."
                              : inQuotes(typed) + " is not the id of an experiment.",
                           id ? "Leave --target out." : "See \"latlab experiment --list\".");
    }
    if (!QFileInfo::exists(QString::fromStdString(options.database))) { // do not create it
        throw usageFailure("no-such-experiment",
                           "There is no experiment " + std::to_string(*id) + ".",
                           "There is no database at " + printable(options.database) + ".");
    }
    DatabaseThread database(options.database);
    Experiment experiment =
        await(database, [&](ExperimentStore store) { return store.loadExperiment(*id); });
    if (experiment.plan.qualification ||
        (options.experiment.seeksLoad && !experiment.plan.seeksLoad)) {
        throw usageFailure("usage",
                           "Experiment " + typed +
                               (experiment.plan.qualification ? " is the result of a test plan."
                                                              : " is not a search for a load."),
                           experiment.plan.qualification ? "Use \"latlab plan\"."
                                                         : "Use \"latlab experiment\".");
    }
    if (options.experiment.search && !experiment.plan.findsTuning()) {
        throw usageFailure("usage", "Experiment " + typed + " is not a search for a tuning.",
                           "Use \"latlab experiment\".");
    }
    return experiment;
}

int listExperiments(const Options& options) {
    std::vector<ExperimentSummary> list;
    if (QFileInfo::exists(QString::fromStdString(options.database))) {
        DatabaseThread database(options.database);
        list = await(database, [](ExperimentStore store) { return store.listExperiments(); });
    }
    TextTable table{{"Id", "Started", "State", "Trials", "Name"}};
    for (const ExperimentSummary& one : list) {
        table.push_back({std::to_string(one.id), localTime(one.startedAt), stateName(one.state),
                         std::to_string(one.trials), one.name});
    }
    std::cout << (options.json   ? dumped(toJson(list), 2) + '\n'
                  : list.empty() ? "There are no experiments yet.\n"
                                 : tableText(table, SIZE_MAX));
    return status::done;
}

int printEffort(const ExperimentPlan& plan, bool json) {
    const Json trials =
        !plan.isComparison() ? Json() : Json(std::ssize(plan.combinations()) * plan.rounds);
    std::cout << (json ? dumped({{"expected_ns", plan.expectedTime().count()},
                                 {"trial_count", trials}},
                                2)
                       : effortText(plan) + '.')
              << '\n';
    return status::done;
}

std::string resultText(const Experiment& experiment) {
    std::string text = experimentTitle(experiment) + '\n' + wrapped(setUpText(experiment), 0);
    if (const std::vector<Cell> cells = cellsOf(experiment); !cells.empty()) {
        text += '\n' + tableText(cellsTable(cells), 1);
    }
    if (experiment.plan.isGuide()) {
        text +=
            '\n' + tableText(stepsTable(experiment), 3) + wrapped(methodText(experiment.plan), 0);
    } else if (const std::vector<Effect> effects = effectsOf(experiment); !effects.empty()) {
        text += '\n' + tableText(effectsTable(experiment.plan, effects), 1) +
                wrapped(methodText(experiment.plan), 0);
    }
    for (const Warning& warning : warningsOf(experiment)) {
        text += "\nWarning " + warning.id + ":\n" + wrapped(warning.message, 2);
    }
    text += '\n' + wrapped(conclusionText(experiment), 0);
    for (const std::string& remark : remarksOn(experiment)) {
        text += wrapped(remark, 2);
    }
    return text;
}

/// Returns whether the tuning was kept.
bool offerTuning(ExperimentSession& session, const Options& options, bool mayAsk) {
    const Experiment& search = session.experiment();
    const bool finding = options.experiment.search;
    // A guide's files also hold the C code for the user's program.
    if (!hasFoundTuning(search) &&
        (!search.plan.isGuide() || confirmation(search) == nullptr || options.output.empty())) {
        if (finding && (options.experiment.keep || !options.output.empty())) {
            std::cerr << "There is no tuning to keep or export.\n";
        }
        return false;
    }
    const bool keep = options.experiment.keep || (finding && mayAsk && session.asksToKeep());
    if (keep || (finding && !options.output.empty())) {
        std::cerr << session.adoptTuning(keep);
    }
    if (!keep && hasFoundTuning(search)) {
        std::cerr << "\nThe lab left the target as it was. To keep the tuning, or to export it:\n  "
                  << tuningLine(search, "apply") << "\n  " << tuningLine(search, "export") << '\n';
    }
    return keep;
}

void writeExperiment(const Experiment& experiment, const Options& options, ExportFormat format) {
    const std::string bytes = app::exportExperiment(experiment, format,
                                                    options.experiment.plot == "effects"
                                                        ? app::ExperimentPlot::Effects
                                                        : app::ExperimentPlot::Histograms,
                                                    app::parseFigure(options.results.figure).dark);
    if (options.output == "-") {
        std::cout << bytes;
    } else {
        saveFile(options.output, bytes);
    }
}

/// Called before the experiment, so that a wrong file name does not fail after hours of trials.
std::optional<ExportFormat> experimentFormatFrom(const Options& options) {
    if (options.experiment.search || options.output.empty()) {
        return std::nullopt;
    }
    if (options.output == "-" && options.json) {
        throw usageFailure("usage", "Standard output cannot hold both the export and --json.",
                           "Use only one of them.");
    }
    const ExportFormatInfo& format = exportFormatFor(options.results.format, options.output);
    app::requireExperimentFormat(format);
    return format.format;
}

/// Returns the experiment's JSON, or null if the checklist suggests no parameter.
Json tryBootParameters(ExperimentSession& session, const Options& options,
                       std::optional<Failure>& failure) {
    Experiment boots{.plan = bootPlanAfter(session.experiment(), rebootPlanOf(options.experiment))};
    failure = session.carryOutInstead(boots);
    if (failure && failure->id == "nothing-to-compare") {
        std::cerr << std::exchange(failure, std::nullopt)->message << '\n';
    }
    if (boots.id == 0) {
        return {};
    }
    std::cout << (options.json ? "" : '\n' + resultText(boots)) << std::flush;
    return toJson(boots);
}

int concludeExperiment(ExperimentSession& session, const Options& options,
                       std::optional<Failure> failure) {
    const Experiment& experiment = session.experiment();
    const bool showing = !options.experiment.show.empty();
    const auto format = experimentFormatFrom(options);
    const ReportCover cover =
        app::parseFigure(options.results.figure).cover(); // a wrong logo is refused first
    if (!options.json && !(format && options.output == "-")) {
        std::cout << resultText(experiment) << std::flush;
    }
    Json json = toJson(experiment);
    try {
        if (format) {
            writeExperiment(experiment, options, *format);
        }
        if (const std::string& path = options.experiment.report; !path.empty()) {
            saveFile(path,
                     app::exportExperiment(experiment, reportFormatFor(path), {}, false, cover));
        }
        const Trial* confirmed = experiment.plan.findsTuning() ? confirmation(experiment) : nullptr;
        if (!options.experiment.testPlan.empty() && confirmed != nullptr) {
            saveFile(options.experiment.testPlan,
                     planOfTuning(experiment,
                                  loadNamedRun(options.database, std::to_string(confirmed->run))));
        }
        if (options.experiment.reboot && confirmed != nullptr && !failure &&
            session.signal() == 0) {
            json["boot_experiment"] = tryBootParameters(session, options, failure);
        }
        if (experiment.plan.seeksLoad) {
            json["worst_load"]["kept"] = session.offerWorstLoad(!options.json && !showing);
        }
        if (experiment.plan.findsTuning()) {
            json["tuning"]["kept"] = false;
            json["tuning"]["kept"] =
                session.signal() == 0 && offerTuning(session, options, !options.json && !showing);
        }
    } catch (const Failure& late) {
        failure = failure.value_or(late);
    }
    if (failure) {
        json["error"] = errorObject(*failure);
    }
    if (options.json) {
        std::cout << dumped(json, 2) << '\n';
    }
    const int failed = failure ? report(*failure, false) : status::done;
    if (experiment.state() == ExperimentState::Stopped) {
        std::cerr << '"' << commandOf(experiment.plan) << " --resume " << experiment.id
                  << "\" continues it.\n";
    }
    return failure                 ? failed
           : session.signal() != 0 ? status::signalBase + session.signal()
           : !showing && experiment.plan.findsTuning()
               ? static_cast<int>(statusOf(judgementOfSearch(experiment), RunState::Finished))
               : status::done;
}

} // namespace

int experimentCommand(const Options& options) {
    const ExperimentOptions& own = options.experiment;
    if (own.list) {
        return listExperiments(options);
    }
    experimentFormatFrom(options);
    if (!own.report.empty()) {
        reportFormatFor(own.report);
    }
    rebootPlanOf(own);
    if (own.reboot && own.show.empty() && own.resume.empty()) {
        requireOtherComputer(options.target);
    }
    const bool isNew = own.resume.empty() && own.show.empty();
    Experiment experiment =
        isNew ? Experiment{.plan = own.guide ? guideFrom(options) : planFrom(options)}
              : storedExperiment(options);
    if (own.dryRun) {
        return printEffort(experiment.plan, options.json);
    }
    const bool measuring = isNew || (own.show.empty() && !experiment.isFinished());
    ExperimentSession session(options, std::move(experiment));
    const std::optional<Failure> failure = !measuring ? std::nullopt
                                           : session.experiment().plan.isGuide()
                                               ? session.takeGuide()
                                               : session.carryOut();
    if (session.experiment().id != 0) {
        return concludeExperiment(session, options, failure);
    }
    if (failure && session.signal() == 0) {
        throw Failure(*failure);
    }
    throw Interrupted{session.signal()};
}

} // namespace latlab::cli
