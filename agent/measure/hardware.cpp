// The hardware test: the gaps that the kernel's hwlat tracer finds with interrupts off.
#include "agent/measure/traced.h"
#include "agent/protocol/kernel_text.h"
#include "agent/protocol/text.h"
#include "agent/system/clock.h"
#include "agent/system/cpus.h"
#include "agent/system/files.h"
#include "agent/system/threads.h"

namespace latlab::agent {
namespace {

enum HardwareMetric { SmiCount = 1, NmiCount, NmisInGaps, CpusUnsampled };

std::optional<std::int64_t> nmisSoFar() {
    const std::string table = readText("/proc/interrupts", 64U << 20U).value_or("");
    const auto row = table.find("NMI:  ");
    if (row == std::string::npos) {
        return std::nullopt;
    }
    std::int64_t sum = 0;
    for (const std::string& word : wordsOf(table.substr(row, table.find('\n', row) - row))) {
        sum += parseInteger(word).value_or(0);
    }
    return sum;
}

/// The folder of the tracer's thread in /proc.
std::string findSampler() {
    for (int attempt = 0; attempt < 100; ++attempt, sleepNs(10 * nsPerMs)) {
        for (const ThreadFacts& thread : allThreads()) {
            if (thread.kernel && thread.name == "hwlatd") {
                return threadFolder(thread.pid, thread.tid);
            }
        }
    }
    throw targetFailure("tracer-refused",
                        "The hwlat tracer started no thread that the agent can see.",
                        "Run the agent outside any container.");
}

class HwlatReader : public TraceReader {
public:
    HwlatReader(CpuList cpus, std::int64_t durationNs)
        : m_cpus(std::move(cpus)), m_durationNs(durationNs),
          m_smisBefore(smisSoFar(m_cpus.front())) {}

    [[nodiscard]] std::vector<std::string> metricNames() const {
        return {m_smisBefore ? "smi_count" : "", m_nmisBefore ? "nmi_count" : "", "nmis_in_gaps",
                unsampledCpusMetric};
    }

    /// "#1 inner/outer(us): 12/15 ts:... nmi-count:1": the longest gap within a pair of readings
    /// and the longest between pairs.
    void take(const TraceLine& line, const SharedCounters& counters) override {
        const auto series = positionIn(m_cpus, line.cpu);
        const auto inner = line.numberAfter("(us):");
        if (series && inner) {
            const auto outer = TraceLine{.text = line.wordAfter("(us):")}.numberAfter("/");
            counters.series()[*series].record(std::max(*inner, outer.value_or(0)) * 1000,
                                              line.timeNs - counters.control().startNs, 0);
            std::erase(m_unsampled, line.cpu);
            counters.control().metrics[NmisInGaps] += line.numberAfter("nmi-count:").value_or(0);
        }
    }

    bool finished(const SharedCounters& counters) override {
        if (!m_unsampled.empty()) {
            noteSampler();
            counters.control().metrics[CpusUnsampled] = std::ssize(m_unsampled);
        }
        if (nowNs() >= m_nextCountNs) {
            m_nextCountNs = nowNs() + nsPerSecond;
            conclude(counters);
        }
        return timeIsUp(counters.control(), m_durationNs);
    }

    void conclude(const SharedCounters& counters) override {
        const auto since = [](auto now, auto before) { return now && before ? *now - *before : 0; };
        counters.control().metrics[CpusUnsampled] = std::ssize(m_unsampled);
        counters.control().metrics[SmiCount] = since(smisSoFar(m_cpus.front()), m_smisBefore);
        counters.control().metrics[NmiCount] = since(nmisSoFar(), m_nmisBefore);
    }

private:
    /// The tracer is silent about a quiet CPU and about one that it never reached alike. Its thread
    /// sleeps after each spin, so a new sleep on a CPU shows that it has sampled that CPU.
    void noteSampler() {
        constexpr std::size_t stateField = 2;
        constexpr std::size_t processorField = 38;
        const auto sleeps =
            fieldIn(readText(m_sampler + "status").value_or(""), "voluntary_ctxt_switches");
        const auto fields = wordsOf(readText(m_sampler + "stat").value_or(""));
        m_sleepsAtStart = m_sleepsAtStart ? m_sleepsAtStart : sleeps;
        if (sleeps != m_sleepsAtStart && fields.size() > processorField &&
            fields[stateField] == "S") {
            std::erase(m_unsampled, parseInteger(fields[processorField]).value_or(-1));
        }
    }

    CpuList m_cpus;
    CpuList m_unsampled = m_cpus;
    std::string m_sampler = findSampler();
    std::optional<std::string> m_sleepsAtStart;
    std::int64_t m_durationNs;
    std::int64_t m_nextCountNs = 0;
    std::optional<std::int64_t> m_smisBefore;
    std::optional<std::int64_t> m_nmisBefore = nmisSoFar();
};

} // namespace

TestPlan planHardware(const Settings& settings, const CpuList& cpus) {
    const auto microseconds = [&](const char* name) {
        return std::to_string(settings.nsOf(name) / 1000);
    };
    TestPlan plan;
    plan.realTimeShare =
        static_cast<double>(settings.nsOf("width")) / static_cast<double>(settings.nsOf("window"));
    plan.tracing = std::make_shared<Tracing>();
    Tracing& tracing = *plan.tracing;
    const TraceInstance instance = tracing.addTextInstance();
    tracing.setGlobal("hwlat_detector/width", "1"); // it must be below the window at every step
    tracing.setGlobal("hwlat_detector/window", microseconds("window"));
    tracing.setGlobal("hwlat_detector/width", microseconds("width"));
    tracing.setGlobal("hwlat_detector/mode", "round-robin", true);
    tracing.setGlobal("tracing_thresh", microseconds("threshold"));
    instance.set("tracing_cpumask", formatCpuMask(cpus));
    instance.set("current_tracer", "hwlat");

    const auto reader = std::make_shared<HwlatReader>(cpus, settings.nsOf("duration"));
    addTracedSeries(plan, cpus, "gap", "", "gap", 0);
    addTraceReader(plan, instance, reader, 0);
    std::ranges::copy(reader->metricNames(), std::back_inserter(plan.metrics));
    return plan;
}

} // namespace latlab::agent
