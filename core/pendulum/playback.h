// The playback of a pendulum run: its frame sequence, its switches, and its falls to replay.
#pragma once

#include "core/model/run.h"
#include "core/pendulum/frame_sequence.h"
#include "core/pendulum/playhead.h"
#include "core/pendulum/scene_text.h"

namespace latlab {

struct Fall {
    std::size_t series = 0;
    std::int64_t atNs = 0;
    std::int64_t stallNs = 0; ///< The longest while the pole could still be caught.
    std::int64_t stallEndNs = 0;
    bool nudged = false;
    std::int64_t fromNs = 0; ///< The time range that is worth replaying.
    std::int64_t toNs = 0;
    std::vector<PendulumLabel> labels{};         ///< Of each pendulum, as the stall began.
    std::shared_ptr<const FrameSequence> clip{}; ///< Null if the run has no frames of it.

    /// Why it fell, in words that follow a pendulum's name.
    [[nodiscard]] std::string cause(std::int64_t limitNs) const;
};

/// The last time that a pendulum had its switch moved.
struct SwitchChange {
    std::int64_t atNs = 0;
    std::int64_t fallsBefore = 0; ///< With those whose stall had begun by then.
};

class PendulumPlayback {
public:
    /// Takes a run of the pendulum test that has just begun.
    explicit PendulumPlayback(std::shared_ptr<const Run> run);
    /// For a stored run, of which only the falls can be shown. Throws if it has none to replay.
    static PendulumPlayback ofStored(const std::shared_ptr<const Run>& run);

    /// Call this for each update that was applied to the run.
    void take(const Update& update, std::int64_t ownNs);

    [[nodiscard]] const Run& run() const { return *m_run; }
    [[nodiscard]] const FrameSequence& sequence() const { return m_sequence; }
    [[nodiscard]] Playhead& playhead() { return m_playhead; }
    [[nodiscard]] double pace() const { return m_playhead.pace(); }
    [[nodiscard]] std::int64_t knownNs() const { return m_knownNs; }
    [[nodiscard]] std::int64_t limitNs() const { return m_limitNs; }
    [[nodiscard]] Scene scene() const { return sceneOf(m_run->plan.settings); }
    [[nodiscard]] PendulumLabel label(std::size_t series, std::int64_t atNs = INT64_MAX) const;
    /// Oldest first.
    [[nodiscard]] const std::deque<Fall>& falls() const { return m_falls; }
    /// Those that have a clip.
    [[nodiscard]] std::vector<const Fall*> replays() const;
    [[nodiscard]] std::int64_t fallsBy(std::size_t series, std::int64_t atNs) const;
    /// Since that pendulum's switch was last moved.
    [[nodiscard]] std::int64_t maxNs(std::size_t series) const { return m_maximaNs.at(series); }
    [[nodiscard]] std::optional<SwitchChange> switchChange(std::size_t series) const {
        return m_switchChanges.at(series);
    }

private:
    void takeEvent(const Event& event);
    void takeFall(const Event& event, std::size_t series);

    std::shared_ptr<const Run> m_run;
    FrameSequence m_sequence;
    Playhead m_playhead;
    std::int64_t m_limitNs;
    std::int64_t m_knownNs = 0;
    std::vector<std::map<std::int64_t, Settings>> m_effective; ///< From each time on.
    std::vector<std::optional<std::int64_t>> m_nudgedAtNs;
    std::vector<std::int64_t> m_fallsSeen;
    std::vector<std::optional<SwitchChange>> m_switchChanges;
    std::vector<std::int64_t> m_maximaNs;
    std::deque<Fall> m_falls;
};

/// Whether the run has a fall that can be replayed.
bool hasReplays(const Run& run);

/// The limit of a pendulum test with these settings.
std::int64_t stallLimitOf(const Settings& settings);

} // namespace latlab
