// The JSON form of changes and snapshots, which are sent on the wire and stored.
#pragma once

#include "agent/common/wire/json.h"

namespace latlab {

/// The longest list of threads, files or changes.
inline constexpr std::size_t maxSurveyed = 200'000;

Json toJson(const Change& change);
Json toJson(const ChangeRecord& record);
Json toJson(const ThreadFacts& thread);
Json toJson(const ThreadActivity& activity);
Json toJson(const Snapshot& snapshot);

Change changeFrom(const Json& json);
ChangeRecord recordFrom(const Json& json);
ThreadFacts threadFrom(const Json& json);
Snapshot snapshotFrom(const Json& json);

} // namespace latlab
