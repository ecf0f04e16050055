#include "app/cli/following.h"

#include "app/cli/commands.h"
#include "core/analysis/conditions.h"
#include "core/analysis/verdict.h"
#include "core/text/sample_text.h"

#include <iostream>

namespace latlab::cli {
namespace {

std::string linkText(const RunController& controller) {
    const auto& failure = controller.linkFailure();
    return controller.isReconnecting() && failure ? failure->message + " Reconnecting…" : "";
}

std::string liveText(const RunController& controller, const Connection& connection) {
    const auto run = controller.run();
    if (!run) {
        const bool connecting = connection.state() == Connection::State::Connecting;
        return displayName(connection.target().name) + ": " +
               (!connection.preparation().text.empty() ? connection.preparation().text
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
    std::string text =
        bar + progress.text +
        (run->detached ? " (Ctrl-C leaves it running)\n" : " (Ctrl-C stops and keeps the run)\n");
    if (const std::string link = linkText(controller); !link.empty()) {
        text += wrapped(link, 0);
    }
    for (const Warning& warning : run->warnings) {
        text += wrapped("Warning: " + warning.message, 0);
    }
    for (const Condition& condition : conditionsOf(*run)) {
        text += conditionLabel(condition.name) + ": " +
                conditionText(condition.name, condition.last) + '\n';
    }
    if (run->plan.traits().sampling >= Sampling::Probed) { // the program may be missing or hung
        text += wrapped(verdictSentence(*run), 0);
    }
    return text + '\n' + tableText(statisticsTable(*run), 1);
}

/// Progress where there is no terminal: a line for the start, each warning and each lost link.
class RunLog {
public:
    void follow(const RunController& controller) {
        if (!controller.run() || controller.run()->id == 0) {
            return;
        }
        const Run& run = *controller.run();
        const std::string link = linkText(controller);
        if (controller.phase() == RunController::Phase::Measuring &&
            std::exchange(m_away, !link.empty()) != !link.empty()) {
            std::cerr << (m_away ? link : "Reconnected.") << '\n';
        }
        if (!std::exchange(m_announced, true)) {
            std::cerr << "Measuring run " << run.id << ".\n";
            if (const std::string size =
                    sampleForecast(run.plan, run.facts, run.detached.has_value());
                !size.empty()) {
                std::cerr << size << '\n';
            }
        }
        for (; m_warnings < run.warnings.size(); ++m_warnings) {
            std::cerr << "Warning: " << run.warnings[m_warnings].message << '\n';
        }
    }

private:
    bool m_announced = false;
    bool m_away = false;
    std::size_t m_warnings = 0;
};

} // namespace

int follow(RunController& controller, Session& session, LiveBlock& live,
           const std::function<void()>& onSignal) {
    Connection& connection = session.connection;
    const auto claim =
        session.access.claim({connection.target().name}, TargetAccess::Use::Foreground, onSignal);
    RunLog log;
    QTimer retryLimit;
    retryLimit.setSingleShot(true);
    retryLimit.setInterval(std::chrono::minutes(10));
    const auto redraw = [&] {
        if (retryLimit.isActive() != controller.isReconnecting()) {
            controller.isReconnecting() ? retryLimit.start() : retryLimit.stop();
        }
        live.active() ? live.show(liveText(controller, connection)) : log.follow(controller);
    };
    QEventLoop loop;
    QObject::connect(&controller, &RunController::changed, &loop, redraw);
    QObject::connect(&connection, &Connection::changed, &loop, redraw);
    QObject::connect(&controller, &RunController::ended, &loop, &QEventLoop::quit);
    QObject::connect(&retryLimit, &QTimer::timeout, &loop,
                     [&] { controller.run() ? controller.detach() : connection.close(); });
    const int signal = session.interrupts.runLoop(loop, [&] { session.access.stopAll(); });
    live.clear();
    return signal;
}

int concludeRun(const Run& run, const std::optional<Failure>& failure, int signal, bool json) {
    printRun(run, json);
    if (!json) {
        printLines(conditionLines(run));
    }
    if (failure) {
        report(*failure, false);
    }
    if (failure || brokeOff(run.state)) {
        return status::brokeOff;
    }
    if (signal != 0) {
        return status::signalBase + signal;
    }
    return static_cast<int>(statusOf(judgementOf(run), run.state));
}

int printEnding(const RunController& controller, const Connection& connection, int signal,
                bool json) {
    const auto run = controller.run();
    const auto& failure = controller.failure() ? controller.failure() : controller.linkFailure();
    if (!run && (signal != 0 || !failure)) {
        report(targetFailure("cancelled", "Stopped before the run began.", ""), json);
        return status::signalBase + signal;
    }
    if (!run) {
        const int own = report(*failure, json);
        return connection.failure() && own == status::brokeOff ? status::target : own;
    }
    if (run->state != RunState::Running) {
        return concludeRun(*run, controller.failure(), signal, json);
    }
    int exit = signal != 0 ? status::signalBase + signal : status::done;
    if (failure && signal == 0) {
        const int own = report(*failure, json);
        exit = controller.linkFailure() && own == status::brokeOff ? status::target : own;
    } else if (json || run->cursor > 1) {
        printRun(*run, json);
    } else {
        std::cout << runTitle(*run) << '\n';
    }
    std::cerr << "The run continues on its target. \"latlab attach " << run->id
              << "\" follows it, and \"latlab stop " << run->id << "\" ends it.\n";
    return exit;
}

} // namespace latlab::cli
