// A learner's predictions, results and explanations, as one standalone HTML document.
#pragma once

#include "core/learn/course.h"
#include "core/learn/progress.h"

namespace latlab {

/// A PNG file's bytes for each experiment that has a plot.
using WorksheetPlots = std::map<LessonProgress::key_type, std::string>;

/// It has the lessons that were begun, and uses only HTML that Qt can also print.
std::string worksheetHtml(const Course& course, const LessonProgress& progress,
                          const WorksheetPlots& plots);

} // namespace latlab
