// What a learner has done, as text that stays valid when the lesson or the runs are deleted.
#pragma once

#include "core/text/run_text.h"

namespace latlab {

struct StepRecord {
    bool done = false;
    std::string at{};               ///< ISO 8601 in UTC.
    std::string choice{};           ///< The learner's answer or prediction.
    std::optional<bool> wasRight{}; ///< Absent if the measurement did not decide.
    std::string explanation{};
    std::string where{};
    TextTable table{};
    std::vector<Warning> warnings{};
    std::vector<std::string> runs{}; ///< Their UUIDs.
    TypedSettings chosen{};
    std::string firstChoice{}; ///< The one made before any result was seen.
    std::optional<bool> firstWasRight{};

    bool operator==(const StepRecord&) const = default;
};

/// By the ids of the lesson and the step.
using LessonProgress = std::map<std::pair<std::string, std::string>, StepRecord>;

std::string recordText(const StepRecord& record);
/// Throws std::exception for text that recordText did not write.
StepRecord parseRecord(const std::string& text);

/// The result of the learner's choice, in a sentence; empty if there was no choice.
std::string choiceSentence(const StepRecord& record, bool wasPrediction);

} // namespace latlab
