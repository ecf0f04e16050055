#include "agent/trace/instance.h"

#include "agent/common/util/kernel_text.h"
#include "agent/common/util/text.h"
#include "agent/system/clock.h"
#include "agent/system/cpus.h"
#include "agent/system/files.h"
#include "agent/system/kernel.h"
#include "agent/system/residency.h"

#include <algorithm>

namespace latlab::agent {

Failure tracerRefused(const std::string& what, int error) {
    return targetFailure("tracer-refused",
                         "The target refused " + what + ": " + errorText(error) + ".",
                         "End any other tracing there, such as rtla, hwlatdetect or trace-cmd.");
}

bool TraceInstance::has(const std::string& event) const {
    return exists(m_path + "/events/" + event + "/format");
}

void TraceInstance::set(const std::string& file, const std::string& value) const {
    if (const int error = writeText(m_path + '/' + file, value); error != 0) {
        throw tracerRefused(printable(value, 80) + " for " + file, error);
    }
}

EventFormat TraceInstance::format(const std::string& event) const {
    // An instance has no folder for the tracers' own records, which are described at the top.
    const auto text = readText(m_path + (event.starts_with("ftrace/") ? "/../.." : "") +
                               "/events/" + event + "/format");
    if (!text) {
        throw tracerRefused("the event " + event, errno);
    }
    return EventFormat(*text);
}

EventFormat TraceInstance::enable(const std::string& event, const std::string& filter) const {
    EventFormat found = format(event);
    if (!filter.empty()) {
        set("events/" + event + "/filter", filter);
    }
    set("events/" + event + "/enable", "1");
    return found;
}

void TraceInstance::setOptions(std::initializer_list<const char*> options) const {
    for (const char* option : options) {
        writeText(m_path + "/trace_options", option);
    }
}

std::size_t TraceInstance::prepareBuffers(const CpuList& cpus, std::size_t wantedKib) const {
    const std::int64_t allKib =
        std::min<std::int64_t>(availableMemoryBytes() / 32 / 1024, 64 << 10);
    const std::size_t kib =
        std::clamp<std::size_t>(static_cast<std::size_t>(allKib) / cpus.size(), 64, wantedKib);
    set("tracing_on", "0");
    // Turning record-cmd off would save a little, but the kernel does that to every instance.
    set("tracing_cpumask", formatCpuMask(cpus));
    set("buffer_size_kb", "4");
    for (const int cpu : cpus) {
        set("per_cpu/cpu" + std::to_string(cpu) + "/buffer_size_kb", std::to_string(kib));
    }
    return kib;
}

std::string traceOfSleep(const TraceInstance& instance) {
    const std::string cpus = readText(instance.path() + "/tracing_cpumask").value_or("");
    const std::string on = readText(instance.path() + "/tracing_on").value_or("0");
    instance.set("tracing_cpumask", formatCpuMask(measurableCpus()));
    instance.setOptions({"noraw", "nohex", "nobin"});
    instance.enable("sched/sched_switch", "prev_pid == " + std::to_string(gettid()));
    instance.set("tracing_on", "1");
    sleepNs(nsPerMs);
    instance.set("events/sched/sched_switch/enable", "0");
    std::string trace = readText(instance.path() + "/trace").value_or("");
    for (const auto& [file, value] : {std::pair("events/sched/sched_switch/filter", "0"),
                                      {"trace", ""},
                                      {"tracing_on", on.c_str()},
                                      {"tracing_cpumask", cpus.c_str()}}) {
        instance.set(file, value);
    }
    return trace;
}

std::int64_t sleepingStatesIn(std::string_view trace) {
    return contains(trace, "prev_state=D") ? 0xfe : 0xff;
}

std::int64_t sleepingStates(const TraceInstance& instance) {
    // Vendors have backported both the bug and its fix, so the release alone is not enough.
    const bool suspect = kernelIsAtLeast(4, 14) && !kernelIsAtLeast(4, 20);
    return sleepingStatesIn(suspect ? traceOfSleep(instance) : "");
}

} // namespace latlab::agent
