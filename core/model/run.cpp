#include "core/model/run.h"

#include "agent/common/catalog/catalog.h"
#include "agent/common/catalog/keep_samples.h"
#include "agent/common/catalog/pair_settings.h"
#include "core/model/target_facts.h"
#include "core/util/wording.h"

#include <algorithm>
#include <deque>

namespace latlab {

Origin originNamed(std::string_view name) {
    if (const auto origin = enumNamed<Origin>(originNames, name)) {
        return *origin;
    }
    throw std::invalid_argument("a run has an unknown origin");
}

Tally Run::total() const {
    return series.empty() ? Tally() : totalOf(series.front().info.quantity);
}

Tally Run::totalOf(const std::string& quantity) const {
    Tally sum;
    for (const Series& one : series) {
        if (one.info.quantity == quantity) {
            sum.merge(one.tally);
        }
    }
    return sum;
}

Tally Run::outline() const {
    Tally sum;
    for (const auto& one : series) {
        if (const auto& [moments, histogram, unknown] = one.tally; isPrimary(one)) {
            sum.merge({moments, {{}, histogram.underflow, histogram.overflow}, unknown});
        }
    }
    return sum;
}

Moments Run::totalMoments() const {
    return outline().moments;
}

Series Run::totalSeries() const {
    Timeline points;
    for (const Series& one : series) {
        if (isPrimary(one)) {
            const auto added =
                points.insert(points.end(), one.timeline.begin(), one.timeline.end());
            std::ranges::inplace_merge(points, added, {}, &TimelinePoint::startNs);
            points = coarsened(points, sliceWidthNs(elapsedNs));
        }
    }
    return {{"total", "All", {}, std::nullopt, {}}, total(), std::move(points)};
}

bool Run::maxIsLowerBound() const {
    const auto isUnknown = [this](const Series& one) {
        return isPrimary(one) && one.tally.unknown.has(UnknownFields::Maximum);
    };
    return std::ranges::any_of(series, isUnknown) ||
           std::ranges::any_of(warnings, hidesSamples, &Warning::id);
}

RunEvidence Run::evidence() const {
    RunEvidence view{plan, deadline, state, elapsedNs, {}, warnings, events, metrics};
    view.series.reserve(series.size());
    for (const Series& one : series) {
        view.series.push_back({one.info, one.tally});
    }
    if (isImported()) {
        view.importedFormat = fact(facts, "source_format");
    }
    return view;
}

bool Run::hasUnanswered() const {
    // A time range has no metrics, so it is unknown whether the lost answers fall inside it.
    return std::ranges::count(warnings, unansweredWarning, &Warning::id) > 0 &&
           (isImported() || !metrics.empty());
}

void Run::takeSetup(const RunSetup& setup) {
    origin = isEmulated(facts) ? Origin::Emulated : Origin::Measured;
    effective = setup.effective;
    warnings = setup.warnings;
    std::ranges::copy(warningsAbout(facts), std::back_inserter(warnings));
    for (const SeriesInfo& info : setup.series) {
        // A recording does not know the periods of its tasks.
        series.emplace_back(Series{info}).tally.unknown.flags =
            plan.traits().sampling == Sampling::Recorded ? UnknownFields::MissedPeriods : 0U;
    }
}

std::uint64_t Run::missingSamples() const {
    const auto due = metrics.find(samplesDueMetric);
    return due == metrics.end() || std::cmp_less(due->second, keptSamples)
               ? 0
               : static_cast<std::uint64_t>(due->second) - keptSamples;
}

bool Run::mayLackWorstSample() const {
    return maxIsLowerBound() || brokeOff(state);
}

bool Run::wasEmulated() const {
    return origin == Origin::Emulated || isEmulated(facts);
}

bool Run::apply(const Update& update) {
    if (update.to <= cursor) {
        return false;
    }
    // A program's series appear during the run. After startOver, the later ones are still there.
    const bool hasItsSeries = followsProgram()
                                  ? update.slices.size() <= 2 * maxThreads + 2
                                  : update.slices.size() == series.size() && update.series.empty();
    if (update.from != cursor || update.startNs != elapsedNs || state != RunState::Running ||
        !hasItsSeries) {
        throw protocolError(
            "The agent sent an update that does not continue from the previous one.");
    }
    if (events.size() + warnings.size() > maxNotes) {
        throw protocolError("The agent sent more than 100,000 events and warnings.");
    }
    if (readings.size() > 10 * maxNotes) {
        throw protocolError("The agent sent more than a million readings.");
    }
    if (std::ranges::any_of(update.spikes,
                            [&](const Spike& one) { return one.series >= update.slices.size(); })) {
        throw protocolError("The agent sent a spike of a series that the run does not have.");
    }
    const std::int64_t widthNs = sliceWidthNs(update.endNs);
    series.resize(std::max(series.size(), update.slices.size()));
    for (const auto& [position, info] : update.series) {
        series.at(position).info = info;
        series[position].tally.unknown.flags =
            info.quantity == executionQuantity ? UnknownFields::MissedPeriods : 0U;
    }
    threads = update.threads.empty() ? threads : update.threads;
    for (std::size_t i = 0; i < update.slices.size(); ++i) {
        const Moments& slice = update.slices[i].moments;
        Timeline& timeline = series[i].timeline;
        series[i].tally.merge(update.slices[i]);
        if (widthNs != sliceWidthNs(elapsedNs)) {
            timeline = coarsened(timeline, widthNs);
        }
        if (slice.samples > 0) {
            extend(timeline,
                   {update.startNs, update.endNs, slice.minNs, slice.maxNs, slice.maxAtNs},
                   widthNs);
        }
    }
    readings.insert(readings.end(), update.readings.begin(), update.readings.end());
    if (const std::int64_t cellNs = readingWidthNs(update.endNs);
        cellNs > 0 && !sameCell(update.startNs, update.endNs, cellNs)) {
        mergeReadings(readings, cellNs);
    }
    cursor = update.to;
    elapsedNs = update.endNs;
    events.insert(events.end(), update.events.begin(), update.events.end());
    warnings.insert(warnings.end(), update.warnings.begin(), update.warnings.end());
    keepWorst(spikes, update.spikes);
    metrics = update.metrics;
    for (const auto& [position, samples] : update.samples) {
        keptSamples += samples.size();
    }
    if (update.ending) {
        end(*update.ending);
    }
    return true;
}

void Run::end(const Ending& ending) {
    state = ending.state;
    failure = ending.failure;
    if (const std::uint64_t missing = missingSamples(); missing > 0) {
        warnings.push_back(
            {"raw-samples-missing",
             "The run lacks " + grouped(missing) + " of its " + grouped(missing + keptSamples) +
                 " raw samples, because they came faster than they could be sent, or while the "
                 "link was down. The histogram and the verdict are complete."});
    }
}

void Run::startOver(std::span<const Update> replay) {
    for (Series& one : series) {
        one = {one.info, {.moments = {}, .histogram = {}, .unknown = one.tally.unknown}};
    }
    for (const Update& update : replay) {
        for (const Warning& warning : update.warnings) {
            std::erase(warnings, warning);
        }
    }
    cursor = elapsedNs = 0;
    events.clear();
    readings.clear();
    spikes.clear();
    threads.clear();
}

std::string targetLabel(const std::string& target, bool received, const std::string& hostName) {
    if (target.empty() || (received && target == localTargetName)) {
        return hostName.empty() ? "Unknown target" : hostName;
    }
    return displayName(target);
}

std::string targetLabel(const Run& run) {
    return targetLabel(run.target, run.received, fact(run.facts, "hostname"));
}

std::vector<LoadSpan> loadSpans(const Run& run) {
    std::vector<LoadSpan> spans;
    std::map<std::string, std::deque<std::size_t>> open; // positions among the spans, by name
    for (const Event& event : run.events) {
        if (event.kind == Event::Kind::LoadOn) {
            open[event.subject].push_back(spans.size());
            spans.push_back({{event.subject, event.settings}, event.atNs});
        } else if (event.kind <= Event::Kind::LoadDied) {
            // Switching off ends all spans of that name, and any other event ends the oldest.
            std::deque<std::size_t>& own = open[event.subject];
            for (bool more = true; more && !own.empty();
                 more = event.kind == Event::Kind::LoadOff) {
                spans[own.front()].endNs = event.atNs;
                own.pop_front();
            }
        }
    }
    return spans;
}

} // namespace latlab
