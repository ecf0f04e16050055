#include "app/cli/experiment_session.h"

#include "agent/common/util/text.h"
#include "app/cli/commands.h"
#include "core/experiment/experiment_text.h"
#include "core/experiment/experimenter.h"
#include "core/store/target_store.h"

#include <iostream>

namespace latlab::cli {

ExperimentSession::ExperimentSession(const Options& options, Experiment experiment)
    : m_options(options), m_experiment(std::move(experiment)), m_database(options.database) {
    const auto saved = await(m_database, [](TargetStore store) { return store.targets(); });
    for (const std::string& name : m_experiment.plan.targets()) {
        Options named = options;
        named.target = name;
        const auto own = std::ranges::find(m_experiment.targets, name, &Target::name);
        m_connections.push_back(std::make_shared<Connection>(chosenTarget(
            named, saved, own == m_experiment.targets.end() ? std::nullopt : std::optional(*own))));
        answerQuestions(*m_connections.back(), options, m_interrupts, [this] { m_live.clear(); });
    }
}

std::optional<Failure> ExperimentSession::carryOut() {
    TargetAccess access;
    Experimenter experimenter(m_connections, access, m_database, m_experiment);
    QEventLoop loop;
    bool announced = false;
    QObject::connect(&experimenter, &Experimenter::changed, &loop, [&] {
        const Experiment& experiment = experimenter.experiment();
        if (experiment.id != 0 && !std::exchange(announced, true)) {
            m_live.clear();
            std::cerr << "Measuring experiment " << experiment.id << ". "
                      << effortText(experiment.plan) << ".\n";
        }
        if (m_live.active()) {
            m_live.show(progressOf(experiment).text +
                        " (Ctrl-C stops it; you can resume it later)\n" +
                        wrapped(experimenter.activity(), 0));
        } else if (!experimenter.activity().empty()) {
            std::cerr << experimenter.activity() << '\n';
        }
    });
    QObject::connect(&experimenter, &Experimenter::ended, &loop, &QEventLoop::quit);
    m_signal = m_interrupts.runLoop(loop, [&] { access.stopAll(); });
    m_live.clear();
    m_experiment = experimenter.experiment();
    return experimenter.failure();
}

bool ExperimentSession::asksToKeep() {
    const Answer answer = askOnTerminal(
        {Question::Kind::Text, "Keep this tuning on " + displayName(m_experiment.plan.target) +
                                   " until a reboot (yes/no)?"},
        m_interrupts.descriptor());
    return answer == "yes" || answer == "y";
}

std::string ExperimentSession::adoptTuning(bool keep) {
    Connection& connection = *m_connections.at(0);
    QEventLoop loop;
    std::optional<Failure> failure;
    std::string done;
    latlab::adoptTuning(
        connection, &loop, m_experiment, {keep, m_options.output, m_options.tuningFormat()},
        [&](const std::string& text) {
            done = text;
            loop.quit();
        },
        [&](const Failure& reason) {
            failure = reason;
            loop.quit();
        });
    // Closing the connection undoes a partly applied tuning.
    m_signal = m_interrupts.runLoop(loop, [&] { connection.close(); });
    if (m_signal != 0) {
        throw Interrupted{m_signal};
    }
    if (failure) {
        throw Failure(*failure);
    }
    return wrapped(done, 0);
}

} // namespace latlab::cli
