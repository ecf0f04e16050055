// The worksheet with its plots drawn, as HTML or PDF.
#pragma once

#include "core/learn/tutor.h"

namespace latlab::app {

std::string worksheetFile(const Tutor& tutor, const LessonRuns& runs, bool asPdf);

} // namespace latlab::app
