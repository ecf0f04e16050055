// The results that are specific to each test, beyond the statistics that all tests have.
#pragma once

#include "core/model/run.h"

namespace latlab {

/// What the samples are, such as "latency" or "switch time".
std::string quantityOf(const Run& run);
/// Whether the samples can be negative as well as positive.
bool isSigned(const Run& run);
/// "From ... to ...", without a full stop; empty for an unknown test.
std::string timedText(const std::string& test);

/// The agent's metrics, and those that follow from the samples.
Metrics metricsOf(const Run& run);

/// The answers or packets that were lost or late, and the same as "3 answers".
std::uint64_t unansweredCount(const Run& run);
std::string unansweredText(const Run& run);

/// A short description of an event, such as a mark or a pendulum's fall.
std::string eventText(const Event& event);

/// The event that names the task with a recording's worst wait, or null.
const Event* worstTaskOf(const Run& run);

/// The test's own results as a sentence, or empty text.
std::string testSentence(const Run& run);
/// A sentence on the run's worst bursts of misses and overruns. Empty if it had none.
std::string burstsText(const Run& run);

} // namespace latlab
