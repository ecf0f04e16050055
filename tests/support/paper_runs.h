// Made-up runs for figures: three kernels, each under two loads.
#pragma once

#include "core/model/run.h"

namespace latlab::test {

/// Stores them as the runs 1 to 6, by kernel and then by load. Each has two CPUs and a deadline of
/// 100 µs. Run N has a maximum of N times 50 µs on CPU 1, and of 40 µs on CPU 0.
void storePaperRuns();

/// The words of a PDF file, each with its page and its box in points.
struct PdfWord {
    std::string text;
    int page = 0;
    double left = 0;
    double top = 0;
    double right = 0;
    double bottom = 0;
};
std::vector<PdfWord> wordsInPdf(const std::string& path);
/// Its text with single spaces between the words. Page zero stands for all.
std::string textOfPdf(const std::string& path, int page = 0);

} // namespace latlab::test
