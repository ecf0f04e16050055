// What one pendulum's stage shows at one moment, in the window or in an export.
#pragma once

#include "core/pendulum/playback.h"
#include <QString>

namespace latlab::app {

struct StagePicture {
    QString title{};
    QString detail{};
    std::size_t colour = 0; ///< The position of the series whose colour is used.
    Pose pose{};
    std::vector<PoleState> trail{}; ///< The most recent states, oldest first.
    QString alarm{};
    std::int64_t limitNs = 0;
    std::optional<std::int64_t> latencyNs{}; ///< What the gauge shows.
    QString latencyLabel{};
    std::optional<std::int64_t> maxNs{};
    QString maxLabel{};
    std::optional<std::int64_t> falls{};
    QString fallsLabel{};
};

/// The letter and the colour are those of the position.
StagePicture restingPicture(const PendulumLabel& label, std::size_t position, std::int64_t limitNs);
StagePicture livePicture(const PendulumPlayback& playback, std::size_t series, std::size_t position,
                         std::int64_t atNs);
StagePicture replayPicture(const Fall& fall, std::int64_t limitNs, std::size_t series,
                           std::size_t position, std::int64_t atNs);

} // namespace latlab::app
