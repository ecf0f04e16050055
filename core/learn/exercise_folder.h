// Where a learner's program is kept, so that any editor can open it.
#pragma once

#include "core/learn/lesson.h"

namespace latlab {

/// In the lab's data folder. The ids have only letters, digits and hyphens.
std::string draftPath(const std::string& lessonId, const std::string& stepId);

/// The first call writes the program as handed out, and "lab.h" beside it.
std::string readDraft(const std::string& path, const Exercise& exercise);

} // namespace latlab
