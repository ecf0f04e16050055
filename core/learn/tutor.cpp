#include "core/learn/tutor.h"

#include "agent/common/util/text.h"
#include "core/learn/lesson_files.h"
#include "core/learn/lesson_store.h"
#include "core/store/run_reader.h"
#include "core/util/background.h"
#include "core/util/save_file.h"

#include <QDateTime>
#include <QFileInfo>
#include <QUuid>

namespace latlab {
namespace {

constexpr const char* folderPreference = "lesson_folder";
constexpr const char* coursePreference = "course";
constexpr const char* namePreference = "learner_name";
constexpr const char* idPreference = "learner_id";

std::string timeNow() {
    return QDateTime::currentDateTimeUtc().toString(Qt::ISODateWithMs).toStdString();
}

/// Empty if any of the runs was deleted.
std::vector<Run> storedViews(RunReader store, const LessonStep& step,
                             const std::vector<std::string>& uuids) {
    const bool isWhole = uuids.size() == step.runs.size() ||
                         (step.kind == LessonStep::Kind::Exercise && uuids.size() == 1);
    std::vector<Run> views;
    try {
        for (std::size_t i = 0; isWhole && i < uuids.size(); ++i) {
            views.push_back(lessonViewOf(
                step, i, store.loadRun(store.findRun(uuids[i]), RunReader::Detail::Statistics)));
        }
    } catch (const Failure&) {
        return {};
    }
    return views;
}

} // namespace

OnFailure Tutor::failing() {
    return [this](const Failure& failure) { emit failed(failure); };
}

void Tutor::load() {
    const auto adopt = [this](const auto& stored) {
        std::tie(m_folder, m_courseBytes, m_learner.name, m_learner.id, m_progress) = stored;
        readLessons();
    };
    m_database.ask(
        this,
        [](LessonStore store) {
            return std::tuple(store.preference(folderPreference),
                              store.preference(coursePreference), store.preference(namePreference),
                              store.preference(idPreference), store.lessonProgress());
        },
        adopt, [this](const Failure& failure) { // the lessons can still be read
            readLessons();
            emit failed(failure);
        });
}

void Tutor::readLessons() {
    const auto read = [folder = m_folder, bytes = m_courseBytes] {
        std::pair<Course, std::optional<Course>> both(loadCourse(folder), std::nullopt);
        try {
            both.second = bytes.empty() ? std::nullopt
                                        : std::optional(unpackCourse("The open course", bytes));
        } catch (const Failure& failure) {
            both.first.problems.push_back(failure);
        }
        return both;
    };
    const auto adopt = [this, reading = ++m_readings](const auto& both) {
        if (reading == m_readings) {
            std::tie(m_library, m_opened) = both;
            emit loaded();
        }
    };
    inBackground(this, read, adopt, failing());
}

void Tutor::prefer(const char* name, const std::string& value) {
    m_database.ask(
        this, [name, value](LessonStore store) { store.savePreference(name, value); }, [] {},
        failing());
}

void Tutor::useFolder(const std::string& folder) {
    prefer(folderPreference, m_folder = folder);
    load(); // an earlier load may still be on its way, with the old value
}

void Tutor::keepCourse(const std::string& bytes) {
    prefer(coursePreference, m_courseBytes = bytes);
    load();
}

void Tutor::openCourse(const std::string& path) {
    const auto read = [path] {
        std::string bytes = boundedFile(path, maxCourseKib);
        unpackCourse(QFileInfo(QString::fromStdString(path)).fileName().toStdString(), bytes);
        return bytes;
    };
    inBackground(
        this, read, [this](const std::string& bytes) { keepCourse(bytes); }, failing());
}

void Tutor::saveResults(const std::string& learnerName, const std::string& path,
                        const std::function<void()>& done) {
    prefer(namePreference, m_learner.name = printable(trimmed(learnerName), 80));
    if (m_learner.id.empty()) {
        prefer(idPreference,
               m_learner.id = QUuid::createUuid().toString(QUuid::WithoutBraces).toStdString());
    }
    fetchRuns({}, this, [this, path, done](const LessonRuns& runs) {
        LearnerResults results = resultsOf(course(), m_progress, runs);
        results.id = m_learner.id;
        results.name = m_learner.name;
        results.savedAt = timeNow();
        const auto save = [path, results] {
            saveFile(path, packResults(results));
            return true;
        };
        inBackground(
            this, save, [done](bool /*saved*/) { done(); }, failing());
    });
}

StepRecord Tutor::record(const Lesson& lesson, std::size_t step) const {
    const auto found = m_progress.find({lesson.id, lesson.steps.at(step).id});
    return found == m_progress.end() ? StepRecord() : found->second;
}

std::size_t Tutor::stepsDone(const Lesson& lesson) const {
    std::size_t count = 0;
    for (std::size_t step = 0; step < lesson.steps.size(); ++step) {
        count += record(lesson, step).done ? 1 : 0;
    }
    return count;
}

void Tutor::keep(const std::string& lessonId, const std::string& stepId, StepRecord record) {
    StepRecord& kept = m_progress[{lessonId, stepId}];
    record.done = record.done || kept.done; // a later attempt never undoes a finished step
    record.at = timeNow();
    record.firstChoice = kept.firstChoice.empty() ? record.choice : kept.firstChoice;
    record.firstWasRight = kept.firstChoice.empty() ? record.wasRight : kept.firstWasRight;
    kept = record;
    m_database.ask(
        this, [=](LessonStore store) { store.saveStep(lessonId, stepId, record); }, [] {},
        failing());
    emit changed();
}

void Tutor::read(const Lesson& lesson, std::size_t step) {
    if (lesson.steps.at(step).kind == LessonStep::Kind::Reading && !record(lesson, step).done) {
        keep(lesson.id, lesson.steps[step].id, {.done = true});
    }
}

void Tutor::answer(const Lesson& lesson, std::size_t step, std::size_t choice) {
    if (lesson.steps.at(step).kind == LessonStep::Kind::Question) {
        keep(lesson.id, lesson.steps[step].id, judgeAnswer(lesson.steps[step], choice));
    } else if (const auto judged =
                   lesson.steps[step].suspects.empty()
                       ? std::nullopt
                       : judgeAccusation(lesson.steps[step], record(lesson, step), choice)) {
        keep(lesson.id, lesson.steps[step].id, *judged);
    }
}

void Tutor::carryOut(const Lesson& lesson, std::size_t step, std::shared_ptr<Connection> target,
                     Attempt attempt) {
    if (isBusy()) {
        throw usageFailure("busy", "Another step is being measured.", "Wait for it, or stop it.");
    }
    if (lesson.steps.at(step).predicts() && !lesson.steps[step].question.empty() &&
        !attempt.prediction) {
        throw usageFailure("no-prediction", "Make a prediction first.",
                           "A wrong prediction has no penalty.");
    }
    m_claim = m_access.claim({target->target().name}, TargetAccess::Use::Foreground,
                             [this] { m_runner->stop(); });
    m_runner = std::make_unique<StepRunner>(std::move(target), m_database, lesson, step,
                                            std::move(attempt));
    connect(m_runner.get(), &StepRunner::changed, this, &Tutor::changed);
    connect(m_runner.get(), &StepRunner::ended, this, [this] {
        m_claim.reset();
        if (const auto& record = m_runner->record()) {
            keep(m_runner->lessonId(), m_runner->step().id, *record);
        }
        emit busyChanged();
        emit changed();
    });
    emit busyChanged();
    emit changed();
}

void Tutor::reset() {
    const auto forget = [this] {
        m_progress.clear();
        if (!isBusy()) {
            m_runner.reset();
        }
        emit loaded();
    };
    m_database.ask(
        this, [](LessonStore store) { store.resetProgress(); }, forget, failing());
}

void Tutor::fetchRuns(const std::string& lessonId, QObject* asker,
                      const std::function<void(const LessonRuns&)>& done) {
    std::vector<Lesson> lessons;
    std::ranges::copy_if(course().lessons, std::back_inserter(lessons), [&](const Lesson& lesson) {
        return lessonId.empty() || lesson.id == lessonId;
    });
    const auto fetch = [lessons, progress = m_progress](Database& database) {
        LessonRuns runs;
        for (const Lesson& lesson : lessons) {
            for (const LessonStep& step : lesson.steps) {
                if (const auto record = progress.find({lesson.id, step.id});
                    record != progress.end()) {
                    runs[record->first] = storedViews(database, step, record->second.runs);
                }
            }
        }
        return runs;
    };
    m_database.ask(asker, fetch, done, failing());
}

} // namespace latlab
