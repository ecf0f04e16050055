#include "core/pendulum/commentary.h"

#include "core/analysis/comparison.h"
#include "core/util/wording.h"

namespace latlab {
namespace {

bool isStall(const Event& event) {
    return event.kind == Event::Kind::LoadOn && traitsOfLoad(event.subject).holdsMeasuredCpus;
}

} // namespace

std::string cureSentence(const PendulumPlayback& playback) {
    for (std::size_t series = playback.sequence().pendulums(); series-- > 0;) {
        const auto change = playback.switchChange(series);
        if (change && change->fallsBefore > 0 && playback.label(series).isOn &&
            playback.fallsBy(series, playback.knownNs()) <= change->fallsBefore) {
            const std::int64_t seconds =
                std::max<std::int64_t>(playback.knownNs() - change->atNs, 0) / 1'000'000'000;
            return letterOf(series) + " had " + counted(change->fallsBefore, "fall") +
                   " before, and none in " + std::to_string(seconds) + " s " +
                   textOfScene(playback.scene()).tunedWords + '.';
        }
    }
    return {};
}

std::string sceneHint(const PendulumPlayback& playback) {
    const auto isRecent = [&](std::int64_t atNs) {
        return playback.knownNs() - atNs < 6'000'000'000;
    };
    if (playback.scene() == Scene::Kernels) {
        return std::ranges::any_of(playback.run().events, isStall)
                   ? "A slow interrupt handler runs on both. Only PREEMPT_RT lets the controller "
                     "preempt it."
                   : "Both are under the memory load. A pole falls only if its kernel stalls "
                     "beyond the limit.";
    }
    if (std::ranges::any_of(playback.run().events, [&](const Event& event) {
            return isStall(event) && event.atNs > 0 && isRecent(event.atNs);
        })) {
        return "You blocked the CPUs at the highest priority. No tuning helps against that.";
    }
    const auto& falls = playback.falls();
    for (auto fall = falls.rbegin(); fall != falls.rend() && isRecent(fall->atNs); ++fall) {
        if (fall->labels.at(fall->series).isOn && fall->stallNs > playback.limitNs()) {
            return letterOf(fall->series) + " fell although it is tuned: another task, an "
                                            "interrupt or a hypervisor took its CPU.";
        }
    }
    if (!falls.empty() && isRecent(falls.back().atNs) && !falls.back().nudged &&
        !playback.label(falls.back().series).isOn) {
        const std::size_t fallen = falls.back().series;
        return playback.label(playback.sequence().pendulums() - 1 - fallen).isOn
                   ? "Both run the same code. Will " + letterOf(fallen) + " stay up " +
                         textOfScene(playback.scene()).tunedWords + '?'
                   : "Neither is tuned, so either may fall.";
    }
    return cureSentence(playback);
}

} // namespace latlab
