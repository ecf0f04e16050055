// Which runs can go on without the desktop, and what stands in their way.
#pragma once

#include "core/lab/run_request.h"

namespace latlab {

/// What a detached run lasts if it is given no length.
inline constexpr std::chrono::hours detachedLength{24};

/// Nothing if it can be detached.
std::optional<Failure> whyNotDetached(const RunRequest& request, const Target& target);

/// Whether it is known to last over ten minutes.
bool isLong(const RunPlan& plan);

/// If this target would end a detached run together with the login that started it.
std::optional<Warning> logoutWarning(const Facts& facts);

/// What it means that the agent on `asked` has no record of the run. Only a failure of the kind
/// Broken says that the run is over; otherwise it may be on another board or disk, or another
/// user's.
Failure whyRecordIsGone(const Run& run, const Target& asked, const Facts& facts);

} // namespace latlab
