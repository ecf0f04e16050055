#include "agent/common/catalog/explain_parameters.h"

#include "agent/common/catalog/describe.h"
#include "agent/common/util/failure.h"

namespace latlab {

using namespace std::chrono_literals;
using namespace describe;

std::vector<Parameter> explainParameters() {
    return {
        prominent(flag(key::explain, "Explain spikes", false,
                       "Traces the kernel during the run, and shows what delayed each of the 100 "
                       "worst samples. Tracing adds some latency, and needs root.")),
        unset("automatic",
              span(key::explainAbove, "Spikes above", 0ns, 0ns, 100s,
                   "Samples above this are spikes. Automatic selects the samples above four times "
                   "the median and above 10 µs, and always the maximum.")),
        flag(key::explainStacks, "Record kernel stacks", true,
             "Records where in the kernel the CPU was during a spike, which shows a section with "
             "interrupts off. For the wake-ups of other tasks, it is the most expensive part of "
             "the tracing."),
        flag(key::explainStop, "Stop at the first spike", false,
             "Freezes the trace and ends the run at the first spike, as cyclictest's breaktrace "
             "does. It needs a threshold."),
        flag(key::explainFunctions, "Trace every function", false,
             "Adds each call in the kernel to the trace, when stopping at the first spike. That "
             "makes the kernel several times slower.")};
}

bool isExplainSetting(std::string_view name) {
    return name.starts_with("explain");
}

void checkExplaining(const Settings& settings) {
    if (!settings.valueOr(key::explain, false)) {
        return;
    }
    if (settings.get(key::explainStop) && settings.nsOf(key::explainAbove) == 0) {
        throw settingFailure(
            "Stopping at the first spike needs a threshold.",
            "Set the latency above which a sample is a spike (explain_above), such as 200us.");
    }
    if (settings.get(key::explainFunctions) && !settings.get(key::explainStop)) {
        throw settingFailure("A trace of every function fills the buffer very quickly, so it has "
                             "to stop at the first spike.",
                             "Turn that on too (explain_stop).");
    }
}

} // namespace latlab
