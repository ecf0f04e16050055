// latlab run
#include "app/cli/commands.h"
#include "app/cli/session.h"
#include "app/cli/terminal.h"
#include "core/analysis/conditions.h"
#include "core/analysis/verdict.h"
#include "core/formats/run_line.h"
#include "core/lab/run_controller.h"

#include <iostream>

namespace latlab::cli {
namespace {

RunRequest requestFrom(const Options& options) {
    TypedSettings typed;
    for (const std::string& assignment : options.settings) {
        addAssignment(typed, assignment);
    }
    Preset preset{.test = options.test};
    if (!options.preset.empty()) {
        Library library(options.database);
        preset = await(library,
                       [&](Store& store) { return findPreset(store.presets(), options.preset); });
    }
    std::ranges::copy(options.loads, std::back_inserter(preset.loads));
    preset.deadline = options.deadline.empty() ? preset.deadline : options.deadline;
    return preset.request(typed, options.name);
}

/// The run goes to its own target, unless another is named.
RunRequest repeatFrom(Options& options) {
    Library library(existingDatabase(options));
    const Run run = await(library, [&](Store& store) {
        return store.loadRun(store.findRun(options.run), Store::Detail::Totals);
    });
    RunRequest request = repeatOf(run);
    const bool runsCommand = std::ranges::count(request.plan.loads, "command", &LoadPlan::name) > 0;
    if (run.received && (!options.targetGiven || runsCommand)) { // a file must not decide either
        throw usageFailure(
            "not-repeatable",
            "Run " + std::to_string(run.id) + " came from a file, so the lab does not " +
                (runsCommand ? "run its command unseen." : "trust its target."),
            runsCommand ? "Read this, and run it if you agree: " + runLine(request, options.target)
                        : "Name one with --target.");
    }
    options.target = options.targetGiven ? options.target : run.target;
    if (!options.name.empty()) {
        request.name = makeRunRequest(run.plan.test, {}, {}, "", options.name).name;
    }
    return request;
}

std::string liveText(const RunController& controller, const Connection& connection) {
    const auto run = controller.run();
    if (!run) {
        const bool connecting = connection.state() == Connection::State::Connecting;
        return displayName(connection.target().name) + ": " +
               (!connection.prelude().text.empty() ? connection.prelude().text
                : connecting ? stepNames.at(static_cast<std::size_t>(connection.step()))
                             : "Start") +
               "…\n";
    }
    constexpr std::size_t barWidth = 30;
    const Progress progress = progressOf(*run);
    std::string bar;
    if (progress.fraction) {
        const auto filled = static_cast<std::size_t>(*progress.fraction * barWidth);
        bar = '[' + std::string(filled, '#') + std::string(barWidth - filled, '.') + "] ";
    }
    std::string text = bar + progress.text + " (Ctrl-C stops and keeps the run)\n";
    for (const Warning& warning : run->warnings) {
        text += wrapped("Warning: " + warning.message, 0);
    }
    for (const Condition& condition : conditionsOf(*run)) {
        text += conditionLabel(condition.name) + ": " +
                conditionText(condition.name, condition.last) + '\n';
    }
    return text + '\n' + tableText(figuresTable(*run), 1);
}

/// Progress where there is no terminal: a line for the start, and one for each warning.
class RunLog {
public:
    void follow(const Run& run) {
        if (!std::exchange(m_announced, true)) {
            std::cerr << "Measuring run " << run.id << ".\n";
        }
        for (; m_warnings < run.warnings.size(); ++m_warnings) {
            std::cerr << "Warning: " << run.warnings[m_warnings].message << '\n';
        }
    }

private:
    bool m_announced = false;
    std::size_t m_warnings = 0;
};

int conclude(const RunController& controller, const Connection& connection, int signal, bool json) {
    const auto run = controller.run();
    const auto& failure = controller.failure();
    if (!run && (signal != 0 || !failure)) {
        report(targetFailure("cancelled", "Stopped before the run began.", ""), json);
        return status::signalBase + signal;
    }
    if (run) {
        printRun(*run, json);
        if (!json) {
            printLines(conditionLines(*run));
        }
    }
    if (failure) {
        const int own = report(*failure, json && !run);
        const bool neverReached = connection.failure() && own == status::brokeOff;
        return run ? status::brokeOff : neverReached ? status::target : own;
    }
    if (brokeOff(run->state)) {
        return status::brokeOff;
    }
    if (signal != 0) {
        return status::signalBase + signal;
    }
    return verdictOf(*run) == Verdict::Missed ? status::missedDeadline : status::done;
}

} // namespace

int runCommand(Options options) {
    RunRequest request = options.run.empty() ? requestFrom(options) : repeatFrom(options);
    LiveBlock live;
    Session session(options, [&] { live.clear(); });
    Connection& connection = session.connection;
    RunController controller(connection, session.library, std::move(request));

    RunLog log;
    const auto redraw = [&] {
        if (live.active()) {
            live.show(liveText(controller, connection));
        } else if (const auto run = controller.run(); run && run->id > 0) {
            log.follow(*run);
        }
    };
    QEventLoop loop;
    QObject::connect(&controller, &RunController::changed, &loop, redraw);
    QObject::connect(&connection, &Connection::changed, &loop, redraw);
    QObject::connect(&controller, &RunController::ended, &loop, &QEventLoop::quit);
    int signal = 0;
    session.interrupts.onEach([&](int number) {
        signal = number;
        controller.stop();
    });
    loop.exec();
    live.clear();
    return conclude(controller, connection, signal, options.json);
}

} // namespace latlab::cli
