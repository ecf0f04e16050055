#include "core/experiment/experimenter.h"

#include "core/experiment/experiment_store.h"
#include "core/experiment/experiment_text.h"
#include "core/experiment/guide.h"

#include <QDateTime>
#include <QRandomGenerator>

namespace latlab {

Experimenter::Experimenter(const std::vector<std::shared_ptr<Connection>>& connections,
                           TargetAccess& access, DatabaseThread& database, Experiment experiment)
    : m_database(database), m_experiment(std::move(experiment)),
      m_targets(access.claim(m_experiment.plan.targets(), TargetAccess::Use::Foreground,
                             [this] { stop(); })) {
    for (const auto& connection : connections) {
        m_subjects.emplace_back(connection);
    }
    m_experiment.running = true;
    const auto takeUp = [id = m_experiment.id](Database& database) {
        database.requireWritable();
        return id == 0 ? std::nullopt
                       : std::optional(ExperimentStore(database).takeUpExperiment(id));
    };
    const auto begin = [this](std::optional<Experiment> stored) {
        if (stored) {
            m_experiment = std::move(*stored);
            m_claimed = true;
        }
        prepare(0);
    };
    m_database.ask(this, takeUp, begin, failing());
}

Experimenter::~Experimenter() {
    if (m_claimed) {
        m_database.ask(
            this,
            [id = m_experiment.id](ExperimentStore store) { store.releaseExperiment(id, false); },
            [] {}, [](const Failure& /*nobodyIsLeftToTell*/) {});
    }
}

OnFailure Experimenter::failing(std::size_t subject) {
    return [this, subject](const Failure& failure) {
        if (!m_failure && !(m_stopping && failure.id == "disconnected")) {
            m_failure = failure;
        }
        restore(subject);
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
    for (const ExperimentTarget& subject : m_subjects) {
        if (subject.connection().state() == Connection::State::Connecting) {
            subject.connection().close();
        }
    }
}

void Experimenter::prepare(std::size_t subject) {
    if (m_stopping) {
        return restore(0);
    }
    if (subject == m_subjects.size()) {
        return m_experiment.id == 0 ? store() : beginTrial();
    }
    announce("Checking " + displayName(m_subjects[subject].connection().target().name));
    try {
        m_subjects[subject].prepare(
            m_experiment.plan, m_experiment.id == 0, [this, subject] { prepare(subject + 1); },
            [this](const Failure& failure) {
                failing()(m_experiment.id == 0 ? outsideRun(failure) : failure);
            });
    } catch (const Failure& failure) { // a stored plan that is not valid
        failing()(failure);
    }
}

void Experimenter::store() {
    m_experiment.startedAt =
        QDateTime::currentDateTimeUtc().toString(Qt::ISODateWithMs).toStdString();
    m_experiment.seed = QRandomGenerator::system()->generate();
    for (const ExperimentTarget& subject : m_subjects) {
        m_experiment.targets.push_back(subject.connection().target());
    }
    m_database.ask(
        this,
        [experiment = m_experiment](ExperimentStore store) {
            return store.createExperiment(experiment);
        },
        [this](std::int64_t id) {
            m_experiment.id = id;
            m_claimed = true;
            beginTrial();
        },
        failing());
}

void Experimenter::beginTrial() {
    const std::optional<Trial> trial = m_trial = m_experiment.next();
    m_liveRun.reset();
    if (!trial || m_stopping) {
        return restore(0);
    }
    const ExperimentPlan& plan = m_experiment.plan;
    const auto subject = std::ranges::find(
        m_subjects, plan.targetAt(trial->levels),
        [](const ExperimentTarget& one) { return one.connection().target().name; });
    if (subject == m_subjects.end() || subject->wasLost()) {
        return failing()(brokenFailure("disconnected",
                                       displayName(plan.targetAt(trial->levels)) +
                                           " was disconnected between two trials.",
                                       ""));
    }
    m_trialClock.start();
    announce(trialText(plan, *trial));
    try {
        subject->set(
            subject->switches().changesAt(plan, trial->levels),
            [this, own = &*subject, trial = *trial] { measure(*own, trial); }, failing());
    } catch (const Failure& failure) {
        failing()(failure);
    }
}

void Experimenter::measure(ExperimentTarget& subject, Trial trial) {
    if (m_stopping) {
        return restore(0);
    }
    try {
        const ExperimentPlan& plan = m_experiment.plan;
        RunRequest request =
            plan.isGuide() ? guideRequest(plan, trial)
                           : plan.requestAt(trial.levels, trial.overrides, subject.switches().cpus);
        m_experiment.keepLoadSizes(request.plan.loads);
        request.name = trialName(m_experiment, trial);
        m_controller = std::make_unique<RunController>(subject.connection(), m_database, request);
    } catch (const Failure& failure) {
        return failing()(failure);
    }
    connect(m_controller.get(), &RunController::changed, this, [this] {
        if (m_controller && m_controller->run()) {
            m_liveRun = m_controller->run();
            emit sampled();
        }
    });
    connect(
        m_controller.get(), &RunController::ended, this,
        [this, &subject, trial = std::move(trial)] { finishTrial(subject, trial); },
        Qt::QueuedConnection);
}

void Experimenter::finishTrial(ExperimentTarget& subject, Trial trial) {
    const auto controller = std::move(m_controller);
    const auto run = controller->run();
    if (const auto& failure = controller->failure()) {
        return failing()(*failure);
    }
    if (!run || (m_stopping && run->state != RunState::Finished)) {
        return restore(0);
    }
    trial.measuredBy(*run);
    // The effect of a dead load, or of a lost link that undid the changes, would be wrongly
    // attributed to the level.
    const auto lost = std::ranges::find_if(run->warnings, [](const Warning& warning) {
        return warning.id == "load-died" || warning.id == "cpu-offline";
    });
    const bool empty = trial.total.moments.samples == 0 && trial.thresholdNs == 0;
    if (lost != run->warnings.end() || empty || subject.wasLost()) {
        return failing()(brokenFailure("trial-spoilt",
                                       "Run " + std::to_string(run->id) +
                                           " is not a valid trial. " +
                                           (lost != run->warnings.end() ? lost->message
                                            : empty                     ? "It has no samples."
                                                    : "Its target was disconnected."),
                                       ""));
    }
    const auto record = [this, trial]() mutable {
        trial.took = Nanoseconds(m_trialClock.nsecsElapsed());
        m_database.ask(
            this,
            [id = m_experiment.id, trial](ExperimentStore store) { store.addTrial(id, trial); },
            [this, trial] {
                m_experiment.trials.push_back(trial);
                beginTrial();
            },
            failing());
    };
    subject.reset(record, failing());
}

void Experimenter::restore(std::size_t subject) {
    if (subject == m_subjects.size()) {
        return end();
    }
    announce("Restoring the target's settings");
    m_subjects[subject].restore([this, subject] { restore(subject + 1); }, failing(subject + 1));
}

void Experimenter::end() {
    const auto say = [this] {
        m_experiment.running = false;
        m_ended = true;
        m_trial.reset();
        m_liveRun.reset();
        m_targets.reset();
        announce("");
        emit ended();
    };
    if (!std::exchange(m_claimed, false)) {
        return say();
    }
    m_database.ask(
        this,
        [id = m_experiment.id, finished = m_experiment.isFinished()](ExperimentStore store) {
            store.releaseExperiment(id, finished);
        },
        say,
        [this, say](const Failure& failure) {
            m_failure = m_failure.value_or(failure);
            say();
        });
}

} // namespace latlab
