// Takes the snapshot that the checklist judges.
#pragma once

#include "agent/common/wire/snapshot.h"

namespace latlab::agent {

/// It tries a real-time policy and locks memory, so call it in a process that is about to end.
/// The journal is left for the caller to fill in.
Snapshot takeSnapshot(const Survey& survey);

} // namespace latlab::agent
