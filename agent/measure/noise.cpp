// The noise test: spin on the clock, and count the gaps between readings.
#include "agent/measure/test_plan.h"
#include "agent/system/clock.h"

namespace latlab::agent {
namespace {

enum NoiseMetric { GapCount, GapTime, SpinTime };

class GapDetector {
public:
    explicit GapDetector(const Settings& settings)
        : m_thresholdNs(settings.nsOf("threshold")), m_windowNs(settings.nsOf("window")),
          m_widthNs(settings.nsOf("width")),
          m_durationNs(settings.nsOf("duration") > 0 ? settings.nsOf("duration") : INT64_MAX),
          m_samplesLeft(settings.number("loops") > 0 ? settings.number("loops") : INT64_MAX) {}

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
        // Waking always takes a moment, but a start that is far too late is a gap like any other.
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

} // namespace

TestPlan planNoise(const Settings& settings, const CpuList& cpus) {
    TestPlan plan;
    plan.metrics = {"gaps", "gap_time_ns", "spin_time_ns"};
    plan.realTimeShare =
        static_cast<double>(settings.nsOf("width")) / static_cast<double>(settings.nsOf("window"));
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

} // namespace latlab::agent
