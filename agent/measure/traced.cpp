#include "agent/measure/traced.h"

#include "agent/system/clock.h"

#include <algorithm>

namespace latlab::agent {

void addTraceReader(TestPlan& plan, const TraceInstance& instance,
                    const std::shared_ptr<TraceReader>& reader, std::size_t worker) {
    plan.metrics = {lostEventsMetric};
    const auto prepare = [reader, instance]() -> Loop {
        runAheadOfLoads(); // or the trace buffer would fill
        return [reader, pipe = std::make_shared<TracePipe>(instance.path())](
                   const SharedCounters& counters) {
            for (bool last = false; !last;) {
                sleepNs(20 * nsPerMs);
                last = reader->finished(counters);
                counters.control().metrics[0] += pipe->drain([&](const TraceLine& line) {
                    // The timer of the first period is set before the run starts.
                    if (line.timeNs >= counters.control().startNs ||
                        line.text.starts_with("hrtimer_start")) {
                        reader->take(line, counters);
                    }
                });
            }
            reader->finish(counters);
        };
    };
    plan.tasks.push_back({"latlab-trace", std::nullopt, prepare, worker});
}

void addTracedSeries(TestPlan& plan, const CpuList& cpus, const std::string& key,
                     const std::string& suffix, const std::string& quantity,
                     std::int64_t intervalNs) {
    for (std::size_t i = 0; i < cpus.size(); ++i) {
        const std::string cpu = std::to_string(cpus[i]);
        SeriesInfo info{key + std::to_string(i), "CPU " + cpu + suffix, quantity, cpus[i], {}};
        info.effective.set(key::cpus, cpu);
        plan.series.push_back({info, std::nullopt, intervalNs});
    }
}

std::optional<std::size_t> positionIn(const CpuList& cpus, int cpu) {
    const auto found = std::ranges::find(cpus, cpu);
    return found == cpus.end() ? std::nullopt : std::optional<std::size_t>(found - cpus.begin());
}

bool isLateArrival(std::int64_t atNs, std::int64_t durationNs) {
    return durationNs > 0 &&
           static_cast<double>(atNs) > static_cast<double>(durationNs) * unobservedAllowance;
}

bool timeIsUp(const SharedCounters::Control& control, std::int64_t durationNs) {
    return control.stopped() || (durationNs > 0 && nowNs() - control.startNs > durationNs);
}

} // namespace latlab::agent
