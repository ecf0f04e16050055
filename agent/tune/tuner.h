// Applies, keeps and undoes changes through the journal, on behalf of one connection.
#pragma once

#include "agent/common/wire/tuning.h"

namespace latlab::agent {

using Outcomes = std::vector<ChangeRecord>;

/// A change that the kernel refuses is reported, and the rest go on.
Outcomes applyChanges(const Apply& request, const std::string& connection);
Outcomes keepChanges(const Keep& request, const std::string& connection);
/// Newest first.
Outcomes undoChanges(const Undo& request, const std::string& connection);

/// Undoes the temporary changes whose connection and run have ended; `ended` counts as ended. What
/// cannot be undone stays in the journal, for the next undo to try and to report.
void undoAbandonedChanges(const std::string& ended = {});

Outcomes journalledChanges(const std::string& connection);

} // namespace latlab::agent
