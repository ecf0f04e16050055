// Plays a pendulum run on its stages and charts, as it happens or as a fall in slow motion.
#pragma once

#include "app/plots/pendulum_stage.h"
#include "app/plots/strip_chart.h"
#include "core/session/run_controller.h"

#include <QBoxLayout>

namespace latlab::app {

class PendulumPlayer : public QWidget {
    Q_OBJECT

public:
    PendulumPlayer();

    /// Room under a stage, for its switches.
    [[nodiscard]] QBoxLayout* underStage(std::size_t series) const { return m_cards.at(series); }
    /// Room between the stages and the charts.
    void addBetween(QWidget* widget);

    /// Plays the controller's run from its first update on, if it is a pendulum run. A single
    /// pendulum can have a title, and the colour of the series at position `colour`.
    void follow(RunController& controller, const QString& title = {}, std::size_t colour = 0);
    /// Shows the idle state: upright poles, and the limit of the planned run.
    void rest(std::int64_t limitNs);
    /// Null before the first update.
    [[nodiscard]] const PendulumPlayback* current() const { return m_playback.get(); }

    [[nodiscard]] bool canReplay() const;
    /// Replays the latest fall. During a replay, goes to the previous fall.
    void replay();
    void endReplay();
    /// Empty unless a fall is being replayed.
    [[nodiscard]] QString replayCaption() const;

signals:
    /// An update came, or a replay began or ended.
    void changed();

protected:
    void showEvent(QShowEvent* event) override;

private:
    void take(const std::shared_ptr<const Run>& run, const Update& update);
    void play();
    [[nodiscard]] Scene sceneAt(const FrameSequence& sequence, std::size_t series,
                                std::int64_t atNs) const;
    [[nodiscard]] std::int64_t slowness() const;

    std::array<Stage*, 2> m_stages{};
    std::array<QBoxLayout*, 2> m_cards{};
    std::array<StripChart*, 2> m_charts{};
    std::unique_ptr<PendulumPlayback> m_playback;
    std::optional<Fall> m_replayed;
    QString m_title;
    std::size_t m_firstColour = 0;
    QElapsedTimer m_clock;
    QElapsedTimer m_sinceReplay;
    QTimer m_ticker;
};

} // namespace latlab::app
