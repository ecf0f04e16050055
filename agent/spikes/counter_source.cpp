// Evidence for spikes from the kernel's counters, read once per slice. They give hints, not causes.
#include "agent/common/util/kernel_text.h"
#include "agent/common/util/text.h"
#include "agent/spikes/spike_source.h"
#include "agent/system/clock.h"
#include "agent/system/cpus.h"
#include "agent/system/files.h"
#include "agent/system/threads.h"

#include <algorithm>
#include <cmath>
#include <deque>

namespace latlab::agent {
namespace {

using Counts = std::map<std::string, std::int64_t>;

struct CounterReading {
    std::int64_t atNs = 0;
    std::int64_t doneNs = 0; ///< The spike may have delayed the reading.
    std::map<int, Counts> byCpu;
};

std::int64_t countAt(const std::vector<std::string>& words, std::size_t position) {
    return position < words.size() ? parseInteger(words[position]).value_or(0) : 0;
}

/// A device's row starts with a number and ends with its name. A CPU-local row has letters and a
/// description.
void readInterrupts(std::map<int, Counts>& byCpu) {
    const auto lines = readLines("/proc/interrupts", 16U << 20U);
    const auto columns = wordsOf(lines.front());
    for (std::size_t row = 1; row < lines.size(); ++row) {
        const std::vector<std::string> words = wordsOf(lines[row]);
        if (words.size() < columns.size() + 2) {
            continue;
        }
        const bool isDevice = parseInteger(words[0].substr(0, words[0].size() - 1)).has_value();
        const std::string name =
            isDevice ? words.back()
                     : join({words.begin() + std::ssize(columns) + 1, words.end()}, " ");
        for (auto& [cpu, counts] : byCpu) {
            const auto column = std::ranges::find(columns, "CPU" + std::to_string(cpu));
            if (const std::int64_t count = countAt(words, column - columns.begin() + 1);
                column != columns.end() && count > 0) {
                counts["irq:" + printable(name, 60)] += count;
            }
        }
    }
}

void readSystemTotals(std::map<int, Counts>& byCpu) {
    constexpr std::size_t stealColumn = 8;
    for (const std::string& line : readLines("/proc/stat", 16U << 20U)) {
        for (auto& [cpu, counts] : byCpu) {
            if (line.starts_with("ctxt ")) {
                counts["switches"] = countAt(wordsOf(line), 1);
            } else if (line.starts_with("cpu" + std::to_string(cpu) + ' ')) {
                counts["steal_ns"] =
                    countAt(wordsOf(line), stealColumn) * (nsPerSecond / sysconf(_SC_CLK_TCK));
            }
        }
    }
}

class CounterSource : public SpikeSource {
public:
    explicit CounterSource(CpuList cpus) : m_cpus(std::move(cpus)) {}

    void begin(std::int64_t startNs, const std::vector<pid_t>& workers) override {
        m_startNs = startNs;
        m_workers = workers;
        closeSlice();
        m_first = m_readings.front();
    }

    void closeSlice() override {
        constexpr std::size_t maxReadings = 50;
        CounterReading& reading = m_readings.emplace_back();
        reading.atNs = nowNs() - m_startNs;
        Counts shared{{"faults", 0}};
        for (const pid_t worker : m_workers) {
            const StatLine stat("/proc/" + std::to_string(worker) + '/');
            shared["faults"] += stat.field(10) + stat.field(12); // minor and major
        }
        if (const auto smis = smisSoFar(m_cpus.front())) {
            shared["smis"] = *smis;
        }
        for (const int cpu : m_cpus) {
            reading.byCpu[cpu] = shared;
        }
        readInterrupts(reading.byCpu);
        readSystemTotals(reading.byCpu);
        reading.doneNs = nowNs() - m_startNs;
        if (m_readings.size() > maxReadings) {
            m_readings.pop_front();
        }
    }

    [[nodiscard]] bool isShortLived() const override { return false; }

    void fillIn(Spike& spike, const std::string& /*threadName*/) override {
        if (m_readings.back().atNs < spike.atNs) {
            closeSlice();
        }
        auto before =
            std::ranges::upper_bound(m_readings, spike.startNs(), {}, &CounterReading::doneNs);
        before -= before == m_readings.begin() ? 0 : 1;
        const CounterReading& after = m_readings.back();
        if (!after.byCpu.contains(spike.cpu) || after.atNs <= before->atNs) {
            return;
        }
        spike.hintSpanNs = after.atNs - before->atNs;
        const auto earlierNs = static_cast<double>(before->atNs - m_first.atNs);
        std::multimap<std::int64_t, Hint, std::greater<>> interrupts; // by how unusual they were
        for (const auto& [name, count] : after.byCpu.at(spike.cpu)) {
            // The count of faults can fall, because a worker that has ended is no longer counted.
            const auto since = [&, &name = name, count = count](CounterReading& reading) {
                return std::max<std::int64_t>(count - reading.byCpu[spike.cpu][name], 0);
            };
            Hint hint{name, since(*before)};
            if (earlierNs > 0) {
                hint.usual = std::llround(
                    static_cast<double>(std::max<std::int64_t>(since(m_first) - hint.count, 0)) *
                    static_cast<double>(spike.hintSpanNs) / earlierNs);
            }
            if (!name.starts_with("irq:")) {
                spike.hints.push_back(hint);
            } else if (hint.count > hint.usual.value_or(0)) {
                interrupts.emplace(hint.count - hint.usual.value_or(0), hint);
            }
        }
        int places = 3;
        for (auto next = interrupts.begin(); next != interrupts.end() && places-- > 0; ++next) {
            spike.hints.push_back(next->second);
        }
    }

private:
    CpuList m_cpus;
    std::vector<pid_t> m_workers;
    std::int64_t m_startNs = 0;
    CounterReading m_first;
    std::deque<CounterReading> m_readings;
};

} // namespace

std::unique_ptr<SpikeSource> counterSource(const CpuList& cpus) {
    return std::make_unique<CounterSource>(cpus);
}

} // namespace latlab::agent
