#include "app/cli/experiment_session.h"

#include "agent/common/util/text.h"
#include "app/cli/commands.h"
#include "core/experiment/boots.h"
#include "core/experiment/experiment_store.h"
#include "core/experiment/experiment_text.h"
#include "core/experiment/experimenter.h"
#include "core/experiment/guide_text.h"
#include "core/experiment/worst_load.h"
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
    if (m_experiment.plan.reboots()) {
        std::cerr << rebootNotice(m_experiment.plan, m_connections.at(0)->target()) << '\n';
        m_experiment.mayReboot = m_options.yes || agrees("Reboot it");
    }
    TargetAccess access;
    Experimenter experimenter(m_connections, access, m_database, m_experiment);
    QEventLoop loop;
    QObject::connect(&experimenter, &Experimenter::changed, &loop, [&] {
        const Experiment& experiment = experimenter.experiment();
        if (experiment.id != 0 && !std::exchange(m_announced, true)) {
            m_live.clear();
            std::cerr << (experiment.plan.isGuide() ? "Measuring guide " : "Measuring experiment ")
                      << experiment.id << ". " << effortText(experiment.plan) << ".\n";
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

std::optional<Failure> ExperimentSession::takeGuide() {
    if (!m_options.yes &&
        !agrees("The guide makes temporary changes on " + displayName(m_experiment.plan.target) +
                ", and undoes them. Start")) {
        throw usageFailure("not-confirmed", "Nothing was changed.",
                           "Answer yes on a terminal, or pass --yes.");
    }
    std::optional<Failure> failure = carryOut();
    std::cerr << (failure ? "" : wrapped(baselineConclusion(m_experiment), 0));
    for (auto step = openStep(m_experiment); step && !failure && m_signal == 0;
         step = openStep(m_experiment)) {
        const StepResult result = resultOf(m_experiment, *step);
        std::cerr << '\n' << textsOf(*step).title << '\n' << wrapped(textsOf(*step).what, 2);
        for (const std::string& line : foundLines(m_experiment, result)) {
            std::cerr << wrapped(line, 2);
        }
        std::cerr << wrapped(changeText(m_experiment, result), 2);
        const bool applies =
            m_options.yes || result.switched.empty() || agrees("Apply and measure");
        if (m_signal = m_interrupts.take(); m_signal != 0) {
            break;
        }
        auto choices = m_experiment.plan.guide.value().choices;
        choices.at(*step) = applies ? StepChoice::Apply : StepChoice::Skip;
        m_experiment = await(m_database, [&](ExperimentStore store) {
            return store.saveChoices(m_experiment.id, choices);
        });
        failure = m_experiment.next() ? carryOut() : std::nullopt;
        std::cerr << wrapped(stepConclusion(m_experiment, resultOf(m_experiment, *step)), 2);
        for (const std::string& line : codeLines(m_experiment, result)) {
            std::cerr << "    " << line << '\n';
        }
    }
    return failure;
}

bool ExperimentSession::agrees(const std::string& question) {
    return agreesOnTerminal(question, m_interrupts.descriptor());
}

std::optional<Failure> ExperimentSession::carryOutInstead(Experiment& other) {
    std::swap(m_experiment, other);
    m_announced = false;
    std::optional<Failure> failure;
    try {
        failure = carryOut();
    } catch (const Failure& refusal) {
        failure = refusal;
    }
    std::swap(m_experiment, other);
    return failure;
}

bool ExperimentSession::offerWorstLoad(bool mayAsk) {
    const std::vector<std::string> loads = worstLoadsOf(m_experiment);
    const std::string& target = m_experiment.plan.target;
    if (loads.empty()) {
        return false;
    }
    if (!m_options.experiment.keep &&
        !(mayAsk && agrees("Make it the load in the requirement of " + displayName(target)))) {
        std::cerr << "\"latlab worst-load --show " << m_experiment.id
                  << " --keep\" makes it the requirement's load.\n";
        return false;
    }
    await(m_database, [&](TargetStore store) {
        Requirement requirement = store.requirements()[target];
        requirement.loads = loads;
        store.saveRequirement(target, checkedRequirement(requirement));
        return true;
    });
    std::cerr << "It is now the load in the requirement of " << displayName(target) << ".\n";
    return true;
}

bool ExperimentSession::asksToKeep() {
    return !m_options.yes && agrees("Keep this tuning on " + displayName(m_experiment.plan.target) +
                                    " until a reboot");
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
