// The result of a step's measurement or check. These are pure functions.
#pragma once

#include "core/learn/lesson.h"
#include "core/learn/progress.h"

#include <span>

namespace latlab {

/// A run with only the series that the lesson asks about. Throws if it has no such series.
Run lessonViewOf(const LessonStep& step, std::size_t position, Run run);

/// A row for each planned run, with dashes for those that are still to come.
TextTable experimentTable(const LessonStep& step, std::span<const Run> views);

/// The runs, where they were made, and the warnings that a learner needs.
StepRecord recordOfRuns(std::span<const Run> views);
/// The first whose condition holds.
const LessonOutcome& outcomeOf(const LessonStep& step, std::span<const Run> views);
StepRecord judgeExperiment(const LessonStep& step, std::span<const Run> views,
                           std::optional<std::size_t> prediction);
StepRecord judgeCheck(const LessonStep& step, const std::vector<Finding>& findings,
                      const std::string& where);
/// The record of a hunt's runs, which holds the hidden cause until the learner names one.
StepRecord withCause(const LessonStep& step, StepRecord record, std::size_t cause);
/// Nothing if the runs have not been made.
std::optional<StepRecord> judgeAccusation(const LessonStep& step, StepRecord record,
                                          std::size_t accused);
StepRecord judgeAnswer(const LessonStep& step, std::size_t answer);

/// Whether the step needs a real-time policy, or tracing, that a target with these facts does not
/// grant.
bool lacksRights(const LessonStep& step, const Facts& facts);

/// Such as "This computer (PREEMPT_DYNAMIC, a virtual machine)".
std::string placeText(const std::string& target, const Facts& facts);

} // namespace latlab
