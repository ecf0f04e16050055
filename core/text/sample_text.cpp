#include "core/text/sample_text.h"

#include "agent/common/catalog/keep_samples.h"
#include "core/util/wording.h"

namespace latlab {

std::string sampleForecast(const RunPlan& plan, const Facts& facts, bool detached) {
    const auto aboveNs = keptAboveNs(plan.settings);
    if (!aboveNs) {
        return {};
    }
    const SampleVolume volume = sampleVolumeOf(plan, facts);
    const std::string size = volume.perSecond == 0 ? "4 MB for each million"
                             : volume.seconds > 0
                                 ? bytesText(volume.bytes())
                                 : bytesText(3600 * volume.bytesPerSecond()) + " an hour";
    return std::string("The raw samples will take ") +
           (aboveNs == INT64_MIN ? "about " : "at most ") + size + '.' +
           (detached ? " While no desktop follows the run, the target holds only 32 MiB of them."
                     : "");
}

std::string keptSamplesText(const Run& run) {
    if (!run.metrics.contains(samplesDueMetric)) {
        return {};
    }
    const std::string setting = run.plan.settings.valueOr(key::keepSamples, "all");
    return grouped(run.keptSamples) + " kept" +
           (!setting.empty() && std::isdigit(static_cast<unsigned char>(setting.front())) != 0
                ? " above " + setting
                : "") +
           ", " + (run.missingSamples() == 0 ? "none" : grouped(run.missingSamples())) + " missing";
}

} // namespace latlab
