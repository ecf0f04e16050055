// Which runs can continue without the desktop, and why others cannot.
#pragma once

#include "core/model/run_request.h"

namespace latlab {

/// The length of a detached run that is given none.
inline constexpr std::chrono::hours detachedLength{24};

/// Absent if the run can be detached.
std::optional<Failure> whyNotDetached(const RunRequest& request, const Target& target);

/// Whether the run is known to last over ten minutes.
bool isLong(const RunPlan& plan);

/// Warns if this target would end a detached run together with the login that started it.
std::optional<Warning> logoutWarning(const Facts& facts);

/// Explains why the agent on `asked` has no record of the run. Only a failure of the kind Broken
/// means that the run is over; otherwise it may be on another board or disk, or another user's.
Failure whyRecordIsGone(const Run& run, const Target& asked, const Facts& facts);

/// Notes in a new run how to reconnect to it, and gives it a length if it has none.
void markDetached(Run& run, const Target& target, const std::string& folder);

/// The request of another desktop, rebuilt from the agent's record of the run.
RunRequest requestBehind(const Start& start, const std::string& folder);

} // namespace latlab
