// What each test has to say beyond the figures that all share.
#pragma once

#include "core/lab/run.h"

namespace latlab {

/// What the samples are, such as "latency" or "switch time".
std::string quantityOf(const Run& run);
/// Whether they lie on both sides of zero.
bool isSigned(const Run& run);
/// "From ... to ...", without a full stop; empty for an unknown test.
std::string stretchText(const std::string& test);

/// The agent's metrics, and those that follow from the samples.
Metrics metricsOf(const Run& run);

/// The answers or packets that were lost or late, and the same as "3 answers".
std::uint64_t unansweredCount(const Run& run);
std::string unansweredText(const Run& run);

/// What a mark, a fall or the like says, in a few words.
std::string eventText(const Event& event);

/// The event that names the task with a recording's worst wait, or null.
const Event* worstTaskOf(const Run& run);

/// The test's own figures in words, or empty text.
std::string testSentence(const Run& run);

} // namespace latlab
