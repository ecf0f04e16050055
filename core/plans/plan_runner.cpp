#include "core/plans/plan_runner.h"

#include "core/experiment/qualification.h"
#include "core/util/wording.h"

namespace latlab {

PlanRunner::PlanRunner(std::vector<std::shared_ptr<Connection>> connections, TargetAccess& access,
                       DatabaseThread& database, PlanRun run)
    : m_connections(std::move(connections)), m_access(access), m_database(database),
      m_run(std::move(run)) {
    const bool isNew = m_run.id() == 0;
    for (std::size_t i = 0; i < m_run.results.size(); ++i) {
        Experiment& result = m_run.results[i];
        if (result.running || access.isInUse(result.plan.target)) {
            throw usageFailure("busy", displayName(result.plan.target) + " is in use.",
                               "Stop its run first.");
        }
        if (isNew) {
            result.startedAt =
                QDateTime::currentDateTimeUtc().toString(Qt::ISODateWithMs).toStdString();
            result.targets = {m_connections.at(i)->target()};
        }
    }
    m_database.ask(
        this,
        [isNew, run = m_run](QualificationStore store) {
            return isNew ? store.createPlanRun(run.results) : run;
        },
        [this](PlanRun stored) {
            m_run = std::move(stored);
            begin();
        },
        [this](const Failure& failure) {
            m_failure = failure;
            follow();
        });
}

void PlanRunner::begin() {
    m_experimenters.resize(m_run.results.size());
    for (std::size_t i = 0; i < m_run.results.size() && !m_stopping; ++i) {
        try {
            if (!m_run.results[i].isFinished()) {
                m_experimenters[i] = std::make_unique<Experimenter>(
                    std::vector{m_connections.at(i)}, m_access, m_database, m_run.results[i]);
                connect(m_experimenters[i].get(), &Experimenter::changed, this,
                        &PlanRunner::follow);
                connect(m_experimenters[i].get(), &Experimenter::sampled, this,
                        &PlanRunner::sampled);
            }
        } catch (const Failure& failure) {
            m_run.results[i].plan.qualification.value().trouble = failure;
        }
    }
    follow();
}

void PlanRunner::stop() {
    m_stopping = true;
    for (std::size_t i = 0; i < m_experimenters.size(); ++i) {
        if (workOn(i) != nullptr) {
            m_experimenters[i]->stop();
        }
    }
}

const Experimenter* PlanRunner::workOn(std::size_t position) const {
    const Experimenter* work =
        position < m_experimenters.size() ? m_experimenters[position].get() : nullptr;
    return work == nullptr || work->hasEnded() ? nullptr : work;
}

void PlanRunner::follow() {
    bool isWorking = false;
    for (std::size_t i = 0; i < m_experimenters.size(); ++i) {
        if (const auto& work = m_experimenters[i]) {
            m_run.results[i] = work->experiment();
            m_run.results[i].plan.qualification.value().trouble = work->failure();
            isWorking = isWorking || !work->hasEnded();
        }
    }
    const bool isEnding = !isWorking && !std::exchange(m_ended, true);
    emit changed();
    if (isEnding) {
        emit ended();
    }
}

Progress PlanRunner::progress() const {
    double wholeNs = 1;
    double leftNs = 0;
    for (std::size_t i = 0; i < m_run.results.size(); ++i) {
        const Experimenter* work = workOn(i);
        double ownWholeNs = 0;
        double ownLeftNs = 0;
        int number = 0;
        for (const StepOutcome& outcome : stepOutcomesOf(m_run.results[i])) {
            const auto lengthNs =
                static_cast<double>(lengthOf(outcome.step->run.request()).count());
            ++number;
            const bool isLive = work != nullptr && work->liveRun() && work->trial() &&
                                work->trial()->round == number;
            ownWholeNs += lengthNs;
            ownLeftNs +=
                outcome.isDone || work == nullptr
                    ? 0
                    : lengthNs *
                          (1 - (isLive ? progressOf(*work->liveRun()).fraction.value_or(0) : 0));
        }
        wholeNs = std::max(wholeNs, ownWholeNs);
        leftNs = std::max(leftNs, ownLeftNs);
    }
    return {1 - leftNs / wholeNs,
            "About " + roughLength(static_cast<std::int64_t>(std::max(leftNs, 1e9))) + " left"};
}

} // namespace latlab
