// The hardware test: the gaps that the kernel's hwlat tracer finds with interrupts off.
#include "agent/common/catalog/availability.h"
#include "agent/common/catalog/common_parameters.h"
#include "agent/common/util/kernel_text.h"
#include "agent/common/util/text.h"
#include "agent/measure/traced.h"
#include "agent/system/clock.h"
#include "agent/system/cpus.h"
#include "agent/system/files.h"
#include "agent/system/threads.h"

namespace latlab::agent {
namespace {

using namespace describe;

enum HardwareMetric { SmiCount = 1, NmiCount, NmisInGaps, CpusUnsampled, Spins };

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

/// The id of the tracer's thread.
pid_t findSampler() {
    for (int attempt = 0; attempt < 100; ++attempt, sleepNs(10 * nsPerMs)) {
        for (const ThreadFacts& thread : allThreads()) {
            if (thread.kernel && thread.name == "hwlatd") {
                return thread.tid;
            }
        }
    }
    throw targetFailure("tracer-refused",
                        "The hwlat tracer started no thread that the agent can see.",
                        "Run the agent outside any container.");
}

class HwlatReader : public TraceReader {
public:
    HwlatReader(CpuList cpus, const Settings& settings)
        : m_cpus(std::move(cpus)), m_durationNs(settings.nsOf(key::duration)),
          m_widthNs(settings.nsOf(key::width)), m_smisBefore(smisSoFar(m_cpus.front())) {
        runAheadOfLoads(m_sampler);
    }

    [[nodiscard]] std::vector<std::string> metricNames() const {
        return {m_smisBefore ? "smi_count" : "", m_nmisBefore ? "nmi_count" : "", "nmis_in_gaps",
                unsampledCpusMetric, spinsMetric};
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
        watchSampler(counters);
        if (nowNs() >= m_nextCountNs) {
            m_nextCountNs = nowNs() + nsPerSecond;
            finish(counters);
        }
        return timeIsUp(counters.control(), m_durationNs);
    }

    void finish(const SharedCounters& counters) override {
        const auto since = [](auto now, auto before) { return now && before ? *now - *before : 0; };
        counters.control().metrics[CpusUnsampled] = std::ssize(m_unsampled);
        counters.control().metrics[SmiCount] = since(smisSoFar(m_cpus.front()), m_smisBefore);
        counters.control().metrics[NmiCount] = since(nmisSoFar(), m_nmisBefore);
    }

private:
    struct SamplerUse {
        std::int64_t sleeps;
        std::int64_t cpuNs;
    };

    [[nodiscard]] SamplerUse samplerUse() const {
        clockid_t clock = 0;
        const auto sleeps =
            readField(threadFolder(m_sampler, m_sampler) + "status", "voluntary_ctxt_switches");
        return {parseInteger(sleeps.value_or("")).value_or(0),
                clock_getcpuclockid(m_sampler, &clock) == 0 ? nowNs(clock) : 0};
    }

    /// The tracer reports nothing both for a quiet CPU and for one that it never reached. Its
    /// thread sleeps after each spin, so a new sleep on a CPU shows that it has sampled that CPU.
    void watchSampler(const SharedCounters& counters) {
        constexpr std::size_t processorField = 39;
        const SamplerUse now = samplerUse();
        const SamplerUse atStart = m_atStart.value_or(now);
        m_atStart = atStart;
        const std::int64_t sleeps = now.sleeps - atStart.sleeps;
        // A kernel without preemption also counts the move to the next CPU as a sleep. The CPU time
        // lacks what a hypervisor has taken, so it is only a rough limit.
        counters.control().metrics[Spins] =
            std::min(sleeps, (now.cpuNs - atStart.cpuNs) / 2 * 3 / m_widthNs);
        if (sleeps > 0 && !m_unsampled.empty()) {
            const StatLine stat(threadFolder(m_sampler, m_sampler));
            if (stat.has(processorField) && stat.state() == 'S') {
                std::erase(m_unsampled, stat.field(processorField));
            }
        }
        counters.control().metrics[CpusUnsampled] = std::ssize(m_unsampled);
    }

    CpuList m_cpus;
    CpuList m_unsampled = m_cpus;
    pid_t m_sampler = findSampler();
    std::optional<SamplerUse> m_atStart;
    std::int64_t m_durationNs;
    std::int64_t m_widthNs;
    std::int64_t m_nextCountNs = 0;
    std::optional<std::int64_t> m_smisBefore;
    std::optional<std::int64_t> m_nmisBefore = nmisSoFar();
};

TestPlan planHardware(const Settings& settings, const CpuList& cpus) {
    const auto microseconds = [&](Key<Nanoseconds> time) {
        return std::to_string(settings.nsOf(time) / 1000);
    };
    TestPlan plan;
    plan.realTimeFraction = static_cast<double>(settings.nsOf(key::width)) /
                            static_cast<double>(settings.nsOf(key::window));
    plan.tracing = std::make_shared<Tracing>();
    Tracing& tracing = *plan.tracing;
    const TraceInstance instance = tracing.addTextInstance();
    tracing.setGlobal("hwlat_detector/width", "1"); // it must be below the window at every step
    tracing.setGlobal("hwlat_detector/window", microseconds(key::window));
    tracing.setGlobal("hwlat_detector/width", microseconds(key::width));
    tracing.setGlobal("hwlat_detector/mode", "round-robin", true);
    tracing.setGlobal("tracing_thresh", microseconds(key::threshold));
    instance.set("tracing_cpumask", formatCpuMask(cpus));
    instance.set("current_tracer", "hwlat");

    const auto reader = std::make_shared<HwlatReader>(cpus, settings);
    addTracedSeries(plan, cpus, "gap", "", "gap", 0);
    addTraceReader(plan, instance, reader, 0);
    std::ranges::copy(reader->metricNames(), std::back_inserter(plan.metrics));
    return plan;
}

void checkHardware(const Settings& settings) {
    checkSpin(settings);
    for (const auto time : {key::threshold, key::window, key::width}) {
        if (settings.get(time) % 1us != 0ns) {
            throw settingFailure(std::string("The ") + time.name + " must be whole microseconds.",
                                 "The kernel's detector has a resolution of 1 µs.");
        }
    }
}

std::optional<Failure> whyNoHwlat(const Facts& facts, const Settings& /*settings*/) {
    return whyNoTracer(facts, "hwlat", "CONFIG_HWLAT_TRACER");
}

TestDescription describeHardware() {
    return {
        {"hardware", "Hardware latency",
         "The kernel's hwlat tracer reads the clock in a loop with interrupts off, on one CPU "
         "after another. Only firmware, hardware or a hypervisor can make a gap. The longest gap "
         "of each spin is a sample, if it exceeds the threshold.",
         Parameters{measuredCpus()} + spinParameters(10us, 1us) + surroundings(), checkHardware},
        {"gap", "one clock reading", {"firmware takes the CPU"}, "the next, with interrupts off"},
        {.sampling = Sampling::GapsOnly,
         .summary = Summary::FirmwareInterrupts,
         .spins = true,
         .whyUnavailable = whyNoHwlat}};
}

const RegisteredTest hardwareTest(60, describeHardware(), planHardware);

} // namespace
} // namespace latlab::agent
