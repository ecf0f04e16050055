// The worksheet with its plots drawn, as HTML or PDF.
#pragma once

#include "core/learn/tutor.h"

namespace latlab::app {

std::string filledWorksheet(const Tutor& tutor, const LessonRuns& runs);
std::string pdfOfWorksheet(const std::string& html);

} // namespace latlab::app
