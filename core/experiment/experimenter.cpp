#include "core/experiment/experimenter.h"

#include "agent/common/util/text.h"
#include "core/experiment/boots.h"
#include "core/experiment/experiment_store.h"
#include "core/experiment/experiment_text.h"
#include "core/experiment/guide.h"
#include "core/experiment/qualification_store.h"

#include <QDateTime>
#include <QRandomGenerator>

namespace latlab {

Experimenter::Experimenter(const std::vector<std::shared_ptr<Connection>>& connections,
                           TargetAccess& access, DatabaseThread& database, Experiment experiment)
    : m_database(database), m_experiment(std::move(experiment)),
      m_targets(access.claim(m_experiment.plan.targets(),
                             m_experiment.plan.qualification ? TargetAccess::Use::Background
                                                             : TargetAccess::Use::Foreground,
                             [this] { stop(); })) {
    if (m_experiment.plan.reboots() && !m_experiment.mayReboot) {
        throw usageFailure("not-confirmed", "Nothing was rebooted.",
                           "Answer yes on a terminal, or pass --yes.");
    }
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
        } else if (m_failure && subject > 0 && m_experiment.plan.reboots()) {
            m_failure->fix +=
                " The target could not be booted as it was at the start: " + failure.message;
        }
        restore(subject);
    };
}

void Experimenter::announce(std::string activity) {
    m_activity = std::move(activity);
    emit changed();
}

void Experimenter::stop() {
    const bool wasStopping = std::exchange(m_stopping, true);
    if (m_controller) {
        m_controller->stop();
    }
    for (const ExperimentTarget& subject : m_subjects) {
        if (Rebooter* rebooter = subject.rebooter(); rebooter != nullptr && rebooter->isBusy()) {
            wasStopping
                ? rebooter->giveUp()
                : announce("Stopping after this reboot. Stop again to leave the target as it is");
        } else if (subject.connection().state() == Connection::State::Connecting) {
            subject.connection().close();
        }
    }
}

