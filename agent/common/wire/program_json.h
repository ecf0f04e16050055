// The JSON form of threads and their jobs, on the wire and in storage.
#pragma once

#include "agent/common/wire/json.h"

namespace latlab {

Json toJson(const ThreadProfile& thread);
Json toJson(const JobTrace& job);
/// Also checks that each thread's two series are among this many.
std::vector<ThreadProfile> threadsFrom(const Json& json, std::size_t seriesCount = maxSeries);
JobTrace jobTraceFrom(const Json& json);

} // namespace latlab
