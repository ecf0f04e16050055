#include "core/learn/step_runner.h"

#include "core/analysis/comparison.h"
#include "core/analysis/verdict.h"
#include "core/learn/exercise_judging.h"
#include "core/model/target_facts.h"
#include "core/util/background.h"

#include <QRandomGenerator>

namespace latlab {

StepRunner::StepRunner(std::shared_ptr<Connection> target, DatabaseThread& database,
                       const Lesson& lesson, std::size_t step, Attempt attempt)
    : m_target(std::move(target)), m_database(database), m_lessonId(lesson.id),
      m_step(lesson.steps.at(step)), m_attempt(std::move(attempt)), m_runCount(m_step.runs.size()) {
    if (m_step.kind == LessonStep::Kind::Exercise) {
        m_attempt.durationFactor = 1;
        m_runCount = m_attempt.program == m_step.exercise.program ? 1 : 2;
    }
    if (!m_step.suspects.empty()) {
        m_attempt.prediction.reset();
        m_cause = QRandomGenerator::global()->bounded(static_cast<int>(m_step.suspects.size()));
        for (LessonRun& run : m_step.runs) {
            run.loads.push_back(m_step.suspects[*m_cause].load);
        }
    }
    connect(m_target.get(), &Connection::changed, this, &StepRunner::followConnection);
    later([this] {
        for (const LessonRun& run : m_step.runs) { // reject a wrong choice before any run starts
            std::ignore = run.request({0, 1}, m_attempt.chosen, m_attempt.durationFactor, run.name);
        }
        reach();
    });
}

void StepRunner::later(const std::function<void()>& work) {
    const auto guarded = [this, work] {
        try {
            if (!m_ended) {
                work();
            }
        } catch (const Failure& failure) {
            end(failure);
        }
    };
    QMetaObject::invokeMethod(this, guarded, Qt::QueuedConnection);
}

void StepRunner::stop() {
    m_stopping = true; // a run that is being stored ignores a stop
    m_controller ? m_controller->stop() : end(std::nullopt);
}

void StepRunner::reach() {
    if (const auto instead = m_step.boardInPlaceOf(m_target->target(), m_target->facts())) {
        for (LessonRun& run : m_step.runs) {
            run.board = run.board.value_or(*instead);
        }
    }
    const auto board = m_step.runs.empty() ? std::nullopt : planned().board;
    const bool wasTuned = m_checklist != nullptr;
    m_checklist.reset();
    if (!board || !m_board || wasTuned || m_board->target() != board->target()) {
        m_board = board ? std::make_unique<Connection>(board->target()) : nullptr;
        if (m_board) {
            connect(m_board.get(), &Connection::changed, this, &StepRunner::followConnection);
        }
    }
    m_waiting = true;
    connection().open();
    followConnection();
}

void StepRunner::followConnection() {
    if (!m_waiting) {
        return;
    }
    const Connection::State state = connection().state();
    m_waiting = state == Connection::State::Connecting;
    if (state == Connection::State::Ready) {
        later([this] { proceed(); });
    } else if (!m_waiting) {
        later([this, failure = connection().failure()] { end(failure); });
    }
    emit changed();
}

void StepRunner::proceed() {
    if (!m_board &&
        m_step.boardInPlaceOf(m_target->target(), m_target->facts())) { // its facts were not known
        reach();
    } else if (m_step.runs.empty() || !planned().tune.empty()) {
        check();
    } else if (m_step.kind == LessonStep::Kind::Exercise && m_executables.empty()) {
        compile();
    } else {
        startRun();
    }
}

void StepRunner::compile() {
    const auto both = [facts = connection().facts(), given = m_step.exercise.program,
                       own = m_attempt.program] {
        const Compiled learners = compileFor(facts, own);
        return std::pair(own == given || learners.executable.empty() ? learners
                                                                     : compileFor(facts, given),
                         learners);
    };
    const auto take = [this](const std::pair<Compiled, Compiled>& compiled) {
        const auto& [given, learners] = compiled;
        m_diagnostics = learners.diagnostics;
        m_executables = {given.executable, learners.executable};
        if (learners.executable.empty()) {
            end(usageFailure("does-not-compile", "The program does not compile.",
                             "The errors are marked at their lines."));
        } else if (given.executable.empty()) {
            end(badLesson("The program as handed out does not compile: " +
                              given.diagnostics.front().message,
                          "Tell the lesson's author."));
        }
        later([this] { startRun(); });
    };
    emit changed();
    inBackground(this, both, take, [this](const Failure& failure) { end(failure); });
}

void StepRunner::check() {
    const CpuList cpus = usableCpusOf(connection().facts());
    m_checklist = std::make_unique<Checklist>(connection(), m_database);
    connect(m_checklist.get(), &Checklist::changed, this, [this] {
        if (!m_checklist->isBusy()) {
            later([this] { followChecklist(); });
        }
    });
    m_checklist->check({m_step.runs.empty() || cpus.empty() ? CpuList() : CpuList{cpus.back()}});
}

void StepRunner::followChecklist() {
    if (const auto& failure = m_checklist->failure()) {
        return end(failure);
    }
    const Report& report = *m_checklist->report();
    if (m_step.runs.empty()) {
        m_record = judgeCheck(m_step, report.findings,
                              placeText(displayName(m_target->target().name), m_target->facts()));
        end(std::nullopt);
    } else if (!m_checklist->outcomes()) {
        m_checklist->change({Apply{report.changesFor(planned().tune)}});
    } else if (report.tuningFor(planned().tune).empty()) {
        end(targetFailure("change-refused",
                          "The practice board accepted none of the lesson's fixes, so there is "
                          "nothing to compare.",
                          ""));
    } else {
        startRun();
    }
}

void StepRunner::startRun() {
    RunRequest request =
        planned().request(usableCpusOf(connection().facts()), m_attempt.chosen,
                          m_attempt.durationFactor, m_step.title + ": " + planned().name);
    request.executable = m_executables.empty() ? "" : m_executables.at(m_views.size());
    m_controller = std::make_unique<RunController>(connection(), m_database, request);
    connect(m_controller.get(), &RunController::changed, this, &StepRunner::changed);
    connect(m_controller.get(), &RunController::ended, this,
            [this] { later([this] { finishRun(); }); });
    emit runBegan(m_controller.get());
}

void StepRunner::finishRun() {
    const auto run = m_controller->run();
    const auto failure = m_controller->failure();
    m_controller.reset();
    if (!run || failure || run->state != RunState::Finished) {
        return end(failure);
    }
    m_views.push_back(lessonViewOf(m_step, m_views.size(), *run));
    if (m_views.size() < m_runCount) {
        return m_stopping ? end(std::nullopt) : reach();
    }
    m_record = m_step.kind == LessonStep::Kind::Exercise
                   ? judgeExercise(m_step, m_views)
                   : judgeExperiment(m_step, m_views, m_attempt.prediction);
    m_record->chosen = m_attempt.chosen;
    if (m_cause) {
        m_record = withCause(m_step, *m_record, *m_cause);
    }
    end(std::nullopt);
}

void StepRunner::end(std::optional<Failure> failure) {
    if (std::exchange(m_ended, true)) {
        return;
    }
    if (failure && !m_board &&
        (failure->id == "policy-refused" || failure->id == "test-unavailable" ||
         failure->id == "no-such-cpu")) {
        failure->fix = "A practice board with two CPUs can do this step. " + failure->fix;
    }
    m_failure = std::move(failure);
    m_waiting = false;
    m_checklist.reset();
    m_board.reset();
    emit ended();
}

std::vector<Run> StepRunner::views() const {
    std::vector<Run> views = m_views;
    if (const auto run = m_controller ? m_controller->run() : nullptr) {
        try {
            views.push_back(lessonViewOf(m_step, m_views.size(), *run));
        } catch (const Failure&) { // the end of the run reports it
            return views;
        }
    }
    return views;
}

Preparation StepRunner::progress() const {
    if (m_views.size() >= m_runCount) {
        return {m_waiting ? "Connecting…" : "Checking…", 0.5};
    }
    const auto run = m_controller ? m_controller->run() : nullptr;
    const Preparation& preparation = connection().preparation();
    const double fraction = run ? progressOf(*run).fraction.value_or(0) : 0;
    const std::string doing = run                         ? "Measuring"
                              : !preparation.text.empty() ? preparation.text
                              : m_waiting                 ? "Connecting"
                              : m_checklist               ? "Tuning the board"
                              : m_step.kind == LessonStep::Kind::Exercise && m_executables.empty()
                                  ? "Compiling"
                                  : "Starting";
    return {"Run " + letterOf(m_views.size()) + ", " + planned().name + ". " + doing + "…",
            preparation.text.empty()
                ? (static_cast<double>(m_views.size()) + fraction) / static_cast<double>(m_runCount)
                : preparation.fraction};
}

} // namespace latlab
