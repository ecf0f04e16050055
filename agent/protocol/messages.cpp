#include "agent/protocol/messages.h"

#include <array>

namespace latlab {
namespace {

constexpr std::array<std::string_view, 5> stateNames{"running", "finished", "stopped",
                                                     "interrupted", "failed"};

} // namespace

std::string stateName(RunState state) {
    return std::string(stateNames.at(static_cast<std::size_t>(state)));
}

std::optional<RunState> stateNamed(std::string_view name) {
    for (std::size_t i = 0; i < stateNames.size(); ++i) {
        if (stateNames.at(i) == name) {
            return static_cast<RunState>(i);
        }
    }
    return std::nullopt;
}

void Update::absorb(const Update& next) {
    to = next.to;
    endNs = next.endNs;
    for (std::size_t i = 0; i < slices.size(); ++i) {
        slices[i].merge(next.slices.at(i));
    }
    events.insert(events.end(), next.events.begin(), next.events.end());
    warnings.insert(warnings.end(), next.warnings.begin(), next.warnings.end());
    readings.insert(readings.end(), next.readings.begin(), next.readings.end());
    frames.insert(frames.end(), next.frames.begin(), next.frames.end());
    frames.erase(frames.begin(),
                 frames.end() - std::min<std::ptrdiff_t>(std::ssize(frames), maxFrames));
    keepWorst(spikes, next.spikes);
    metrics = next.metrics;
    ending = next.ending;
}

} // namespace latlab
