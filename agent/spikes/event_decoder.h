// Enables the trace events that explain a spike, and converts their records to TraceEvents.
#pragma once

#include "agent/common/wire/spike.h"
#include "agent/trace/instance.h"
#include "agent/trace/symbols.h"

namespace latlab::agent {

class EventDecoder {
public:
    /// It needs the scheduler's, interrupt and timer events, and takes the rest where they exist.
    EventDecoder(const TraceInstance& instance, const KernelSymbols& symbols, bool withCalls);

    /// Adds what the record stands for, with times on the monotonic clock.
    void decode(const TraceRecord& record, std::vector<TraceEvent>& events) const;

private:
    /// The event passed in already has its time, its flags and its task.
    using Reader = std::function<void(const TraceRecord&, TraceEvent, std::vector<TraceEvent>&)>;
    using Filler = std::function<void(const TraceRecord&, TraceEvent&)>;

    void add(const EventFormat& format, TraceEvent::Kind kind, const Filler& fill = {});
    void addScheduler(const TraceInstance& instance);
    void addInterrupts(const TraceInstance& instance);
    void addCpusOwn(const TraceInstance& instance);
    void addIdle(const TraceInstance& instance);

    std::map<int, Reader> m_readers;
};

} // namespace latlab::agent
