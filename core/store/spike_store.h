// A run's spikes. The rows follow the rule of keepWorst.
#pragma once

#include "core/model/run.h"
#include "core/store/database.h"

namespace latlab {

class SpikeStore : public Store {
public:
    using Store::Store;

    void addSpikes(std::int64_t id, const std::vector<Spike>& spikes);
    std::vector<Spike> readSpikes(const Run& run);

    /// Replaces those that are stored, unless there are none.
    void writeThreads(std::int64_t id, const std::vector<ThreadProfile>& threads);
    std::vector<ThreadProfile> readThreads(const Run& run);
};

} // namespace latlab
