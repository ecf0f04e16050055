// latlab plan
#include "agent/common/util/text.h"
#include "app/cli/commands.h"
#include "app/cli/plan_printing.h"
#include "app/cli/session.h"
#include "app/cli/terminal.h"
#include "app/figures/experiment_export.h"
#include "app/figures/figure.h"
#include "core/plans/plan_data.h"
#include "core/plans/plan_file.h"
#include "core/plans/plan_runner.h"
#include "core/store/target_store.h"
#include "core/text/comparison_text.h"
#include "core/util/lists.h"
#include "core/util/save_file.h"

#include <QFileInfo>
#include <iostream>

namespace latlab::cli {
namespace {

bool fileExists(const std::string& path) {
    return QFileInfo::exists(QString::fromStdString(path));
}

const ShippedPlan* shippedPlanNamed(const std::string& id) {
    const auto found = std::ranges::find(shippedPlans(), id, &ShippedPlan::id);
    return found == shippedPlans().end() ? nullptr : &*found;
}

TestPlan namedPlan(const std::string& name) {
    const ShippedPlan* shipped = fileExists(name) ? nullptr : shippedPlanNamed(name);
    return shipped != nullptr ? shipped->plan : loadTestPlan(name);
}

/// A command that only reads must not create the database file.
std::int64_t storedPlanId(const Options& options, const std::string& typed) {
    const auto id = parseInteger(typed);
    if (!id || !fileExists(options.database)) {
        throw usageFailure("no-such-plan", "There is no plan result " + inQuotes(typed) + '.',
                           "\"latlab plan list\" lists the stored results.");
    }
    return *id;
}

PlanRun storedPlanRun(const Options& options, const std::string& typed) {
    const std::int64_t id = storedPlanId(options, typed);
    DatabaseThread database(options.database);
    return await(database, [id](QualificationStore store) { return store.loadPlanRun(id); });
}

PlanRun newPlanRun(const Options& options) {
    if (options.plans.plan.empty()) {
        throw usageFailure("usage", "No plan is named.",
                           "Give its file, or a name from \"latlab plan list\".");
    }
    const TestPlan plan = namedPlan(options.plans.plan);
    PlanRun run;
    Options named = options;
    for (const std::string& target :
         options.plans.targets.empty() ? std::vector{options.target} : options.plans.targets) {
        if (std::ranges::any_of(run.results, [&](const Experiment& other) {
                return other.plan.target == target;
            })) {
            throw usageFailure("usage", "The target " + inQuotes(target) + " is named twice.",
                               "Name it once.");
        }
        named.target = target;
        const auto usedPart = [&](const Requirement& stored) { return usedByPlan(plan, stored); };
        run.results.push_back(
            {.plan = qualificationPlan(plan, target, storedRequirement(named, usedPart))});
    }
    return run;
}

/// Called before the plan runs, so that a wrong name does not fail after hours.
void requirePlanFiles(const Options& options) {
    for (const std::string& path : {options.experiment.report, options.plans.junit}) {
        const QFileInfo file(QString::fromStdString(path));
        if (!path.empty() &&
            (file.isDir() || !QFileInfo(file.absolutePath()).isWritable() ||
             (file.exists() && file == QFileInfo(QString::fromStdString(options.plans.plan))))) {
            throw usageFailure("cannot-save", "Cannot write " + inQuotes(path) + '.',
                               "Give a new file in a folder that you can write to.");
        }
    }
    if (!options.experiment.report.empty()) {
        reportFormatFor(options.experiment.report);
        std::ignore = app::parseFigure(options.results.figure).cover();
    }
}

void agreeToCommands(const Options& options, const TestPlan& plan, const Interrupts& interrupts) {
    const std::vector<std::string> commands = commandsOfPlan(plan);
    if (commands.empty()) {
        return;
    }
    std::cerr << "The plan holds commands:\n  " << join(commands, "\n  ") << '\n';
    if (!options.yes && !agreesOnTerminal("Run them", interrupts.descriptor())) {
        throw usageFailure("not-confirmed", "The plan holds commands, and nothing was run.",
                           "Read them, and answer yes on a terminal or pass --yes.");
    }
}

/// Returns the signal that stopped it, or zero.
int carryOutPlan(const Options& options, PlanRun& run) {
    Interrupts interrupts;
    agreeToCommands(options, run.plan(), interrupts);
    DatabaseThread database(options.database);
    LiveBlock live;
    const auto saved = await(database, [](TargetStore store) { return store.targets(); });
    const auto connections = transformed(run.results, [&](const Experiment& result) {
        Options named = options;
        named.target = result.plan.target;
        auto connection = std::make_shared<Connection>(chosenTarget(
            named, saved,
            result.targets.empty() ? std::nullopt : std::optional(result.targets.front())));
        answerQuestions(*connection, options, interrupts, [&live] { live.clear(); });
        return connection;
    });
    TargetAccess access;
    PlanRunner runner(connections, access, database, run);
    QEventLoop loop;
    std::map<std::size_t, std::string> said;
    const auto tell = [&] {
        std::string block = "Plan " + std::to_string(runner.planRun().id()) + ". " +
                            runner.progress().text +
                            " (Ctrl-C stops it; you can resume it later)\n";
        std::cerr << (said.empty() && !live.active() && !runner.hasEnded() ? block : "");
        for (std::size_t i = 0; i < connections.size(); ++i) {
            const Experimenter* work = runner.workOn(i);
            const std::string line = work == nullptr ? ""
                                                     : displayName(connections[i]->target().name) +
                                                           ": " + work->activity() + '\n';
            block += line;
            std::cerr << (std::exchange(said[i], line) != line && !live.active() ? line : "");
        }
        live.show(block);
    };
    QTimer ticker;
    QObject::connect(&ticker, &QTimer::timeout, &loop, tell);
    QObject::connect(&runner, &PlanRunner::changed, &loop, tell);
    QObject::connect(&runner, &PlanRunner::ended, &loop, &QEventLoop::quit);
    ticker.start(1000);
    const int signal = interrupts.runLoop(loop, [&] { runner.stop(); });
    live.clear();
    if (const auto& failure = runner.failure()) {
        throw Failure(*failure);
    }
    run = runner.planRun();
    return signal;
}

void printPlanRun(const Options& options, const PlanRun& run) {
    if (!options.plans.junit.empty()) {
        saveFile(options.plans.junit, junitOfPlan(run));
    }
    if (const std::string& path = options.experiment.report; !path.empty()) {
        saveFile(path, app::exportPlanReport(run, reportFormatFor(path),
                                             app::parseFigure(options.results.figure).cover()));
    }
    std::cout << (options.json ? dumped(toJson(run), 2) + '\n' : planRunText(run));
}

std::string historyText(DatabaseThread& database, const std::string& step,
                        const std::vector<HistoryPoint>& points) {
    TextTable table{{"Id", "Started", "Kernel", "Result", "99%", "Maximum", "Change"}};
    std::string changes;
    for (const HistoryPoint& point : points) {
        const Trial& attempt = point.attempt;
        table.push_back(
            {std::to_string(point.planRun), localTime(point.startedAt), attempt.kernel,
             passText(point.verdict) + std::string(point.isAccepted ? ", accepted" : ""),
             maximumText(percentile(attempt.evidence.tally, 100), false),
             maximumText(attempt.evidence.worstNs, false),
             point.isChange() ? ratioText(attempt.change->ratio->value) : ""});
        if (point.isChange()) {
            const TextTable differed =
                await(database, [&](RunReader store) { return whatDifferedAt(point, store); });
            changes += '\n' +
                       wrapped("At " + std::to_string(point.planRun) + ". " +
                                   attempt.change->sentence("the result before"),
                               0) +
                       tableText(differed, SIZE_MAX);
        }
    }
    return step + '\n' + tableText(table, 4) + changes + '\n';
}

} // namespace

int runPlanCommand(const Options& options) {
    const std::string& resumed = options.experiment.resume;
    PlanRun run = resumed.empty() ? newPlanRun(options) : storedPlanRun(options, resumed);
    requirePlanFiles(options);
    if (options.experiment.dryRun) {
        const auto expected = std::ranges::max(transformed(
            run.results, [](const Experiment& result) { return result.plan.expectedTime(); }));
        const auto commands = commandsOfPlan(run.plan());
        std::cout << (options.json
                          ? dumped({{"expected_ns", expected.count()}, {"commands", commands}}, 2)
                          : join(transformed(run.results,
                                             [](const Experiment& result) {
                                                 return planOutline(result.plan);
                                             }),
                                 "\n") +
                                join(commands, "\n"))
                  << '\n';
        return status::done;
    }
    const int signal = run.state() == ExperimentState::Finished ? 0 : carryOutPlan(options, run);
    printPlanRun(options, run);
    int exit =
        run.verdict() == Verdict::Met ? status::done : static_cast<int>(RunStatus::NoVerdict);
    for (const Experiment& result : run.results) {
        if (const auto& trouble = result.plan.qualification.value().trouble) {
            exit = report(*trouble, false);
        }
    }
    if (run.state() != ExperimentState::Finished) {
        std::cerr << "\"latlab plan run --resume " << run.id() << "\" continues it.\n";
    } else if (run.plan().gateTolerance && run.verdict() != Verdict::Missed) {
        std::cerr << "\"latlab plan accept " << run.id() << "\" makes it the gate's baseline.\n";
    }
    return signal != 0                        ? status::signalBase + signal
           : run.verdict() == Verdict::Missed ? status::checkFailed
                                              : exit;
}

int showPlanCommand(const Options& options) {
    requirePlanFiles(options);
    printPlanRun(options, storedPlanRun(options, options.plans.plan));
    return status::done;
}

int acceptPlanCommand(const Options& options) {
    const std::int64_t id = storedPlanId(options, options.plans.plan);
    DatabaseThread database(options.database);
    const PlanRun run =
        await(database, [id](QualificationStore store) { return store.accept(id); });
    std::cout << (options.json
                      ? dumped(toJson(run), 2)
                      : "Result " + std::to_string(id) + " is now the baseline of " +
                            inQuotes(run.plan().name) +
                            (run.verdict() == Verdict::Missed ? ", although it failed." : "."))
              << '\n';
    return status::done;
}

int planHistoryCommand(const Options& options) {
    const std::string& typed = options.plans.plan;
    const std::string name =
        fileExists(typed) || shippedPlanNamed(typed) != nullptr ? namedPlan(typed).name : typed;
    DatabaseThread database(options.database);
    const auto results = !fileExists(options.database)
                             ? std::vector<Experiment>()
                             : await(database, [&](QualificationStore store) {
                                   return store.history(name, options.target, maxHistory);
                               });
    if (results.empty()) {
        throw usageFailure(
            "no-such-plan",
            "The plan " + inQuotes(name) + " has no result on " + displayName(options.target) + '.',
            "Name its target with --target. \"latlab plan list\" lists the stored results.");
    }
    Json json = Json::array();
    for (const PlanStep& step : results.back().plan.qualification.value().plan.steps) {
        const std::vector<HistoryPoint> points = historyOfStep(results, step.run.name);
        json.push_back({{"name", step.run.name}, {"results", toJson(points)}});
        std::cout << (options.json ? "" : historyText(database, step.run.name, points));
    }
    std::cout << (options.json ? dumped(json, 2) + '\n' : "");
    return status::done;
}

int listPlansCommand(const Options& options) {
    DatabaseThread database(options.database);
    const auto runs =
        !fileExists(options.database)
            ? std::vector<PlanRun>()
            : await(database, [](QualificationStore store) { return store.newestPlanRuns(); });
    Json json{{"plans", Json::array()}, {"results", toJson(runs)}};
    std::string text = "Plans that come with the lab:\n";
    for (const ShippedPlan& shipped : shippedPlans()) {
        json["plans"].push_back(
            {{"id", shipped.id}, {"name", shipped.plan.name}, {"about", shipped.plan.about}});
        text +=
            "  " + shipped.id + ": " + shipped.plan.name + '\n' + wrapped(shipped.plan.about, 6);
    }
    text += runs.empty() ? "\nThere are no results yet.\n" : "\nResults, newest first:\n";
    for (const PlanRun& run : runs) {
        text += "  " + planRunTitle(run) + '\n';
    }
    std::cout << (options.json ? dumped(json, 2) + '\n' : text);
    return status::done;
}

int copyPlanCommand(const Options& options) {
    const ShippedPlan* shipped = shippedPlanNamed(options.plans.plan);
    if (shipped == nullptr) {
        throw usageFailure(
            "no-such-plan", "No plan " + inQuotes(options.plans.plan) + " comes with the lab.",
            "Choose from: " + join(transformed(shippedPlans(), &ShippedPlan::id), ", ") + '.');
    }
    std::cout << (options.json ? dumped({{"text", shipped->text}}, 2) + '\n' : shipped->text);
    return status::done;
}

} // namespace latlab::cli
