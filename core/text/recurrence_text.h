// Recurring spikes in words, with the usual suspects for their period.
#pragma once

#include "agent/common/wire/json.h"
#include "core/analysis/recurrence.h"

namespace latlab {

/// Whole sentences, or empty text if the spikes look random.
std::string recurrenceText(const Run& run);
/// The run's "recurring_spikes".
Json recurrenceJson(const Run& run);

} // namespace latlab
