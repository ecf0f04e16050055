#include "app/views/pendulum_player.h"

#include "app/widgets/widgets.h"
#include "core/analysis/statistics.h"

#include <numbers>

namespace latlab::app {
namespace {

constexpr std::int64_t chartLengthNs = 10'000'000'000;
constexpr std::int64_t replayLengthNs = 6'000'000'000;
constexpr std::int64_t replayPauseNs = 1'500'000'000;

/// Always uses the same unit, so that the better pendulum never shows the larger number.
std::string inMilliseconds(std::optional<std::int64_t> ns) {
    return ns ? fixedText(static_cast<double>(*ns) / 1e6, *ns < 10'000'000 ? 2 : 1) + " ms" : "–";
}

} // namespace

PendulumPlayer::PendulumPlayer() {
    auto* stages = makeLayout<QHBoxLayout>(nullptr, 0, 8);
    QFrame* chartCard = makeCard();
    auto* charts = makeLayout<QHBoxLayout>(chartCard, 4, 8);
    for (std::size_t i = 0; i < m_stages.size(); ++i) {
        QFrame* card = makeCard();
        card->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
        m_cards.at(i) = makeLayout<QVBoxLayout>(card, 6, 2);
        m_cards.at(i)->addWidget(m_stages.at(i) = new Stage(i), 1);
        stages->addWidget(card, 1);
        m_charts.at(i) = new StripChart(static_cast<StripChart::Quantity>(i));
        charts->addWidget(m_charts.at(i), i == 0 ? 2 : 1);
    }
    makeColumn(this, 0, 6, {{stages, 2}, {chartCard, 1}});
    m_clock.start();
    m_ticker.setTimerType(Qt::PreciseTimer);
    m_ticker.setInterval(16);
    connect(&m_ticker, &QTimer::timeout, this, &PendulumPlayer::play);
}

void PendulumPlayer::addBetween(QWidget* widget) {
    static_cast<QBoxLayout*>(layout())->insertWidget(1, widget);
}

void PendulumPlayer::rest(std::int64_t limitNs) {
    m_ticker.stop();
    for (std::size_t i = 0; i < m_stages.size(); ++i) {
        m_charts.at(i)->showStrip({.fromNs = -chartLengthNs, .toNs = 0, .limitNs = limitNs});
        m_stages.at(i)->showScene(
            i == 0 ? Scene{"A · Tuned", "real-time priority, locked memory, one CPU", 0}
                   : Scene{"B · Not tuned", "the same controller as a normal thread", 1});
    }
    m_replayed.reset();
    m_playback.reset();
}

void PendulumPlayer::follow(RunController& controller, const QString& title, std::size_t colour) {
    rest(0);
    m_title = title;
    m_firstColour = colour;
    connect(&controller, &RunController::updated, this,
            [this, &controller](const Update& update) { take(controller.run(), update); });
}

void PendulumPlayer::take(const std::shared_ptr<const Run>& run, const Update& update) {
    if (!run->plan.traits().sendsFrames) {
        return;
    }
    if (!m_playback) {
        m_playback = std::make_unique<PendulumPlayback>(run);
        m_stages[1]->parentWidget()->setVisible(run->series.size() > 1);
    }
    m_playback->take(update, m_clock.nsecsElapsed());
    if (!m_ticker.isActive()) {
        m_ticker.start();
    }
    emit changed();
}

void PendulumPlayer::showEvent(QShowEvent* /*event*/) {
    if (m_playback) {
        m_ticker.start();
    }
}

bool PendulumPlayer::canReplay() const {
    return m_playback && !m_playback->falls().empty() && m_playback->falls().front().clip;
}

void PendulumPlayer::replay() {
    if (!canReplay()) {
        return;
    }
    const Fall* chosen = &m_playback->falls().front();
    for (const Fall& fall : m_playback->falls()) {
        if (fall.clip && (!m_replayed || fall.atNs < m_replayed->atNs)) {
            chosen = &fall;
        }
    }
    m_replayed = *chosen;
    m_sinceReplay.start();
    m_ticker.start();
    play(); // so that the charts drop the previous replay
    emit changed();
}

void PendulumPlayer::endReplay() {
    if (m_replayed) {
        m_replayed.reset();
        play();
        emit changed();
    }
}

std::int64_t PendulumPlayer::slowness() const {
    const std::int64_t lengthNs = m_replayed ? m_replayed->toNs - m_replayed->fromNs : 0;
    return std::max<std::int64_t>(replayLengthNs / std::max<std::int64_t>(lengthNs, 1'000'000), 2);
}

QString PendulumPlayer::replayCaption() const {
    if (!m_replayed) {
        return {};
    }
    return qs("Replay at 1/" + std::to_string(slowness()) + " speed: at " +
              lengthText(m_replayed->atNs) + ", " +
              m_playback->run().series.at(m_replayed->series).info.name + ' ' +
              m_replayed->cause(m_playback->limitNs()) + '.');
}

Scene PendulumPlayer::sceneAt(const FrameSequence& sequence, std::size_t series,
                              std::int64_t atNs) const {
    const Switches switches =
        m_replayed ? m_replayed->switches.at(series) : m_playback->switches(series);
    Scene scene{sequence.pendulums() == 1 ? m_title
                                          : (series == 0 ? "A · " : "B · ") + qs(switches.label()),
                qs(switches.detail), m_firstColour + series, sequence.poseAt(series, atNs)};
    for (int step = 4; step > 0; --step) {
        scene.trail.push_back(
            sequence
                .poseAt(series, atNs - std::llround(step * sequence.pole().timeConstantNs() / 5))
                .state);
    }
    const auto& falls = m_playback->falls();
    const auto fall = std::find_if(falls.rbegin(), falls.rend(), [&](const Fall& one) {
        return one.series == series && one.atNs <= atNs + 1'000'000;
    });
    // During live playback, label only long stalls: short ones end too soon to be read.
    if (scene.pose.stalledNs >
        (m_replayed ? m_playback->limitNs() / 8 : m_playback->limitNs() * 5)) {
        scene.alarm =
            qs("No command for " + roundedTime(static_cast<double>(scene.pose.stalledNs)));
    } else if (scene.pose.state.isDown() && fall != falls.rend()) {
        scene.alarm = capitalised(fall->cause(m_playback->limitNs()));
    }
    const Statistics statistics = statisticsOf(m_playback->run().series.at(series).tally);
    const auto change = m_playback->priorityChange(series);
    const std::int64_t before = change && atNs >= change->atNs ? change->fallsBefore : 0;
    const std::int64_t count =
        std::max<std::int64_t>(m_playback->fallsBy(series, atNs) - before, 0);
    const double degrees = std::abs(scene.pose.state.angle) * 180 / std::numbers::pi;
    scene.statistics = {{"angle", qs(fixedText(degrees, 0) + "°")},
                        {"maximum latency", qs(inMilliseconds(statistics.maxNs))},
                        {"overruns", qs(grouped(statistics.missedPeriods.value_or(0)))},
                        {(count == 1 ? "fall" : "falls") +
                             (before > 0 ? QString(" now, %1 before").arg(before) : ""),
                         QString::number(count)}};
    if (m_replayed) { // the run's totals do not apply to the replayed time
        scene.statistics[1] = {
            "controller overdue",
            qs(fixedText(static_cast<double>(scene.pose.stalledNs) / 1e6, 1) + " ms")};
        scene.statistics[2] = {"survivable", qs(exactTime(Nanoseconds(m_playback->limitNs())))};
    }
    scene.hasFallen = count > 0;
    return scene;
}

void PendulumPlayer::play() {
    if (m_replayed && m_sinceReplay.nsecsElapsed() >
                          (m_replayed->toNs - m_replayed->fromNs) * slowness() + replayPauseNs) {
        return endReplay();
    }
    const std::int64_t liveNs = m_playback->playhead().at(m_clock.nsecsElapsed());
    Strip strip{&m_playback->sequence(),
                liveNs - chartLengthNs,
                liveNs,
                liveNs,
                m_playback->limitNs(),
                {m_playback->falls().begin(), m_playback->falls().end()}};
    if (const auto& fall = m_replayed) {
        strip = {fall->clip.get(),
                 fall->fromNs,
                 fall->toNs,
                 std::min<std::int64_t>(fall->fromNs + m_sinceReplay.nsecsElapsed() / slowness(),
                                        fall->toNs),
                 m_playback->limitNs(),
                 {*fall},
                 true};
    } else if (!isVisible() ||
               (m_playback->run().state != RunState::Running && liveNs >= m_playback->knownNs())) {
        m_ticker.stop();
    }
    strip.firstColour = m_firstColour;
    for (std::size_t i = 0; i < m_stages.size(); ++i) {
        m_charts.at(i)->showStrip(strip);
        if (i < strip.sequence->pendulums()) {
            m_stages.at(i)->showScene(sceneAt(*strip.sequence, i, strip.nowNs));
        }
    }
}

} // namespace latlab::app
