// The samples that jitterdebugger stores with -s: samples.raw, or the CSV that jittersamples makes
// of it. Each has a CPU, a time and a latency. Neither tells its unit.
#include "core/import/format.h"
#include "core/import/table.h"

#include <QtEndian>

namespace latlab {
namespace {

constexpr const char* jitterSamplesName = "jitterdebugger's samples";

void readJitterCsv(ImportJob& job) {
    TableShape shape = findTable(job.lines);
    const std::vector<double>& cpus = shape.values.front();
    const bool isBare = !shape.hasTitles() && shape.titles.size() == 3 && !cpus.empty() &&
                        std::ranges::count(cpus, cpus.front()) > 1;
    if (isBare) {
        shape.titles = {"CPU", "timestamp", "latency"};
    }
    readTable(job, shape, isBare ? jitterSamplesName : nullptr);
}

struct RawSample {
    std::uint32_t cpu;
    std::uint64_t value;
};

/// A packed CPU, timespec and value, from a little-endian board whose time_t has this size.
template <typename Time> struct RawLayout {
    static constexpr std::size_t size = 4 + 2 * sizeof(Time) + 8;

    static std::optional<RawSample> sampleAt(const char* bytes) {
        const RawSample sample{qFromLittleEndian<quint32>(bytes),
                               qFromLittleEndian<quint64>(bytes + size - 8)};
        const auto seconds = qFromLittleEndian<Time>(bytes + 4);
        const auto nanoseconds = qFromLittleEndian<Time>(bytes + 4 + sizeof(Time));
        const bool isSound = sample.cpu < maxCpus && seconds > 0 && seconds <= UINT32_MAX &&
                             nanoseconds < 1'000'000'000 && sample.value < (1ULL << 40U);
        return isSound ? std::optional(sample) : std::nullopt;
    }

    /// The clock is the monotonic one, so the first samples lie close together.
    static bool matches(std::string_view bytes) {
        bool fits = bytes.size() >= 4 * size;
        for (std::size_t at = 0; fits && at + size <= std::min<std::size_t>(bytes.size(), 256);
             at += size) {
            const auto apart = qFromLittleEndian<Time>(bytes.data() + at + 4) + 60 -
                               qFromLittleEndian<Time>(bytes.data() + 4);
            fits = sampleAt(bytes.data() + at) && apart <= 120;
        }
        return fits;
    }

    static void read(ImportJob& job) {
        RunDraft draft(jitterSamplesName, "timer");
        const std::int64_t unitNs = job.unit(std::nullopt, draft);
        std::map<int, SampleCounter> cpus;
        std::string pending;
        do {
            pending += job.lines.bytes();
            std::size_t at = 0;
            for (; at + size <= pending.size(); at += size) {
                const auto sample = sampleAt(pending.data() + at);
                if (!sample) {
                    job.lines.refuse("one of jitterdebugger's samples is damaged");
                }
                cpus[static_cast<int>(sample->cpu)].add(
                    job.time(static_cast<double>(sample->value), unitNs));
            }
            pending.erase(0, at);
        } while (job.lines.nextBytes());
        if (!pending.empty()) {
            job.lines.refuse("the file is cut short inside a sample", "Copy it again.",
                             "truncated-file");
        }
        for (const auto& [cpu, counter] : cpus) {
            draft.series.emplace_back(counter.draft(unitNs)).info = cpuSeries(cpu).info;
            job.countBins(draft.series.back().bins.size());
        }
        draft.checkForStarvation(true);
        job.add(std::move(draft));
    }
};

const Registered<TextFormat> jitterCsv({jitterSamplesName, R"(^\d{1,3};\d+\.\d{9};\d+$)",
                                        readJitterCsv});
const Registered<BinaryFormat> jitterRaw64({jitterSamplesName, RawLayout<quint64>::matches,
                                            RawLayout<quint64>::read});
const Registered<BinaryFormat> jitterRaw32({jitterSamplesName, RawLayout<quint32>::matches,
                                            RawLayout<quint32>::read});

} // namespace
} // namespace latlab
