#include "core/import/formats/rtla.h"

#include "agent/common/util/text.h"

#include <algorithm>

namespace latlab {
namespace {

/// The total covers the last stage of a wake-up that the file has.
void settleTimerlat(std::vector<SeriesDraft>& columns) {
    const auto isUser = [](const SeriesDraft& one) { return one.info.quantity == "user_latency"; };
    const bool hasUser = std::ranges::any_of(
        columns, [&](const SeriesDraft& one) { return isUser(one) && one.count() > 0; });
    const auto lastStages = std::ranges::stable_partition(columns, [&](const SeriesDraft& series) {
        return series.info.quantity == (hasUser ? "user_latency" : "latency");
    });
    // When a threshold stops the tracer, the later stages of the worst wake-up go unrecorded.
    for (SeriesDraft& last : std::ranges::subrange(columns.begin(), lastStages.begin())) {
        for (const SeriesDraft& earlier : lastStages) {
            if (earlier.info.cpu == last.info.cpu && earlier.maxNs > last.maxNs && last.maxNs) {
                last.maxNs = earlier.maxNs;
                last.maxIsLowerBound = last.extremesPrevail = true;
            }
        }
    }
}

} // namespace

SeriesDraft timerlatSeries(int cpu, std::size_t stage) {
    SeriesDraft series = cpuSeries(cpu, std::array{" IRQ", " thread", " user"}.at(stage));
    series.info.quantity = std::array{"irq_latency", "latency", "user_latency"}.at(stage);
    return series;
}

void addRtlaRun(ImportJob& job, RunDraft draft, bool isNoise) {
    draft.run.plan.test = isNoise ? "noise" : "irq";
    draft.run.effective.set(key::source, isNoise ? "osnoise" : "timerlat");
    const auto sawNoise = [](const SeriesDraft& one) {
        return one.count() > 0 && (one.hasHistogram || one.maxNs > 0);
    };
    if (!isNoise) {
        settleTimerlat(draft.series);
        draft.checkForStarvation(true);
    } else if (std::ranges::none_of(draft.series, sawNoise)) {
        draft.warn("no-samples", "rtla found no noise above its threshold, which is the best "
                                 "result. The file does not state that threshold.");
    }
    job.add(std::move(draft));
}

std::optional<Warning> rtlaLossIn(std::string_view line) {
    if (contains(line, "hit stop tracing")) {
        return Warning{"samples-lost", "rtla stopped at a threshold, and may not have counted the "
                                       "sample that passed it."};
    }
    if (contains(line, "events missed")) {
        return Warning{"samples-lost", "rtla reports that it has missed events."};
    }
    return std::nullopt;
}

} // namespace latlab
