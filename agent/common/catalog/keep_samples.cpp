#include "agent/common/catalog/keep_samples.h"

#include "agent/common/catalog/describe.h"
#include "agent/common/util/kernel_text.h"
#include "agent/common/util/text.h"
#include <cmath>

namespace latlab {

Parameter keepSamplesParameter() {
    return describe::line(key::keepSamples, "Keep raw samples", "none",
                          "Stores single samples with their times, besides the histogram: all, or "
                          "those above a time such as 50us. Each takes up to about 4 bytes.");
}

std::optional<std::int64_t> keptAboveNs(const Settings& settings) {
    const std::string text(trimmed(settings.valueOr(key::keepSamples, "")));
    if (text.empty() || text == "none" || text == "off" || text == "no") {
        return std::nullopt;
    }
    try {
        return text == "all" || text == "on" || text == "yes" ? INT64_MIN : parseTime(text).count();
    } catch (const Failure&) {
        throw settingFailure("Keep raw samples (keep_samples) cannot be " + inQuotes(text) + '.',
                             "Give all, or a time with its unit, such as 50us.");
    }
}

SampleVolume sampleVolumeOf(const RunPlan& plan, const Facts& facts) {
    const Settings& settings = plan.settings;
    const TestTraits traits = plan.traits();
    const auto count = [](const std::string& list) {
        return std::ssize(cpusInList(list).value_or(CpuList()));
    };
    std::int64_t threads = settings.valueOr(key::threads, 0);
    threads = threads > 0 ? threads : count(settings.valueOr(key::cpus, ""));
    threads = threads > 0 ? threads : count(fact(facts, "cpus_usable"));
    threads = traits.usesOneCpu || traits.needsPeer ? settings.valueOr(key::streams, 1)
                                                    : std::max<std::int64_t>(threads, 1);
    const double interval = static_cast<double>(settings.nsOf(key::interval)) / 1e9;
    const auto loops = static_cast<double>(settings.valueOr(key::loops, 0));
    // The other tests also time how late each cycle begins, or a part of it.
    const int series = traits.timesPeriods && settings.nsOf(key::work) == 0 ? 1 : 2;
    return {interval > 0 ? static_cast<double>(threads * series) / interval : 0,
            loops > 0 ? loops * interval : static_cast<double>(settings.nsOf(key::duration)) / 1e9};
}

std::string bytesText(double bytes) {
    std::size_t unit = 0;
    constexpr std::array units{" kB", " MB", " GB", " TB"};
    for (bytes /= 1000; bytes >= 10'000 && unit + 1 < units.size(); bytes /= 1000) {
        ++unit;
    }
    return std::to_string(std::llround(std::ceil(bytes))) + units.at(unit);
}

void requireSampleRoom(const RunPlan& plan, const Facts& facts, double roomBytes,
                       const std::string& place) {
    const double bytes = sampleVolumeOf(plan, facts).bytes();
    if (keptAboveNs(plan.settings) == INT64_MIN && bytes > roomBytes) {
        throw usageFailure(
            "samples-too-large",
            "The raw samples would take about " + bytesText(bytes) + ", and there is room for " +
                bytesText(roomBytes) + ' ' + place + '.',
            "Shorten the run, or keep only the samples above a time, such as keep_samples=50us.");
    }
}

} // namespace latlab
