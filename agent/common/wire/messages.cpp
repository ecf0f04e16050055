#include "agent/common/wire/messages.h"

#include <algorithm>
#include <array>

namespace latlab {
namespace {

constexpr std::array stateNames{"running", "finished", "stopped", "interrupted", "failed"};

} // namespace

std::string stateName(RunState state) {
    return nameIn(stateNames, state);
}

std::optional<RunState> stateNamed(std::string_view name) {
    return enumNamed<RunState>(stateNames, name);
}

Failure supervisorDied(const RunLost& lost) {
    return brokenFailure("agent-died", "The agent's supervisor " + lost.reason + ".",
                         "Look in the target's kernel log (dmesg) for a lack of memory.");
}

Failure targetRebooted() {
    return brokenFailure(
        "rebooted", "The target rebooted during the run, or before the run was collected.",
        "The data received so far is kept. If nobody restarted the target, look for a crash or a "
        "watchdog. A record in a folder of your choice survives a reboot.");
}

bool isUuid(std::string_view text) {
    return text.size() == 36 &&
           text.find_first_not_of("0123456789abcdef-") == std::string_view::npos;
}

void mergeReadings(std::vector<Reading>& readings, std::int64_t widthNs) {
    std::vector<Reading> merged;
    std::map<std::string, std::size_t> newest;
    for (Reading& next : readings) {
        const auto place = newest.find(next.name);
        Reading* last = place == newest.end() ? nullptr : &merged[place->second];
        if (last == nullptr || last->endNs != next.startNs ||
            last->startNs / widthNs != next.startNs / widthNs) {
            newest[next.name] = merged.size();
            merged.push_back(std::move(next));
            continue;
        }
        last->range = {std::min(last->lowest(), next.lowest()),
                       std::max(last->highest(), next.highest())};
        last->endNs = next.endNs;
        last->value += (next.value - last->value) * static_cast<double>(next.endNs - next.startNs) /
                       static_cast<double>(std::max<std::int64_t>(last->endNs - last->startNs, 1));
    }
    readings = std::move(merged);
}

std::int64_t reportGapNs(std::int64_t elapsedNs) {
    constexpr std::int64_t secondNs = 1'000'000'000;
    return elapsedNs < 120 * secondNs    ? secondNs / 10
           : elapsedNs < 1200 * secondNs ? secondNs
                                         : 2 * secondNs;
}

void Update::warn(const std::string& id, const std::string& message) {
    warnings.push_back({id, message});
}

void Update::notePeaks(const std::vector<SeriesInfo>& all) {
    for (std::size_t i = 0; i < slices.size(); ++i) {
        const Moments& moments = slices[i].moments;
        if (moments.samples > 0 && all.at(i).quantity == all.front().quantity) {
            auto& peakNs =
                peaks.try_emplace(moments.maxAtNs / peakWindowNs, moments.maxNs).first->second;
            peakNs = std::max(peakNs, moments.maxNs);
        }
    }
}

void Update::updateSeries(std::vector<SeriesInfo>& all) const {
    for (const auto& [position, info] : series) {
        all.resize(std::max(all.size(), position + 1));
        all[position] = info;
    }
}

void Update::absorb(const Update& next) {
    to = next.to;
    endNs = next.endNs;
    slices.resize(next.slices.size());
    for (std::size_t i = 0; i < slices.size(); ++i) {
        slices[i].merge(next.slices[i]);
    }
    for (const auto& [position, info] : next.series) {
        series[position] = info;
    }
    threads = next.threads.empty() ? threads : next.threads;
    events.insert(events.end(), next.events.begin(), next.events.end());
    warnings.insert(warnings.end(), next.warnings.begin(), next.warnings.end());
    readings.insert(readings.end(), next.readings.begin(), next.readings.end());
    frames.insert(frames.end(), next.frames.begin(), next.frames.end());
    frames.erase(frames.begin(),
                 frames.end() - std::min<std::ptrdiff_t>(std::ssize(frames), maxFrames));
    keepWorst(spikes, next.spikes);
    for (const auto& [window, maxNs] : next.peaks) {
        auto& peakNs = peaks.try_emplace(window, maxNs).first->second;
        peakNs = std::max(peakNs, maxNs);
    }
    while (peaks.size() > maxPeaks) {
        peaks.erase(peaks.begin());
    }
    metrics = next.metrics;
    ending = next.ending;
}

} // namespace latlab
