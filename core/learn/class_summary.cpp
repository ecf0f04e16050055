#include "core/learn/class_summary.h"

#include "agent/common/util/text.h"
#include "core/analysis/comparison.h"
#include "core/export/data.h"

namespace latlab {
namespace {

/// In a hunt each learner has another cause, so only their own record knows the right answer.
std::optional<bool> wasAsExpected(const LessonStep& step, const LearnerStep& result) {
    if (!step.suspects.empty()) {
        return result.firstWasRight;
    }
    return step.expectedChoices().empty() || result.firstChoice.empty()
               ? std::nullopt
               : std::optional(step.expects(result.firstChoice));
}

std::string stepRows(const LearnerResults& learner, const Lesson& lesson, const LessonStep& step) {
    const LearnerStep* found = learner.find(lesson, step);
    const LearnerStep result = found != nullptr ? *found : LearnerStep();
    const std::optional<bool> asExpected = wasAsExpected(step, result);
    const std::string start =
        join({textCell(learner.name), textCell(lesson.id), textCell(step.id),
              result.done ? "1" : "0", textCell(result.at), textCell(result.firstChoice),
              !asExpected   ? ""
              : *asExpected ? "1"
                            : "0",
              textCell(result.where), textCell(result.explanation)},
             ",");
    const auto number = [](std::optional<std::int64_t> ns) {
        return ns ? std::to_string(*ns) : "";
    };
    std::string rows;
    for (std::size_t i = 0; i < std::min(result.runs.size(), step.runs.size()); ++i) {
        const Statistics statistics = statisticsOf(result.runs[i].tally);
        rows += join({start, textCell(step.runs[i].name), std::to_string(statistics.samples),
                      number(statistics.p50Ns), number(statistics.p99Ns), number(statistics.maxNs)},
                     ",") +
                "\r\n";
    }
    return rows.empty() ? start + ",,,,,\r\n" : rows;
}

} // namespace

TextTable progressTable(const Course& course, Learners learners) {
    TextTable table{{"Learner", "Last step taken", "Steps done"}};
    for (std::size_t i = 0; i < course.lessons.size(); ++i) {
        table.front().push_back((course.lessons.size() > 5 ? "L" : "Lesson ") +
                                std::to_string(i + 1));
    }
    table.front().emplace_back("Saved");
    for (const LearnerResults& learner : learners) {
        auto& row = table.emplace_back(std::vector<std::string>{learner.name, "None", ""});
        std::string latest;
        std::size_t allDone = 0;
        std::size_t all = 0;
        for (const Lesson& lesson : course.lessons) {
            std::size_t done = 0;
            for (const LessonStep& step : lesson.steps) {
                const LearnerStep* result = learner.find(lesson, step);
                done += result != nullptr && result->done ? 1 : 0;
                if (result != nullptr && result->at >= latest) {
                    latest = result->at;
                    row[1] = "Lesson " + std::to_string(&lesson - course.lessons.data() + 1) +
                             ", " + step.title;
                }
            }
            row.push_back(done == lesson.steps.size() ? "✓"
                          : done == 0
                              ? "·"
                              : std::to_string(done) + '/' + std::to_string(lesson.steps.size()));
            allDone += done;
            all += lesson.steps.size();
        }
        row[2] = std::to_string(allDone) + " of " + std::to_string(all);
        row.push_back(localTime(learner.savedAt));
    }
    return table;
}

std::optional<Failure> otherCourseNotice(const Course& course, Learners learners) {
    std::vector<std::string> names;
    std::string title;
    for (const LearnerResults& learner : learners) {
        if (learner.course != course.title) {
            names.push_back(learner.name);
            title = learner.course;
        }
    }
    if (names.empty()) {
        return std::nullopt;
    }
    return usageFailure(
        "other-course",
        listText(names, 3) + " took " +
            (title.empty() ? "the built-in lessons" : "the course " + inQuotes(title)) +
            ". Only the steps of the lessons that are open now are shown.",
        title.empty() ? "Close the course to see all of their steps."
                      : "Open that course to see all of their steps.");
}

std::vector<int> firstChoiceCounts(const Lesson& lesson, const LessonStep& step,
                                   Learners learners) {
    // In a hunt each learner has another cause, so their choices cannot be added up.
    std::vector<int> counts(step.suspects.empty() ? step.choices.size() : 0);
    for (const LearnerResults& learner : learners) {
        const LearnerStep* result = learner.find(lesson, step);
        for (std::size_t i = 0; result != nullptr && i < counts.size(); ++i) {
            counts[i] += result->firstChoice == step.choices[i] ? 1 : 0;
        }
    }
    return counts;
}

Run histogramsOfClass(const Lesson& lesson, const LessonStep& step, Learners learners,
                      std::optional<std::size_t> position) {
    Run together;
    together.state = RunState::Finished;
    together.uuid = lesson.id + '/' + step.id + '/' + std::to_string(position.value_or(SIZE_MAX));
    together.plan.test = step.runs.empty() ? unknownTest : step.runs.front().test;
    for (const LearnerResults& learner : learners) {
        const LearnerStep* result = learner.find(lesson, step);
        for (std::size_t i = 0;
             result != nullptr && i < std::min(result->runs.size(), step.runs.size()); ++i) {
            if (position == i || (!position && i == together.series.size())) {
                const std::string quantity =
                    (together.series.empty() ? result->runs[i] : together.series.front())
                        .info.quantity;
                together.series.push_back(
                    {{std::to_string(together.series.size()),
                      position ? learner.name : letterOf(i) + "  " + step.runs[i].name,
                      quantity,
                      std::nullopt,
                      {}},
                     result->runs[i].tally});
            } else if (!position) {
                together.series[i].tally.merge(result->runs[i].tally);
            }
        }
    }
    return together;
}

std::string classCsv(const Course& course, Learners learners) {
    std::string csv =
        "learner,lesson,step,done,at,first_choice,as_expected,measured_on,explanation,run,"
        "samples,median_ns,p99_ns,max_ns\r\n";
    for (const LearnerResults& learner : learners) {
        for (const Lesson& lesson : course.lessons) {
            for (const LessonStep& step : lesson.steps) {
                csv += stepRows(learner, lesson, step);
            }
        }
    }
    return csv;
}

} // namespace latlab
