// Plays pendulum runs on two stages and their charts, as they happen or as a fall in slow motion.
#pragma once

#include "app/plots/pendulum_stage.h"
#include "app/plots/strip_chart.h"
#include "core/session/run_controller.h"
#include <QBoxLayout>

namespace latlab::app {

class PendulumPlayer : public QWidget {
    Q_OBJECT

public:
    /// A fall, and the position of its run.
    struct Replay {
        std::size_t run;
        Fall fall;
    };

    PendulumPlayer();

    /// Room under a stage, for its switch.
    [[nodiscard]] QBoxLayout* underStage(std::size_t position) const {
        return m_cards.at(position);
    }
    /// Room between the stages and the charts.
    void addBetween(QWidget* widget);
    /// Leaves the stages more room.
    void setPresenting(bool presenting);

    /// Shows upright poles, and forgets the runs.
    void rest(const std::vector<PendulumLabel>& labels, std::int64_t limitNs);
    /// Plays the controller's run from its first update on, if it is a pendulum run. A second call
    /// puts another run beside it.
    void follow(RunController& controller);
    /// The same for a lesson's run, which has the title, the letter and the colour of its position.
    void followAlone(RunController& controller, const std::string& title, std::size_t position);
    /// Replays the first fall of a stored run, and stays on the end of each replay.
    void showStored(PendulumPlayback playback);
    /// Null before that run's first update.
    [[nodiscard]] const PendulumPlayback* playback(std::size_t run = 0) const {
        return run < m_playbacks.size() ? m_playbacks[run].get() : nullptr;
    }

    /// The fall that is being replayed, or else the latest.
    [[nodiscard]] std::optional<Replay> chosenFall() const;
    [[nodiscard]] bool isReplaying() const { return m_replayed.has_value(); }
    /// Replays the latest fall. During a replay, it moves by this many falls.
    void replay(int steps);
    void endReplay();
    /// Empty unless a fall is being replayed.
    [[nodiscard]] QString replayCaption() const;

signals:
    /// An update came, or a replay began or ended.
    void changed();

protected:
    void showEvent(QShowEvent* event) override;

private:
    /// The falls that have frames, oldest first, with the position of the one being replayed.
    [[nodiscard]] std::pair<std::vector<std::pair<std::size_t, const Fall*>>, std::ptrdiff_t>
    replayable() const;
    void play();
    void playLive();
    void playReplay();
    void showOn(std::size_t stage, StagePicture picture);
    [[nodiscard]] std::int64_t slowness() const;

    std::array<Stage*, 2> m_stages{};
    std::array<QBoxLayout*, 2> m_cards{};
    std::array<StripChart*, 2> m_charts{};
    std::vector<std::unique_ptr<PendulumPlayback>> m_playbacks;
    std::optional<Replay> m_replayed;
    bool m_isStored = false;
    QString m_title;
    std::size_t m_firstPosition = 0;
    QElapsedTimer m_clock;
    QElapsedTimer m_sinceReplay;
    QTimer m_ticker;
};

} // namespace latlab::app
