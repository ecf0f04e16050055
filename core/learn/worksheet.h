// The worksheet as one standalone HTML document: filled in, blank, or with the answers.
#pragma once

#include "core/learn/course.h"
#include "core/learn/progress.h"

namespace latlab {

/// A PNG file's bytes for each experiment that has a plot.
using WorksheetPlots = std::map<LessonProgress::key_type, std::string>;

/// It has the lessons that were begun, and uses only HTML that Qt can also print.
std::string worksheetHtml(const Course& course, const LessonProgress& progress,
                          const WorksheetPlots& plots);

using HtmlOfMarkdown = std::function<std::string(const std::string&)>;
/// For printing, with room to write. The trainer's version has the answers and the timings instead.
std::string handoutHtml(const Course& course, bool withAnswers, const HtmlOfMarkdown& htmlOf);

} // namespace latlab
