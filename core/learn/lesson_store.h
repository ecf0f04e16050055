// A learner's progress, and preferences such as the trainer's folder of lessons.
#pragma once

#include "core/learn/progress.h"
#include "core/store/database.h"

namespace latlab {

class LessonStore : public Store {
public:
    using Store::Store;

    LessonProgress lessonProgress();
    void saveStep(const std::string& lesson, const std::string& step, const StepRecord& record);
    void resetProgress();

    /// Empty text if it was never set.
    std::string preference(const std::string& name);
    void savePreference(const std::string& name, const std::string& value);
};

} // namespace latlab
