#include "core/pendulum/frame_sequence.h"

#include <algorithm>
#include <cmath>

namespace latlab {
namespace {

/// Far more than the frames of half a minute, so that only a faulty agent reaches it.
constexpr std::size_t maxKeptFrames = 20'000;

} // namespace

FrameSequence::FrameSequence(std::size_t pendulums, std::int64_t poleMm, std::int64_t periodNs)
    : m_pole(poleMm), m_periodNs(periodNs), m_frames(pendulums) {}

void FrameSequence::add(const PoleFrame& frame) {
    if (frame.series >= m_frames.size()) {
        return;
    }
    Frames& frames = m_frames[frame.series];
    if (frames.empty() || frame.atNs > frames.back().atNs) {
        frames.push_back(frame);
    }
    if (frames.size() > maxKeptFrames) {
        frames.pop_front();
    }
}

void FrameSequence::forgetBefore(std::int64_t atNs) {
    for (Frames& frames : m_frames) {
        while (frames.size() > 1 && frames[1].atNs <= atNs) {
            frames.pop_front();
        }
    }
}

Pose FrameSequence::poseAt(std::size_t series, std::int64_t atNs) const {
    const Frames& frames = m_frames.at(series);
    const auto next = std::ranges::upper_bound(frames, atNs, {}, &PoleFrame::atNs);
    if (next == frames.begin()) {
        return {};
    }
    const PoleFrame& last = *std::prev(next);
    Pose pose{last.state};
    const std::int64_t sinceNs = atNs - last.atNs;
    if (next == frames.end() || next->follows) {
        m_pole.advance(pose.state, sinceNs);
        // After a late cycle, the next cycle is due in less than one period.
        const std::int64_t dueNs =
            next == frames.end() ? last.atNs + m_periodNs : next->atNs - next->lateNs;
        pose.stalledNs = std::max<std::int64_t>(atNs - dueNs, 0);
    } else {
        const double fraction =
            static_cast<double>(sinceNs) / static_cast<double>(next->atNs - last.atNs);
        pose.state.position = std::lerp(last.state.position, next->state.position, fraction);
        pose.state.angle = std::lerp(last.state.angle, next->state.angle, fraction);
    }
    return pose;
}

std::int64_t FrameSequence::worstLatencyNs(std::size_t series, std::int64_t fromNs,
                                           std::int64_t toNs) const {
    const Frames& frames = m_frames.at(series);
    std::int64_t worstNs = poseAt(series, toNs).stalledNs;
    for (auto frame = std::ranges::lower_bound(frames, fromNs, {}, &PoleFrame::atNs);
         frame != frames.end() && frame->atNs <= toNs; ++frame) {
        worstNs = std::max(worstNs, frame->lateNs);
    }
    return worstNs;
}

} // namespace latlab
