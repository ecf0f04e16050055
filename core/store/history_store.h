// Each run's worst sample in each five minutes, and the targets' histories that these make.
#pragma once

#include "core/model/history.h"
#include "core/store/database.h"

namespace latlab {

class HistoryStore : public Store {
public:
    using Store::Store;

    void addPeaks(std::int64_t id, const Peaks& peaks);
    /// For each target that has been measured from here. The time is in ms since 1970.
    std::vector<History> histories(std::int64_t sinceMs);
};

} // namespace latlab
