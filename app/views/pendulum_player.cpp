#include "app/views/pendulum_player.h"

#include "app/widgets/widgets.h"
#include "core/analysis/comparison.h"

namespace latlab::app {
namespace {

constexpr std::int64_t chartLengthNs = 10'000'000'000;
constexpr std::int64_t replayLengthNs = 5'000'000'000;
constexpr std::int64_t replayPauseNs = 1'500'000'000;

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
    makeColumn(this, 0, 6, {{stages, 3}, {chartCard, 1}});
    m_clock.start();
    m_ticker.setTimerType(Qt::PreciseTimer);
    m_ticker.setInterval(16);
    connect(&m_ticker, &QTimer::timeout, this, &PendulumPlayer::play);
}

void PendulumPlayer::addBetween(QWidget* widget) {
    static_cast<QBoxLayout*>(layout())->insertWidget(1, widget);
}

void PendulumPlayer::setPresenting(bool presenting) {
    m_charts[1]->setVisible(!presenting);
    static_cast<QBoxLayout*>(layout())->setStretch(0, presenting ? 4 : 3);
}

void PendulumPlayer::rest(const std::vector<PendulumLabel>& labels, std::int64_t limitNs) {
    m_ticker.stop();
    for (std::size_t i = 0; i < m_stages.size(); ++i) {
        m_charts.at(i)->showStrip({.fromNs = -chartLengthNs, .toNs = 0, .limitNs = limitNs});
        m_stages.at(i)->parentWidget()->setVisible(i < labels.size());
        if (i < labels.size()) {
            m_stages.at(i)->showPicture(restingPicture(labels[i], i, limitNs));
        }
    }
    m_replayed.reset();
    m_playbacks.clear();
    m_isStored = false;
}

void PendulumPlayer::follow(RunController& controller) {
    const auto take = [this, &controller, run = m_playbacks.size()](const Update& update) {
        if (run >= m_playbacks.size() || !controller.run()->plan.traits().sendsFrames) {
            return;
        }
        if (!m_playbacks[run]) {
            m_playbacks[run] = std::make_unique<PendulumPlayback>(controller.run());
        }
        m_playbacks[run]->take(update, m_clock.nsecsElapsed());
        if (!m_ticker.isActive()) {
            m_ticker.start();
        }
        emit changed();
    };
    m_playbacks.emplace_back();
    connect(&controller, &RunController::updated, this, take);
}

void PendulumPlayer::followAlone(RunController& controller, const std::string& title,
                                 std::size_t position) {
    rest({{}}, 0);
    m_title = qs(letterOf(position) + " · " + title);
    m_firstPosition = position;
    follow(controller);
}

void PendulumPlayer::showStored(PendulumPlayback playback) {
    rest(playback.replays().front()->labels, playback.limitNs());
    m_playbacks.push_back(std::make_unique<PendulumPlayback>(std::move(playback)));
    m_isStored = true;
    m_replayed = {0, *m_playbacks.front()->replays().front()};
    replay(0);
}

void PendulumPlayer::showEvent(QShowEvent* /*event*/) {
    if (!m_playbacks.empty()) {
        m_ticker.start();
    }
}

std::pair<std::vector<std::pair<std::size_t, const Fall*>>, std::ptrdiff_t>
PendulumPlayer::replayable() const {
    std::vector<std::pair<std::size_t, const Fall*>> falls;
    for (std::size_t run = 0; run < m_playbacks.size(); ++run) {
        for (const Fall* fall :
             m_playbacks[run] ? m_playbacks[run]->replays() : std::vector<const Fall*>()) {
            falls.emplace_back(run, fall);
        }
    }
    std::ranges::stable_sort(falls, {}, [](const auto& one) { return one.second->atNs; });
    const auto shown = std::ranges::find_if(falls, [this](const auto& one) {
        return m_replayed && one.second->clip == m_replayed->fall.clip;
    });
    return {falls, shown == falls.end() ? std::ssize(falls) - 1 : shown - falls.begin()};
}

std::optional<PendulumPlayer::Replay> PendulumPlayer::chosenFall() const {
    const auto [falls, shown] = replayable();
    if (falls.empty()) {
        return std::nullopt;
    }
    const auto [run, fall] = falls[static_cast<std::size_t>(shown)];
    return Replay{run, *fall};
}

void PendulumPlayer::replay(int steps) {
    const auto [falls, shown] = replayable();
    if (falls.empty()) {
        return;
    }
    const auto next =
        std::clamp<std::ptrdiff_t>(shown + (m_replayed ? steps : 0), 0, std::ssize(falls) - 1);
    const auto [run, fall] = falls[static_cast<std::size_t>(next)];
    m_replayed = {run, *fall};
    m_sinceReplay.start();
    m_ticker.start();
    play();
    emit changed();
}

void PendulumPlayer::endReplay() {
    if (m_replayed && !m_isStored) {
        m_replayed.reset();
        play();
        emit changed();
    }
}

std::int64_t PendulumPlayer::slowness() const {
    const std::int64_t lengthNs = m_replayed->fall.toNs - m_replayed->fall.fromNs;
    return std::max<std::int64_t>(replayLengthNs / std::max<std::int64_t>(lengthNs, 1'000'000), 2);
}

QString PendulumPlayer::replayCaption() const {
    if (!m_replayed) {
        return {};
    }
    const auto [falls, shown] = replayable();
    const PendulumPlayback& playback = *m_playbacks.at(m_replayed->run);
    const Fall& fall = m_replayed->fall;
    return QString("Fall %1 of %2, at 1/%3 speed: ")
               .arg(shown + 1)
               .arg(falls.size())
               .arg(slowness()) +
           qs(letterOf(m_replayed->run + fall.series) + ' ' + fall.cause(playback.limitNs()) + '.');
}

void PendulumPlayer::showOn(std::size_t stage, StagePicture picture) {
    picture.title = m_title.isEmpty() ? picture.title : m_title;
    m_stages.at(stage)->parentWidget()->show();
    m_stages.at(stage)->showPicture(std::move(picture));
}

void PendulumPlayer::play() {
    m_replayed ? playReplay() : playLive();
}

void PendulumPlayer::playReplay() {
    const auto& [run, fall] = *m_replayed;
    const std::int64_t sinceNs = m_sinceReplay.nsecsElapsed();
    const bool isOver = sinceNs > (fall.toNs - fall.fromNs) * slowness() + replayPauseNs;
    if (isOver && !m_isStored) {
        return endReplay();
    }
    Strip strip{{},
                fall.fromNs,
                fall.toNs,
                std::min(fall.fromNs + sinceNs / slowness(), fall.toNs),
                m_playbacks.at(run)->limitNs(),
                {fall},
                true};
    for (std::size_t series = 0; series < fall.labels.size(); ++series) {
        strip.curves.push_back({fall.clip.get(), series, run + series});
        showOn(run + series, replayPicture(fall, strip.limitNs, series, run + series, strip.nowNs));
    }
    if (m_playbacks.size() > 1) { // the other target has no frames of that moment
        m_stages.at(1 - run)->parentWidget()->hide();
    }
    for (StripChart* chart : m_charts) {
        chart->showStrip(strip);
    }
    if (isOver) {
        m_ticker.stop();
    }
}

void PendulumPlayer::playLive() {
    Strip strip;
    bool isMoving = false;
    for (std::size_t run = 0; run < m_playbacks.size(); ++run) {
        PendulumPlayback* playback = m_playbacks[run].get();
        if (playback == nullptr) {
            continue;
        }
        const std::int64_t atNs = playback->playhead().at(m_clock.nsecsElapsed());
        if (strip.curves.empty()) {
            strip = {{}, atNs - chartLengthNs, atNs, atNs, playback->limitNs()};
        }
        for (std::size_t series = 0;
             series < playback->sequence().pendulums() && run + series < m_stages.size();
             ++series) {
            const std::size_t position = m_firstPosition + run + series;
            strip.curves.push_back({&playback->sequence(), series, position, atNs - strip.nowNs});
            showOn(run + series, livePicture(*playback, series, position, atNs));
        }
        const auto& falls = playback->falls();
        for (auto fall = falls.rbegin();
             fall != falls.rend() && fall->atNs > atNs - 2 * chartLengthNs; ++fall) {
            Fall& mark = strip.falls.emplace_back(Fall{.atNs = fall->atNs - (atNs - strip.nowNs)});
            mark.series = m_firstPosition + run + fall->series;
        }
        isMoving =
            isMoving || playback->run().state == RunState::Running || atNs < playback->knownNs();
    }
    for (std::size_t i = 0; i < m_charts.size() && !strip.curves.empty(); ++i) {
        m_charts.at(i)->showStrip(strip);
    }
    if (!isMoving || !isVisible()) {
        m_ticker.stop();
    }
}

} // namespace latlab::app
