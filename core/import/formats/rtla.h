// What rtla's hist and top modes share.
#pragma once

#include "core/import/job.h"

namespace latlab {

/// A timerlat series for one stage of a wake-up: 0 for the IRQ, 1 for the thread, 2 for user space.
SeriesDraft timerlatSeries(int cpu, std::size_t stage);

/// Orders the series, checks them, and adds the run. They are in nanoseconds.
void addRtlaRun(ImportJob& job, RunDraft draft, bool isNoise);

/// The warning for a line with which rtla says that its results lack samples.
std::optional<Warning> rtlaLossIn(std::string_view line);

} // namespace latlab
