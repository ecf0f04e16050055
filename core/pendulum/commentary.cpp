#include "core/pendulum/commentary.h"

#include "core/analysis/comparison.h"
#include "core/model/target_facts.h"
#include "core/util/wording.h"

#include <QString>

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

std::string sceneSummary(const PendulumPlayback& first, const PendulumPlayback* second) {
    // Two targets have two clocks, so each count needs its time.
    const auto falls = [&](const PendulumPlayback& playback, std::size_t series) {
        return counted(playback.fallsBy(series, INT64_MAX), "fall") +
               (second != nullptr ? " in " + roughLength(playback.run().elapsedNs) : "");
    };
    const std::string cure = cureSentence(first);
    return (cure.empty() ? "A had " + falls(first, 0) + ", and B had " +
                               (second != nullptr ? falls(*second, 0) : falls(first, 1)) + '.'
                         : cure) +
           (second != nullptr ? " Saved as runs " + std::to_string(first.run().id) + " and " +
                                    std::to_string(second->run().id)
                              : " Saved as run " + std::to_string(first.run().id)) +
           '.';
}

Failure failureOnStage(Failure failure) {
    if (failure.id == "interval-too-short") { // the period that it suggests would topple any pole
        failure.message = "The target is too slow or too busy for the controllers.";
        failure.fix = "Close other programs, and start again. A slow board needs a longer period "
                      "and a longer pole.";
    }
    for (std::string* text : {&failure.message, &failure.fix}) {
        *text = QString::fromStdString(*text)
                    .replace("an interval", "a period")
                    .replace("interval", "period")
                    .toStdString();
    }
    return failure;
}

std::string sceneHint(const PendulumPlayback& playback) {
    const auto isRecent = [&](std::int64_t atNs) {
        return playback.knownNs() - atNs < 6'000'000'000;
    };
    const auto& falls = playback.falls();
    if (playback.scene() == Scene::Kernels && (falls.empty() || !isRecent(falls.back().atNs) ||
                                               kernelType(playback.run().facts) != "PREEMPT_RT")) {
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
