#include "core/export/samples_csv.h"

#include "agent/common/catalog/keep_samples.h"
#include "core/export/data.h"
#include <charconv>

namespace latlab {

void requireRawSamples(std::span<const Run> runs) {
    if (runs.size() > 1) {
        throw usageFailure("cannot-export", "A file of raw samples holds one run.",
                           "Export each to a file of its own.");
    }
    if (!runs.front().metrics.contains(samplesDueMetric)) {
        throw usageFailure("cannot-export",
                           "Run " + std::to_string(runs.front().id) + " has kept no raw samples.",
                           "Measure again with the setting Keep raw samples (--set "
                           "keep_samples=all), or export its bins as CSV.");
    }
}

SamplesCsv::SamplesCsv(const Run& run, ByteSink sink) : m_sink(std::move(sink)) {
    for (const Series& series : run.series) {
        const auto& cpu = series.info.cpu;
        m_middles.push_back(',' + textCell(series.info.name) + ',' +
                            (cpu ? std::to_string(*cpu) : "") + ',');
    }
}

void SamplesCsv::add(std::size_t series, const RawSample& sample) {
    const auto append = [this](std::int64_t number) {
        std::array<char, 20> digits{};
        m_text.append(digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr);
    };
    append(sample.atNs);
    m_text += m_middles[series];
    append(sample.ns);
    m_text += '\n';
    if (m_text.size() > 1U << 16U) {
        flush();
    }
}

void SamplesCsv::flush() {
    m_sink(m_text);
    m_text.clear();
}

} // namespace latlab
