#include "agent/common/wire/fall_replay.h"

#include "agent/common/util/base64.h"
#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace latlab {
namespace {

constexpr std::array<Key<std::string>, 2> replayKeys{{{"replay_a"}, {"replay_b"}}};
constexpr std::size_t replayFrameBytes = 18;
/// In base64, these fit the 2,000 bytes that a setting's text may have.
constexpr std::size_t maxReplayFrames = 80;
constexpr double stateScale = 4096;

void thinOut(std::vector<PoleFrame>& frames) {
    while (frames.size() > maxReplayFrames) {
        const auto gapAround = [&](std::size_t i) {
            return frames[i + 1].atNs - frames[i - 1].atNs;
        };
        std::size_t closest = 1;
        for (std::size_t i = 2; i + 1 < frames.size(); ++i) {
            closest = gapAround(i) < gapAround(closest) ? i : closest;
        }
        PoleFrame& next = frames[closest + 1];
        next.follows = false;
        next.lateNs = std::max(next.lateNs, frames[closest].lateNs);
        frames.erase(frames.begin() + static_cast<std::ptrdiff_t>(closest));
    }
}

/// Little-endian, and limited to what fits.
void appendSigned(std::string& bytes, std::int64_t value, int width) {
    const std::int64_t limit = std::int64_t{1} << (8 * width - 1);
    const std::int64_t fitting = std::clamp(value, -limit, limit - 1);
    for (int i = 0; i < width; ++i) {
        bytes += static_cast<char>(fitting >> (8 * i));
    }
}

std::int64_t takeSigned(std::string_view& bytes, std::size_t width) {
    const auto byteAt = [&](std::size_t i) { return static_cast<unsigned char>(bytes[i]); };
    std::int64_t value = byteAt(width - 1) >= 128 ? -1 : 0;
    for (std::size_t i = width; i-- > 0;) {
        value = value * 256 + byteAt(i);
    }
    bytes.remove_prefix(width);
    return value;
}

} // namespace

std::int64_t replayStartNs(const Event& fall, const CartPole& pole) {
    const std::int64_t endNs = std::max<std::int64_t>(fall.settings.nsOf(key::stallEnd), 0);
    const std::int64_t beganNs =
        endNs - std::clamp<std::int64_t>(fall.settings.nsOf(key::stall), 0, endNs);
    return std::max<std::int64_t>(
        std::min(beganNs, fall.atNs) - 2 * static_cast<std::int64_t>(pole.timeConstantNs()), 0);
}

void addReplay(Event& fall, std::size_t series, std::vector<PoleFrame> frames) {
    thinOut(frames);
    std::string bytes;
    for (const PoleFrame& frame : frames) {
        appendSigned(bytes, (frame.atNs - fall.atNs) / 1000, 4);
        appendSigned(bytes,
                     std::min<std::int64_t>(frame.lateNs / 1000, INT32_MAX / 2) * 2 +
                         (frame.follows ? 1 : 0),
                     4);
        const auto& [position, speed, angle, turning, command] = frame.state;
        for (const double value : {position, speed, angle, turning, command}) {
            // Rounding away from zero keeps a fallen pole down.
            appendSigned(
                bytes, static_cast<std::int64_t>(value * stateScale + std::copysign(0.999, value)),
                2);
        }
    }
    fall.settings.set(replayKeys.at(series), base64Of(bytes));
}

std::vector<PoleFrame> replayOf(const Event& fall, std::size_t series) {
    std::string bytes;
    try {
        bytes = bytesOfBase64(fall.settings.valueOr(replayKeys.at(series), ""));
    } catch (const std::logic_error&) {
        return {};
    }
    std::vector<PoleFrame> frames;
    for (std::string_view rest = bytes; rest.size() >= replayFrameBytes;) {
        PoleFrame& frame = frames.emplace_back();
        frame.series = series;
        frame.atNs = fall.atNs + takeSigned(rest, 4) * 1000;
        const std::int64_t late = std::max<std::int64_t>(takeSigned(rest, 4), 0);
        frame.lateNs = late / 2 * 1000;
        frame.follows = late % 2 == 1;
        auto& [position, speed, angle, turning, command] = frame.state;
        for (double* value : {&position, &speed, &angle, &turning, &command}) {
            *value = static_cast<double>(takeSigned(rest, 2)) / stateScale;
        }
    }
    return frames;
}

} // namespace latlab
