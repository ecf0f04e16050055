// The noise test: spin on the clock, and count the gaps between readings.
#include "agent/common/catalog/common_parameters.h"
#include "agent/measure/test_plan.h"
#include "agent/system/clock.h"

namespace latlab::agent {
namespace {

using namespace describe;

enum NoiseMetric { GapCount, GapTime, SpinTime };

class GapDetector {
public:
    explicit GapDetector(const Settings& settings)
        : m_thresholdNs(settings.nsOf(key::threshold)), m_windowNs(settings.nsOf(key::window)),
          m_widthNs(settings.nsOf(key::width)),
          m_durationNs(settings.nsOf(key::duration) > 0 ? settings.nsOf(key::duration) : INT64_MAX),
          m_samplesLeft(settings.get(key::loops) > 0 ? settings.get(key::loops) : INT64_MAX) {}

    void run(SharedCounters::Control& control, SeriesCounter& counter) {
        const std::int64_t startNs = control.startNs;
        for (std::int64_t dueNs = 0;
             dueNs < m_durationNs && m_samplesLeft > 0 && !control.stopped();) {
            counter.dueAtNs = dueNs;
            sleepUntilNs(startNs + dueNs);
            // The pause is kept even after a late start, or spins could follow each other at once.
            dueNs = spin(startNs + dueNs, control, counter) - startNs + m_windowNs - m_widthNs;
        }
        counter.dueAtNs = SeriesCounter::nothingDue;
    }

private:
    /// Returns its last clock reading.
    std::int64_t spin(std::int64_t dueNs, SharedCounters::Control& control,
                      SeriesCounter& counter) {
        const std::int64_t startNs = control.startNs;
        // Waking always takes a moment, but a very late start counts as a gap.
        const std::int64_t wokeNs = nowNs();
        const std::int64_t firstNs = wokeNs - dueNs > nsPerMs ? dueNs : wokeNs;
        std::int64_t lastNs = firstNs;
        std::int64_t longestNs = 0;
        std::int64_t gaps = 0;
        std::int64_t lostNs = 0;
        while (lastNs - firstNs < m_widthNs && m_samplesLeft > 0) {
            counter.dueAtNs.store(lastNs - startNs, std::memory_order_relaxed);
            const std::int64_t atNs = nowNs();
            const std::int64_t gapNs = atNs - std::exchange(lastNs, atNs);
            longestNs = std::max(longestNs, gapNs);
            if (gapNs > m_thresholdNs) {
                counter.record(gapNs, atNs - startNs, 0);
                --m_samplesLeft;
                ++gaps;
                lostNs += gapNs;
            }
        }
        if (gaps == 0) { // so that a quiet CPU has a maximum too
            counter.record(longestNs, lastNs - startNs, 0);
            --m_samplesLeft;
        }
        control.metrics[GapCount] += gaps;
        control.metrics[GapTime] += lostNs;
        control.metrics[SpinTime] += lastNs - firstNs;
        return lastNs;
    }

    std::int64_t m_thresholdNs;
    std::int64_t m_windowNs;
    std::int64_t m_widthNs;
    std::int64_t m_durationNs;
    std::int64_t m_samplesLeft;
};

TestPlan planNoise(const Settings& settings, const CpuList& cpus) {
    TestPlan plan;
    plan.metrics = {"gaps", "gap_time_ns", "spin_time_ns"};
    plan.realTimeFraction = static_cast<double>(settings.nsOf(key::width)) /
                            static_cast<double>(settings.nsOf(key::window));
    const std::vector<ThreadPlan> threads = planThreads(settings, cpus);
    for (std::size_t i = 0; i < threads.size(); ++i) {
        plan.addMeasuring("latlab-noise", threads[i], "gap", [&settings, i]() -> Loop {
            return [detector = GapDetector(settings), i](const SharedCounters& counters) mutable {
                detector.run(counters.control(), counters.series()[i]);
            };
        });
    }
    return plan;
}

TestDescription describeNoise() {
    return {{"noise", "Noise",
             "A thread on each CPU reads the clock in a loop, on any kernel. Its gaps include the "
             "operating system's noise, not only the firmware's. Each gap above the threshold is a "
             "sample; if a spin has no such gap, its longest gap is the sample.",
             Parameters{measuredCpus(), realTimePriority()} + spinParameters(5us, 100ns) +
                 threadBasics(),
             checkSpin},
            {"gap",
             "one clock reading",
             {"an interrupt, a task or firmware takes the CPU"},
             "the next reading"},
            {.summary = Summary::NoiseFraction, .spins = true, .canBeExplained = true}};
}

const RegisteredTest noiseTest(70, describeNoise(), planNoise);

} // namespace
} // namespace latlab::agent
