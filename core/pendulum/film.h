// A stretch of a pendulum run as frames, from which any moment in it can be drawn.
#pragma once

#include "agent/protocol/messages.h"

#include <deque>

namespace latlab {

struct Pose {
    PoleState state{};
    std::int64_t stalledNs = 0; ///< For how long the controller's next cycle has been overdue.
};

class Film {
public:
    using Frames = std::deque<PoleFrame>;

    Film(std::size_t pendulums, std::int64_t poleMm, std::int64_t periodNs);

    /// One that is out of order, or of no pendulum, is dropped.
    void add(const PoleFrame& frame);
    void forgetBefore(std::int64_t atNs);
    /// With the frames that lead into the stretch and out of it.
    [[nodiscard]] Film clip(std::int64_t fromNs, std::int64_t toNs) const;

    [[nodiscard]] std::size_t pendulums() const { return m_frames.size(); }
    [[nodiscard]] const Frames& frames(std::size_t series) const { return m_frames.at(series); }
    [[nodiscard]] const CartPole& pole() const { return m_pole; }
    /// During a stall this is the same physics that the target applies when its controller wakes.
    [[nodiscard]] Pose poseAt(std::size_t series, std::int64_t atNs) const;

private:
    CartPole m_pole;
    std::int64_t m_periodNs;
    std::vector<Frames> m_frames;
};

} // namespace latlab
