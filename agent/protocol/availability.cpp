#include "agent/protocol/availability.h"

#include "agent/protocol/kernel_text.h"

#include <algorithm>

namespace latlab {
namespace {

constexpr const char* becomeRoot =
    "Run the agent as root (--sudo, or Root access in the target's settings).";

bool factIs(const Facts& facts, const char* name, const char* value) {
    const auto found = facts.find(name);
    return found != facts.end() && found->second == value;
}

Failure lacking(const std::string& reason, const std::string& fix) {
    return targetFailure("test-unavailable", reason, fix);
}

Failure lackingOption(const std::string& what, const std::string& option) {
    return lacking("The target's kernel has no " + what + ".", "It needs " + option + ".");
}

std::optional<Failure> whyNoTracing(const Facts& facts, const std::string& option) {
    if (factIs(facts, "tracing", "absent")) {
        return lackingOption("tracing", "CONFIG_FTRACE and " + option);
    }
    // The filters on a task's name came with 4.3.
    if (const auto release = facts.find("kernel_release");
        release != facts.end() && !releaseIsAtLeast(release->second, 4, 3)) {
        return lacking("The target's kernel is too old for the lab's tracing.",
                       "It needs Linux 4.3 or later, and " + option + ".");
    }
    if (factIs(facts, "tracing", "unmounted")) {
        return lacking("The target has not mounted tracefs, and the agent may not mount it.",
                       (factIs(facts, "uid", "0")
                            ? "Give it the capability CAP_SYS_ADMIN, or mount "
                              "tracefs at /sys/kernel/tracing."
                            : becomeRoot) +
                           (" The kernel also needs " + option + "."));
    }
    if (factIs(facts, "tracing", "denied")) {
        return lacking("The agent may not use the kernel's tracers.",
                       becomeRoot + (" The kernel also needs " + option + "."));
    }
    return std::nullopt;
}

std::optional<Failure> whyNoTracer(const Facts& facts, const std::string& tracer,
                                   const std::string& option) {
    if (factIs(facts, "tracing", "ready") && !hasTracer(facts, tracer)) {
        return lackingOption(tracer + " tracer", option);
    }
    return whyNoTracing(facts, option);
}

std::optional<Failure> whyNoIrqTest(const Facts& facts, const std::string& source) {
    if (source == "timerlat" || (source == "auto" && hasTracer(facts, "timerlat"))) {
        return whyNoTracer(facts, "timerlat", "CONFIG_TIMERLAT_TRACER");
    }
    const std::string option = source == "auto" ? "CONFIG_TIMERLAT_TRACER or CONFIG_EVENT_TRACING"
                                                : "CONFIG_EVENT_TRACING";
    if (factIs(facts, "timer_tracepoints", "0")) {
        return lackingOption("timer tracepoints", option);
    }
    return whyNoTracing(facts, option);
}

std::optional<Failure> whyNoRecording(const Facts& facts, const std::string& source) {
    if (source == "hist" && factIs(facts, "hist_triggers", "0")) {
        return lackingOption("hist triggers",
                             "CONFIG_HIST_TRIGGERS, or the source \"tracepoints\"");
    }
    if (factIs(facts, "timer_tracepoints", "0")) {
        return lackingOption("scheduler and timer tracepoints", "CONFIG_EVENT_TRACING");
    }
    return whyNoTracing(facts, "CONFIG_EVENT_TRACING");
}

} // namespace

bool hasTracer(const Facts& facts, const std::string& tracer) {
    return facts.contains("tracers") &&
           std::ranges::count(wordsOf(facts.at("tracers")), tracer) > 0;
}

std::optional<Failure> whyUnavailable(const std::string& test, const Facts& facts,
                                      const Settings& settings) {
    const auto source = settings.valueOr<std::string>("source", "auto");
    if (test == "hardware") {
        return whyNoTracer(facts, "hwlat", "CONFIG_HWLAT_TRACER");
    }
    if (test == "irq") {
        return whyNoIrqTest(facts, source);
    }
    if (test == "wakeup") {
        return whyNoRecording(facts, source);
    }
    if (settings.valueOr("explain", false) && settings.flag("explain_functions")) {
        if (auto reason = whyNoTracer(facts, "function", "CONFIG_FUNCTION_TRACER")) {
            return reason;
        }
    }
    if (test == "inversion" && factIs(facts, "realtime_rights", "0")) {
        return lacking("The agent may not use real-time priorities.", becomeRoot);
    }
    if (source == "rtc" && factIs(facts, "rtc", "absent")) {
        return lacking("The target has no /dev/rtc0.",
                       "It needs CONFIG_RTC_INTF_DEV and a driver for its clock. The source "
                       "\"timer\" works without.");
    }
    if (source == "rtc" && factIs(facts, "rtc", "denied")) {
        return lacking("The agent may not read /dev/rtc0.", becomeRoot);
    }
    return std::nullopt;
}

} // namespace latlab
