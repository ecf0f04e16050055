// Reads stored runs.
#pragma once

#include "core/model/time_range.h"
#include "core/model/whole_run.h"
#include "core/store/database.h"

namespace latlab {

class RunReader : public Store {
public:
    using Store::Store;

    /// Totals adds the readings to the statistics. The last two are slower for longer runs.
    enum class Detail { Statistics, Totals, WithTimeline };
    Run loadRun(std::int64_t id, Detail detail = Detail::WithTimeline);
    WholeRun loadWhole(std::int64_t id);
    /// Each series' samples in the slices that start in the span.
    std::vector<Tally> loadTallies(std::int64_t id, TimeSpan span);
    /// The id for an id or a UUID as typed.
    std::int64_t findRun(const std::string& reference);

    // For the other stores. These read the rows as they are, whether or not the writer is alive.
    Run readRun(std::int64_t id, Detail detail);
    /// Without its events, which adding an update does not need.
    Run readProgress(std::int64_t id);
    /// Whether its writer has died before it ended.
    bool isAbandoned(std::int64_t id);
    static RunState storedState(const std::string& name);
};

} // namespace latlab
