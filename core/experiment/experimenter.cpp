#include "core/experiment/experimenter.h"

#include "core/experiment/experiment_text.h"

#include <QDateTime>
#include <QRandomGenerator>

namespace latlab {

Experimenter::Experimenter(const std::vector<std::shared_ptr<Connection>>& connections,
                           Library& library, Experiment experiment)
    : m_library(library), m_experiment(std::move(experiment)) {
    for (const auto& connection : connections) {
        m_rigs.emplace_back(connection);
    }
    m_experiment.running = true;
    const auto takeUp = [id = m_experiment.id](Store& store) {
        store.requireWritable();
        return id == 0 ? std::nullopt : std::optional(store.takeUpExperiment(id));
    };
    const auto goOn = [this](std::optional<Experiment> stored) {
        if (stored) {
            m_experiment = std::move(*stored);
            m_claimed = true;
        }
        prepare(0);
    };
    m_library.ask(this, takeUp, goOn, failing());
}

Experimenter::~Experimenter() {
    if (m_claimed) {
        m_library.ask(
            this, [id = m_experiment.id](Store& store) { store.leaveExperiment(id, false); }, [] {},
            [](const Failure& /*nobodyIsLeftToTell*/) {});
    }
}

OnFailure Experimenter::failing(std::size_t rig) {
    return [this, rig](const Failure& failure) {
        if (!m_failure && !(m_stopping && failure.id == "disconnected")) {
            m_failure = failure;
        }
        restore(rig);
    };
}

void Experimenter::announce(std::string activity) {
    m_activity = std::move(activity);
    emit changed();
}

void Experimenter::stop() {
    m_stopping = true;
    if (m_controller) {
        m_controller->stop();
    }
    for (const Rig& rig : m_rigs) {
        if (rig.connection().state() == Connection::State::Connecting) {
            rig.connection().close();
        }
    }
}

void Experimenter::prepare(std::size_t rig) {
    if (m_stopping) {
        return restore(0);
    }
    if (rig == m_rigs.size()) {
        return m_experiment.id == 0 ? store() : beginTrial();
    }
    announce("Looking at " + displayName(m_rigs[rig].connection().target().name));
    try {
        m_rigs[rig].prepare(
            m_experiment.plan, m_experiment.id == 0, [this, rig] { prepare(rig + 1); }, failing());
    } catch (const Failure& failure) { // a stored plan that is not sound
        failing()(failure);
    }
}

void Experimenter::store() {
    m_experiment.startedAt =
        QDateTime::currentDateTimeUtc().toString(Qt::ISODateWithMs).toStdString();
    m_experiment.seed = QRandomGenerator::system()->generate();
    for (const Rig& rig : m_rigs) {
        m_experiment.targets.push_back(rig.connection().target());
    }
    m_library.ask(
        this, [experiment = m_experiment](Store& own) { return own.createExperiment(experiment); },
        [this](std::int64_t id) {
            m_experiment.id = id;
            m_claimed = true;
            beginTrial();
        },
        failing());
}

void Experimenter::beginTrial() {
    const std::optional<Trial> trial = m_experiment.next();
    if (!trial || m_stopping) {
        return restore(0);
    }
    const ExperimentPlan& plan = m_experiment.plan;
    const auto rig = std::ranges::find(m_rigs, plan.targetAt(trial->levels), [](const Rig& one) {
        return one.connection().target().name;
    });
    if (rig == m_rigs.end() || rig->wasLost()) {
        return failing()(brokenFailure("disconnected",
                                       displayName(plan.targetAt(trial->levels)) +
                                           " was disconnected between two trials.",
                                       ""));
    }
    m_trialClock.start();
    announce(trialText(plan, *trial));
    rig->set(
        rig->switches().changesAt(plan, trial->levels),
        [this, own = &*rig, trial = *trial] { measure(*own, trial); }, failing());
}

void Experimenter::measure(Rig& rig, Trial trial) {
    if (m_stopping) {
        return restore(0);
    }
    try {
        RunRequest request =
            m_experiment.plan.requestAt(trial.levels, trial.overrides, rig.switches().cpus);
        m_experiment.keepLoadSizes(request.plan.loads);
        request.name = trialName(m_experiment, trial);
        m_controller = std::make_unique<RunController>(rig.connection(), m_library, request);
    } catch (const Failure& failure) {
        return failing()(failure);
    }
    connect(
        m_controller.get(), &RunController::ended, this,
        [this, &rig, trial = std::move(trial)] { finishTrial(rig, trial); }, Qt::QueuedConnection);
}

void Experimenter::finishTrial(Rig& rig, Trial trial) {
    const auto controller = std::move(m_controller);
    const auto run = controller->run();
    if (const auto& failure = controller->failure()) {
        return failing()(*failure);
    }
    if (!run || (m_stopping && run->state != RunState::Finished)) {
        return restore(0);
    }
    trial.measuredBy(*run);
    // A load that has died, or a link that took the changes with it, would be put down to the
    // level.
    const auto lost = std::ranges::find_if(run->warnings, [](const Warning& warning) {
        return warning.id == "load-died" || warning.id == "cpu-offline";
    });
    const bool empty = trial.total.moments.samples == 0 && trial.thresholdNs == 0;
    if (lost != run->warnings.end() || empty || rig.wasLost()) {
        return failing()(brokenFailure("trial-spoilt",
                                       "Run " + std::to_string(run->id) + " cannot count. " +
                                           (lost != run->warnings.end() ? lost->message
                                            : empty                     ? "It has no samples."
                                                    : "Its target was disconnected."),
                                       ""));
    }
    const auto record = [this, trial]() mutable {
        trial.took = Nanoseconds(m_trialClock.nsecsElapsed());
        m_library.ask(
            this, [id = m_experiment.id, trial](Store& store) { store.addTrial(id, trial); },
            [this, trial] {
                m_experiment.trials.push_back(trial);
                beginTrial();
            },
            failing());
    };
    rig.reset(record, failing());
}

void Experimenter::restore(std::size_t rig) {
    if (rig == m_rigs.size()) {
        return end();
    }
    announce("Putting the target back as it was");
    m_rigs[rig].restore([this, rig] { restore(rig + 1); }, failing(rig + 1));
}

void Experimenter::end() {
    const auto say = [this] {
        m_experiment.running = false;
        m_ended = true;
        announce("");
        emit ended();
    };
    if (!std::exchange(m_claimed, false)) {
        return say();
    }
    m_library.ask(
        this,
        [id = m_experiment.id, finished = !m_experiment.next()](Store& store) {
            store.leaveExperiment(id, finished);
        },
        say,
        [this, say](const Failure& failure) {
            m_failure = m_failure.value_or(failure);
            say();
        });
}

} // namespace latlab
