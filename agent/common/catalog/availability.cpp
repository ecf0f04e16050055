#include "agent/common/catalog/availability.h"

#include "agent/common/util/kernel_text.h"

#include <algorithm>

namespace latlab {

Failure unavailable(const std::string& reason, const std::string& fix) {
    return targetFailure("test-unavailable", reason, fix);
}

Failure lacksKernelOption(const std::string& what, const std::string& option) {
    return unavailable("The target's kernel has no " + what + ".", "It needs " + option + ".");
}

std::optional<Failure> whyNoTracing(const Facts& facts, const std::string& option) {
    if (fact(facts, "tracing") == "absent") {
        return lacksKernelOption("tracing", "CONFIG_FTRACE and " + option);
    }
    // Trace filters on a task's name need Linux 4.3.
    if (const auto release = facts.find("kernel_release");
        release != facts.end() && !releaseIsAtLeast(release->second, 4, 3)) {
        return unavailable("The target's kernel is too old for the lab's tracing.",
                           "It needs Linux 4.3 or later, and " + option + ".");
    }
    if (fact(facts, "tracing") == "unmounted") {
        return unavailable("The target has not mounted tracefs, and the agent may not mount it.",
                           (runsAsRoot(facts) ? "Give it the capability CAP_SYS_ADMIN, or mount "
                                                "tracefs at /sys/kernel/tracing."
                                              : becomeRoot) +
                               (" The kernel also needs " + option + "."));
    }
    if (fact(facts, "tracing") == "denied") {
        return unavailable("The agent may not use the kernel's tracers.",
                           becomeRoot + (" The kernel also needs " + option + "."));
    }
    return std::nullopt;
}

std::optional<Failure> whyNoTracer(const Facts& facts, const std::string& tracer,
                                   const std::string& option) {
    if (fact(facts, "tracing") == "ready" && !hasTracer(facts, tracer)) {
        return lacksKernelOption(tracer + " tracer", option);
    }
    return whyNoTracing(facts, option);
}

bool hasTracer(const Facts& facts, const std::string& tracer) {
    return facts.contains("tracers") &&
           std::ranges::count(wordsOf(facts.at("tracers")), tracer) > 0;
}

std::optional<Failure> whyNoEventTracing(const Facts& facts) {
    if (fact(facts, "timer_tracepoints") == "0") {
        return lacksKernelOption("scheduler and timer tracepoints", "CONFIG_EVENT_TRACING");
    }
    return whyNoTracing(facts, "CONFIG_EVENT_TRACING");
}

std::optional<Failure> whyUnavailable(const std::string& test, const Facts& facts,
                                      const Settings& settings) {
    const auto whyNot = traitsOfTest(test).whyUnavailable;
    if (auto reason = whyNot != nullptr ? whyNot(facts, settings) : std::nullopt) {
        return reason;
    }
    if (settings.valueOr(key::explain, false) && settings.get(key::explainFunctions)) {
        return whyNoTracer(facts, "function", "CONFIG_FUNCTION_TRACER");
    }
    return std::nullopt;
}

} // namespace latlab
