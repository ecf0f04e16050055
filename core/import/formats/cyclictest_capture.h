// All that a text says of one cyclictest run: its screens, its -v stream and its histogram. The
// most complete of these is used, and they are never added together.
#pragma once

#include "core/import/formats/cyclictest_histogram.h"

namespace latlab {

/// Values are in the file's unit, which is microseconds or, under -N, nanoseconds.
struct CyclictestCapture {
    /// A thread's line "T: 0 (1234) P:80 I:1000 C: 10 Min: 4 Act: 5 Avg: 6 Max: 9", by its labels.
    using Summary = std::map<std::string, double>;

    struct Stream {
        SampleCounter counter;
        std::int64_t lastCycle = -1;
        std::int64_t lastPrinted = 0; ///< The number that the last line had.
    };

    RunDraft draft{"cyclictest", "timer"};
    std::map<int, Summary> summaries;
    std::map<int, Stream> streams;
    std::size_t gapLine = 0; ///< The first sign that the streams lack a sample.
    std::map<int, std::int64_t> printedIntervalsNs; ///< By the lines "Thread 0 Interval: 1500".
    CyclictestHistogram histogram;
    std::int64_t histogramSize = 0; ///< From a command line above.
    std::optional<std::int64_t> unitNs;
    /// From a command line above, which may be truncated or belong to another run.
    std::optional<std::int64_t> likelyUnitNs;
    double breakThread = 0;
    double breakValue = 0; ///< The sample that stopped the run, after the last screen.
    /// The lab's own "# latlab name = values".
    std::map<std::string, std::string> comments;
    std::size_t line = 0; ///< The last line that had results.
};

void addCapture(ImportJob& job, CyclictestCapture capture);

} // namespace latlab
