// What the tests that read a kernel tracer share.
#pragma once

#include "agent/measure/test_plan.h"
#include "agent/trace/trace_pipe.h"

namespace latlab::agent {

/// Turns a trace into samples.
class TraceReader {
public:
    virtual ~TraceReader() = default;

    virtual void take(const TraceLine& line, const SharedCounters& counters) = 0;
    /// Called before each pass over the trace. After it returns true, one last pass follows.
    virtual bool finished(const SharedCounters& counters) = 0;
    virtual void finish(const SharedCounters& /*counters*/) {}
};

/// Adds the task that feeds the instance's lines to the reader, and takes the first metric for the
/// events that the kernel dropped.
void addTraceReader(TestPlan& plan, const TraceInstance& instance,
                    const std::shared_ptr<TraceReader>& reader, std::size_t worker);

/// Adds a series for each CPU that is filled from the trace.
void addTracedSeries(TestPlan& plan, const CpuList& cpus, const std::string& key,
                     const std::string& suffix, const std::string& quantity,
                     std::int64_t intervalNs);

std::optional<std::size_t> positionIn(const CpuList& cpus, int cpu);

/// Whether a task or a probe that was not there at the start came too late to have been measured
/// for the whole duration.
bool isLateArrival(std::int64_t atNs, std::int64_t durationNs);

/// True once the run was stopped or its duration is over.
bool timeIsUp(const SharedCounters::Control& control, std::int64_t durationNs);

} // namespace latlab::agent
