#include "agent/protocol/catalog_tracing.h"

#include "agent/protocol/describe.h"
#include "agent/protocol/failure.h"
#include "agent/protocol/text.h"

namespace latlab {

using namespace std::chrono_literals;
using namespace describe;

Activity explainable(Activity test) {
    test.parameters.insert(
        test.parameters.end(),
        {prominent(flag("explain", "Explain spikes", false,
                        "Traces the kernel during the run, and tells what held up each of the 100 "
                        "worst samples. Tracing adds some latency, and needs root.")),
         unset("automatic",
               span("explain_above", "Spikes above", 0ns, 0ns, 100s,
                    "Samples above this are spikes. Automatic takes those above four times the "
                    "median and above 10 µs, and always the maximum.")),
         flag("explain_stacks", "Keep the blockers' stacks", true,
              "Notes where in the kernel a busy CPU was at each wake-up. That shows a section with "
              "interrupts off, and is the dearest part of the tracing."),
         flag("explain_stop", "Stop at the first spike", false,
              "Freezes the trace and ends the run at the first spike, as cyclictest's breaktrace "
              "does. It needs a threshold."),
         flag("explain_functions", "Trace every function", false,
              "Adds each call in the kernel to the trace, when stopping at the first spike. That "
              "slows the kernel several times over.")});
    return test;
}

bool isExplainSetting(std::string_view name) {
    return name.starts_with("explain");
}

void checkExplaining(const Settings& settings) {
    if (!settings.valueOr("explain", false)) {
        return;
    }
    if (settings.flag("explain_stop") && settings.nsOf("explain_above") == 0) {
        throw usageFailure("bad-setting", "Stopping at the first spike needs a threshold.",
                           "Say above what a sample is a spike (explain_above), such as 200us.");
    }
    if (settings.flag("explain_functions") && !settings.flag("explain_stop")) {
        throw usageFailure("bad-setting",
                           "A trace of every function lasts only moments, so it has to stop at the "
                           "first spike.",
                           "Turn that on too (explain_stop).");
    }
}

std::vector<Parameter> recordingParameters() {
    return {prominent(line("tasks", "Tasks", "every real-time one",
                           "Names or ids of processes or threads, with commas between them. A "
                           "thread that starts later is found by its own name only.")),
            flag("ordinary", "Count ordinary threads too", false,
                 "Also records those of the chosen tasks' threads that are not real-time."),
            choice("source", "Source", {"auto", "hist", "tracepoints"},
                   "auto has hist triggers pair each wake-up with its switch inside the kernel, "
                   "where it has them. Otherwise the agent pairs the plain tracepoints."),
            flag("sections", "Time critical sections", true,
                 "Adds the sections with interrupts off and with preemption off, on a kernel that "
                 "has events for them. These are frequent, so they cost far more than the rest.")};
}

std::vector<std::string> taskWords(const Settings& settings) {
    return itemsOf(settings.text("tasks"));
}

void checkRecording(const Settings& settings) {
    if (settings.flag("ordinary") && taskWords(settings).empty()) {
        throw usageFailure("bad-setting", "Ordinary threads are recorded only for chosen tasks.",
                           "Name them in the setting tasks.");
    }
}

} // namespace latlab
