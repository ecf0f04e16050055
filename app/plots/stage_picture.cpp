#include "app/plots/stage_picture.h"

#include "app/widgets/widgets.h"
#include "core/analysis/comparison.h"

namespace latlab::app {
namespace {

void addMotion(StagePicture& picture, const FrameSequence& sequence, std::size_t series,
               std::int64_t atNs) {
    picture.pose = sequence.poseAt(series, atNs);
    for (int step = 4; step > 0; --step) {
        picture.trail.push_back(
            sequence
                .poseAt(series, atNs - std::llround(step * sequence.pole().timeConstantNs() / 5))
                .state);
    }
}

QString overdueText(const StagePicture& picture) {
    return qs("No command for " + roundedNs(picture.pose.stalledNs));
}

} // namespace

StagePicture restingPicture(const PendulumLabel& label, std::size_t position,
                            std::int64_t limitNs) {
    return {.title = qs(letterOf(position) + " · " + label.title),
            .detail = qs(label.detail),
            .colour = position,
            .limitNs = limitNs};
}

StagePicture livePicture(const PendulumPlayback& playback, std::size_t series, std::size_t position,
                         std::int64_t atNs) {
    StagePicture picture = restingPicture(playback.label(series), position, playback.limitNs());
    picture.detail += playback.run().wasEmulated() ? " · emulated" : "";
    addMotion(picture, playback.sequence(), series, atNs);
    const auto& falls = playback.falls();
    const auto fall = std::find_if(falls.rbegin(), falls.rend(), [&](const Fall& one) {
        return one.series == series && one.atNs <= atNs + 1'000'000;
    });
    if (picture.pose.stalledNs > playback.limitNs() * 5) { // a short stall ends too soon to be read
        picture.alarm = overdueText(picture);
    } else if (picture.pose.state.isDown() && fall != falls.rend()) {
        picture.alarm = capitalised(fall->cause(playback.limitNs()));
    }
    picture.latencyNs = playback.sequence().worstLatencyNs(series, atNs - 1'000'000'000, atNs);
    picture.latencyLabel = "worst in the last second";
    const auto change = playback.switchChange(series);
    picture.maxNs = change ? playback.maxNs(series)
                           : statisticsOf(playback.run().series.at(series).tally).maxNs;
    picture.maxLabel = change ? "worst since the switch" : "worst of the run";
    const std::int64_t before = change && atNs >= change->atNs ? change->fallsBefore : 0;
    picture.falls = std::max<std::int64_t>(playback.fallsBy(series, atNs) - before, 0);
    picture.fallsLabel = (picture.falls == 1 ? "fall" : "falls") +
                         (before > 0 ? QString(" (%1 before)").arg(before) : "");
    return picture;
}

StagePicture replayPicture(const Fall& fall, std::int64_t limitNs, std::size_t series,
                           std::size_t position, std::int64_t atNs) {
    StagePicture picture = restingPicture(fall.labels.at(series), position, limitNs);
    const FrameSequence::Frames& frames = fall.clip->frames(series);
    if (frames.empty() || frames.front().atNs > atNs + limitNs) {
        picture.alarm = "Not recorded";
        return picture;
    }
    addMotion(picture, *fall.clip, series, atNs);
    if (picture.pose.state.isDown() && series == fall.series) {
        picture.alarm = capitalised(fall.cause(limitNs));
    } else if (picture.pose.stalledNs > (series == fall.series ? limitNs / 8 : limitNs)) {
        picture.alarm = overdueText(picture);
    }
    picture.latencyNs = fall.clip->worstLatencyNs(series, fall.fromNs, atNs);
    picture.latencyLabel = "worst latency so far";
    return picture;
}

} // namespace latlab::app