void Experimenter::prepare(std::size_t subject) {
    if (m_stopping) {
        return restore(0);
    }
    if (subject == m_subjects.size()) {
        if (const auto& trials = m_experiment.trials;
            m_experiment.plan.qualification && !trials.empty() &&
            trials.front().kernel !=
                fact(m_subjects.front().connection().facts(), "kernel_release")) {
            return failing()(targetFailure("target-changed",
                                           "The target no longer runs " + trials.front().kernel +
                                               ", on which the plan began.",
                                           "Run the plan from its start."));
        }
        return m_experiment.id == 0 ? store() : savePlan([this] { beginTrial(); });
    }
    announce(m_experiment.plan.qualification
                 ? m_activity
                 : "Checking " + displayName(m_subjects[subject].connection().target().name));
    try {
        m_subjects[subject].prepare(
            m_experiment.plan, m_experiment.id == 0, [this, subject] { prepare(subject + 1); },
            [this](const Failure& failure) {
                failing()(m_experiment.id == 0 || m_experiment.plan.qualification
                              ? outsideRun(failure)
                              : failure);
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
    if (plan.reboots() && std::exchange(m_boot, bootOf(plan, *trial)) != bootOf(plan, *trial)) {
        const BootChoice choice = bootChoiceAt(plan, trial->levels);
        announce("Rebooting with " + bootText(choice));
        return subject->reboot(
            plan, choice, [this] { beginTrial(); }, failing());
    }
    m_isAttemptStored = false;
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
            plan.qualification
                ? plan.qualification->plan.steps.at(static_cast<std::size_t>(trial.round) - 1)
                      .run.request()
            : plan.isGuide()
                ? guideRequest(plan, trial)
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
            // If the lab is killed, the plan must still know what this attempt has measured.
            if (m_experiment.plan.qualification && m_trial && m_liveRun->id != 0 &&
                !std::exchange(m_isAttemptStored, true)) {
                Trial begun = *m_trial;
                begun.run = m_liveRun->id;
                m_database.ask(
                    this,
                    [id = m_experiment.id, begun](ExperimentStore store) {
                        store.addTrial(id, begun);
                    },
                    [] {}, [](const Failure& /*storedAgainAtItsEnd*/) {});
            }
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
    const std::optional<Failure> failure = controller->failure();
    const auto proceed = [this, failure] { failure ? failing()(*failure) : beginTrial(); };
    if (m_experiment.plan.qualification && run && run->id != 0) {
        trial.measuredBy(*run);
        m_stopping = m_stopping || run->state == RunState::Stopped;
        return record(trial, proceed);
    }
    const bool isCandidate =
        m_experiment.plan.seeksLoad && trial.levels.front() > 0 && !subject.wasLost();
    if (failure) {
        return isCandidate && !run && failure->id != "busy" &&
                       failure->kind != Failure::Kind::Broken
                   ? leaveOut(trial, failure->message)
                   : proceed();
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
    if (isCandidate && lost != run->warnings.end() && lost->id == "load-died") {
        return leaveOut(trial, lost->message);
    }
    if (lost != run->warnings.end() || empty || subject.wasLost()) {
        return failing()(brokenFailure("trial-spoilt",
                                       "Run " + std::to_string(run->id) +
                                           " is not a valid trial. " +
                                           (lost != run->warnings.end() ? lost->message
                                            : empty                     ? "It has no samples."
                                                    : "Its target was disconnected."),
                                       ""));
    }
    subject.reset([this, trial, proceed] { record(trial, proceed); }, failing());
}

void Experimenter::record(Trial trial, const std::function<void()>& then) {
    trial.took = Nanoseconds(m_trialClock.nsecsElapsed());
    const auto add = [id = m_experiment.id, plan = m_experiment.plan, trial](Database& database) {
        Trial whole =
            plan.qualification ? QualificationStore(database).compared(id, plan, trial) : trial;
        ExperimentStore(database).addTrial(id, whole);
        return whole;
    };
    m_database.ask(
        this, add,
        [this, then](const Trial& added) {
            m_experiment.trials.push_back(added);
            then();
        },
        failing());
}

void Experimenter::leaveOut(const Trial& trial, const std::string& reason) {
    ExperimentPlan& plan = m_experiment.plan;
    plan.leftOut[plan.factors.front().levels.at(trial.levels.front())] = reason;
    savePlan([this] { beginTrial(); });
}

void Experimenter::savePlan(const std::function<void()>& then) {
    m_database.ask(
        this,
        [id = m_experiment.id, plan = m_experiment.plan](ExperimentStore store) {
            store.savePlan(id, plan);
        },
        then, failing());
}

void Experimenter::restore(std::size_t subject) {
    if (subject == m_subjects.size()) {
        return end();
    }
    announce(m_experiment.plan.qualification ? "Storing the result"
             : m_experiment.plan.reboots()   ? "Restoring what the target ran at the start"
                                             : "Restoring the target's settings");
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
    if (auto& qualification = m_experiment.plan.qualification) {
        qualification->trouble = m_failure;
    }
    m_database.ask(
        this,
        [id = m_experiment.id, plan = m_experiment.plan,
         finished = m_experiment.isFinished()](ExperimentStore store) {
            store.releaseExperiment(id, finished);
            if (plan.qualification) {
                store.savePlan(id, plan);
            }
        },
        say,
        [this, say](const Failure& failure) {
            m_failure = m_failure.value_or(failure);
            say();
        });
}

std::vector<std::shared_ptr<Connection>> connectionsOf(const Experiment& experiment,
                                                       TargetList& targets) {
    std::vector<std::shared_ptr<Connection>> connections;
    for (const std::string& name : experiment.plan.targets()) {
        const auto listed = targets.indexOf(name);
        const auto stored = std::ranges::find(experiment.targets, name, &Target::name);
        if (!listed && stored == experiment.targets.end()) {
            throw usageFailure("unknown-target", "There is no target named " + inQuotes(name) + ".",
                               "Use the names in the sidebar, and \"local\" for this computer.");
        }
        connections.push_back(listed ? targets.all()[*listed] : targets.admit(*stored));
    }
    return connections;
}

} // namespace latlab
