// The playback of a pendulum run: its frame sequence, its switches, and its falls to replay.
#pragma once

#include "core/model/run.h"
#include "core/pendulum/frame_sequence.h"
#include "core/pendulum/playhead.h"

namespace latlab {

/// The effective settings of one pendulum.
struct Switches {
    bool priority = false;
    bool mlockall = false;
    bool affinity = false;
    std::string detail{}; ///< Such as "real-time priority 80, locked memory, CPU 3".

    /// "Tuned", "Partly tuned" or "Not tuned".
    [[nodiscard]] std::string label() const;
};

struct Fall {
    std::size_t series = 0;
    std::int64_t atNs = 0;
    std::int64_t stallNs = 0; ///< The longest while the pole could still be caught.
    std::int64_t stallEndNs = 0;
    bool nudged = false;
    std::int64_t fromNs = 0; ///< The time range that is worth replaying.
    std::int64_t toNs = 0;
    std::vector<Switches> switches{};            ///< Of each pendulum, as the stall began.
    std::shared_ptr<const FrameSequence> clip{}; ///< Null until that time range is over.

    /// Why it fell, in words that follow a pendulum's name.
    [[nodiscard]] std::string cause(std::int64_t limitNs) const;
};

/// The last time that a pendulum gained or lost its priority.
struct PriorityChange {
    std::int64_t atNs = 0;
    std::int64_t fallsBefore = 0; ///< With those whose stall had begun by then.
};

class PendulumPlayback {
public:
    /// Takes a run of the pendulum test that has just begun.
    explicit PendulumPlayback(std::shared_ptr<const Run> run);

    /// Call this for each update that was applied to the run.
    void take(const Update& update, std::int64_t ownNs);

    [[nodiscard]] const Run& run() const { return *m_run; }
    [[nodiscard]] const FrameSequence& sequence() const { return m_sequence; }
    [[nodiscard]] Playhead& playhead() { return m_playhead; }
    [[nodiscard]] double pace() const { return m_playhead.pace(); }
    [[nodiscard]] std::int64_t knownNs() const { return m_knownNs; }
    [[nodiscard]] std::int64_t limitNs() const { return m_limitNs; }
    [[nodiscard]] Switches switches(std::size_t series, std::int64_t atNs = INT64_MAX) const;
    /// The most recent falls, oldest first.
    [[nodiscard]] const std::deque<Fall>& falls() const { return m_falls; }
    [[nodiscard]] std::int64_t fallsBy(std::size_t series, std::int64_t atNs) const;
    [[nodiscard]] std::optional<PriorityChange> priorityChange(std::size_t series) const {
        return m_priorityChanges.at(series);
    }

private:
    void takeEvent(const Event& event);

    std::shared_ptr<const Run> m_run;
    FrameSequence m_sequence;
    Playhead m_playhead;
    std::int64_t m_limitNs;
    std::int64_t m_knownNs = 0;
    std::vector<std::map<std::int64_t, Settings>> m_effective; ///< From each time on.
    std::vector<std::optional<std::int64_t>> m_nudgedAtNs;
    std::vector<std::int64_t> m_fallsSeen;
    std::vector<std::optional<PriorityChange>> m_priorityChanges;
    std::deque<Fall> m_falls;
};

/// The limit of a pendulum test with these settings.
std::int64_t stallLimitOf(const Settings& settings);

} // namespace latlab
