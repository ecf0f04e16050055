// A time range of a pendulum run as frames, from which any moment in it can be drawn.
#pragma once

#include "agent/common/wire/messages.h"

#include <deque>

namespace latlab {

struct Pose {
    PoleState state{};
    std::int64_t stalledNs = 0; ///< For how long the controller's next cycle has been overdue.
};

class FrameSequence {
public:
    using Frames = std::deque<PoleFrame>;

    FrameSequence(std::size_t pendulums, std::int64_t poleMm, std::int64_t periodNs);

    /// Drops a frame that is out of order or belongs to no pendulum.
    void add(const PoleFrame& frame);
    void forgetBefore(std::int64_t atNs);

    [[nodiscard]] std::size_t pendulums() const { return m_frames.size(); }
    [[nodiscard]] const Frames& frames(std::size_t series) const { return m_frames.at(series); }
    [[nodiscard]] const CartPole& pole() const { return m_pole; }
    /// During a stall this is the same physics that the target applies when its controller wakes.
    [[nodiscard]] Pose poseAt(std::size_t series, std::int64_t atNs) const;
    /// Counts a stall that is still going on at the end of the time range.
    [[nodiscard]] std::int64_t worstLatencyNs(std::size_t series, std::int64_t fromNs,
                                              std::int64_t toNs) const;

private:
    CartPole m_pole;
    std::int64_t m_periodNs;
    std::vector<Frames> m_frames;
};

} // namespace latlab
