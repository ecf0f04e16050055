// Raw samples, in rows of a few thousand. Nothing here holds more than a row for each series.
#pragma once

#include "core/model/time_range.h"
#include "core/model/whole_run.h"
#include "core/store/database.h"
#include <functional>

namespace latlab {

class SampleStore : public Store {
public:
    using Store::Store;

    /// Inside a transaction.
    void addSamples(std::int64_t run, std::size_t series, const RawSamples& samples);
    std::vector<SampleBlock> readBlocks(std::int64_t run);

    /// Passes on each sample with its series, in the order of their times.
    void forEachSample(const Run& run,
                       const std::function<void(std::size_t series, const RawSample&)>& take);

    /// For each series, the worst sample in each of this many equal parts of the span. It is empty
    /// if the span has too many samples to read quickly.
    std::vector<RawSamples> worstSamples(std::int64_t run, std::size_t seriesCount, TimeSpan span,
                                         std::size_t parts);

    /// The free space on the database's disk.
    double roomBytes();
};

} // namespace latlab
