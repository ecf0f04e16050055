// Plays a pendulum run on its stages and charts, as it happens or as a fall in slow motion.
#pragma once

#include "app/pendulum/stage.h"
#include "app/pendulum/strip_chart.h"
#include "core/lab/run_controller.h"

#include <QBoxLayout>

namespace latlab::app {

class Theatre : public QWidget {
    Q_OBJECT

public:
    Theatre();

    /// Room under a stage, for its switches.
    [[nodiscard]] QBoxLayout* underStage(std::size_t series) const { return m_cards.at(series); }
    /// Room between the stages and the charts.
    void addBetween(QWidget* widget);

    /// Plays the controller's run from its first update on, if it is a pendulum's.
    /// A lone one can have a title, and the colour of the series at a position.
    void follow(RunController& controller, const QString& title = {}, std::size_t colour = 0);
    /// Upright poles with no run, and the limit of the one that is planned.
    void rest(std::int64_t limitNs);
    /// Null before the first update.
    [[nodiscard]] const PendulumShow* current() const { return m_show.get(); }

    [[nodiscard]] bool canReplay() const;
    /// The latest fall, or during a replay the one before.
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
    [[nodiscard]] Scene sceneAt(const Film& film, std::size_t series, std::int64_t atNs) const;
    [[nodiscard]] std::int64_t slowness() const;

    std::array<Stage*, 2> m_stages{};
    std::array<QBoxLayout*, 2> m_cards{};
    std::array<StripChart*, 2> m_charts{};
    std::unique_ptr<PendulumShow> m_show;
    std::optional<Fall> m_replayed;
    QString m_title;
    std::size_t m_firstColour = 0;
    QElapsedTimer m_clock;
    QElapsedTimer m_sinceReplay;
    QTimer m_ticker;
};

} // namespace latlab::app
