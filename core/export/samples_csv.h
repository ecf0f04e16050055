// A run's raw samples as CSV, written in constant memory.
#pragma once

#include "core/model/run.h"
#include "core/util/save_file.h"

namespace latlab {

/// Throws unless these are one run, which has kept raw samples.
void requireRawSamples(std::span<const Run> runs);

class SamplesCsv {
public:
    SamplesCsv(const Run& run, ByteSink sink);

    void add(std::size_t series, const RawSample& sample);
    /// Call it after the last sample.
    void flush();

private:
    ByteSink m_sink;
    std::vector<std::string> m_middles; ///< The cells that are the same for all of a series.
    std::string m_text = "time_ns,series,cpu,latency_ns\n";
};

} // namespace latlab
