// The setting that keeps raw samples, which every test has, and how much room they take.
#pragma once

#include "agent/common/catalog/run_plan.h"

namespace latlab {

/// The metric that counts the samples which the setting asked for, whether they arrived or not.
inline constexpr const char* samplesDueMetric = "raw_samples_due";
/// The most that a target holds of updates with raw samples, for a detached run or an agent alone.
inline constexpr std::size_t heldSampleBytes = std::size_t{32} << 20U;

Parameter keepSamplesParameter();

/// The samples above this are kept. Absent if none is. Throws for a wrong setting.
std::optional<std::int64_t> keptAboveNs(const Settings& settings);

struct SampleVolume {
    double perSecond = 0; ///< Zero if the user's program sets the rate, or if only gaps count.
    double seconds = 0;   ///< Zero for a run without an end.

    [[nodiscard]] double bytesPerSecond() const { return 4 * perSecond; }
    [[nodiscard]] double bytes() const { return bytesPerSecond() * seconds; }
};
/// An estimate for keeping all samples, on a target with these facts.
SampleVolume sampleVolumeOf(const RunPlan& plan, const Facts& facts);

/// "12 MB".
std::string bytesText(double bytes);

/// Throws if the plan keeps all samples, and they would not fit. `place` follows "room".
void requireSampleRoom(const RunPlan& plan, const Facts& facts, double roomBytes,
                       const std::string& place);

} // namespace latlab
