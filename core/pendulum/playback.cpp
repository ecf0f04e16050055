#include "core/pendulum/playback.h"

#include "agent/common/physics/balancer.h"
#include "agent/common/wire/fall_replay.h"

#include <algorithm>

namespace latlab {
namespace {

constexpr std::int64_t sequenceLengthNs = 20'000'000'000;

/// A replay must not begin with the pole still lying down from the previous fall.
std::int64_t firstUpright(const FrameSequence& sequence, const Fall& fall) {
    const std::int64_t stepNs = std::max<std::int64_t>((fall.atNs - fall.fromNs) / 200, 1);
    for (std::int64_t atNs = fall.fromNs; atNs < std::min(fall.atNs, fall.toNs); atNs += stepNs) {
        if (!sequence.poseAt(fall.series, atNs).state.isDown()) {
            return atNs;
        }
    }
    return fall.fromNs;
}

} // namespace

std::string Fall::cause(std::int64_t limitNs) const {
    const std::string stall = roundedTime(static_cast<double>(stallNs));
    if (stallNs > limitNs) {
        return "fell after a stall of " + stall;
    }
    if (nudged) {
        return stallNs > limitNs / 4 ? "fell from a nudge and a stall of " + stall
                                     : "fell from too many nudges";
    }
    return "fell from stalls in a row, of up to " + stall;
}

bool hasReplays(const Run& run) {
    return run.plan.traits().sendsFrames && run.series.size() <= 2 &&
           std::ranges::any_of(run.events, [&](const Event& event) {
               for (std::size_t i = 0; event.kind == Event::Kind::Fall && i < run.series.size();
                    ++i) {
                   if (run.series[i].info.name == event.subject && !replayOf(event, i).empty()) {
                       return true;
                   }
               }
               return false;
           });
}

std::int64_t stallLimitOf(const Settings& settings) {
    return stallLimitNs(settings.get(key::pole), settings.nsOf(key::interval));
}

PendulumPlayback::PendulumPlayback(std::shared_ptr<const Run> run)
    : m_run(std::move(run)), m_sequence(m_run->series.size(), m_run->plan.settings.get(key::pole),
                                        m_run->plan.settings.nsOf(key::interval)),
      m_limitNs(stallLimitOf(m_run->plan.settings)), m_nudgedAtNs(m_run->series.size()),
      m_fallsSeen(m_run->series.size()), m_switchChanges(m_run->series.size()),
      m_maximaNs(m_run->series.size()) {
    for (const Series& series : m_run->series) {
        m_effective.emplace_back()[0] = series.info.effective;
    }
}

PendulumPlayback PendulumPlayback::ofStored(const std::shared_ptr<const Run>& run) {
    if (!hasReplays(*run)) {
        throw usageFailure("no-falls", "Run " + std::to_string(run->id) + " has no fall to replay.",
                           "Choose a run of the pendulum test in which a pole fell.");
    }
    const auto checked = std::make_shared<Run>(*run); // it may come from a file
    checked->plan.settings = completeSettings(findTest(run->plan.test), run->plan.settings);
    PendulumPlayback playback(checked);
    for (const Event& event : run->events) {
        playback.takeEvent(event);
    }
    playback.m_knownNs = run->elapsedNs;
    return playback;
}

void PendulumPlayback::takeEvent(const Event& event) {
    const auto found = std::ranges::find(m_run->series, event.subject,
                                         [](const Series& one) { return one.info.name; });
    if (found == m_run->series.end()) {
        return;
    }
    const auto series = static_cast<std::size_t>(found - m_run->series.begin());
    if (event.kind == Event::Kind::Setting) {
        Settings now = event.settings;
        const Settings& before = m_effective[series].rbegin()->second;
        now.values.insert(before.values.begin(), before.values.end());
        const bool wasOn = label(series).isOn;
        m_effective[series][event.atNs] = std::move(now);
        if (label(series).isOn != wasOn) {
            m_switchChanges[series] = {event.atNs, m_fallsSeen[series]};
            m_maximaNs[series] = 0;
        }
    } else if (event.kind == Event::Kind::Nudge) {
        m_nudgedAtNs[series] = event.atNs;
    } else if (event.kind == Event::Kind::Fall) {
        takeFall(event, series);
    }
}

void PendulumPlayback::takeFall(const Event& event, std::size_t series) {
    const auto constantNs = static_cast<std::int64_t>(m_sequence.pole().timeConstantNs());
    const std::int64_t endNs =
        std::clamp<std::int64_t>(event.settings.nsOf(key::stallEnd), 0, m_run->elapsedNs);
    const std::int64_t stallNs =
        std::clamp<std::int64_t>(event.settings.nsOf(key::stall), 0, endNs);
    ++m_fallsSeen[series];
    if (auto& change = m_switchChanges[series]; change && endNs - stallNs < change->atNs) {
        ++change->fallsBefore;
    }
    const auto nudgedAtNs = m_nudgedAtNs[series];
    Fall fall{series,
              event.atNs,
              stallNs,
              endNs,
              nudgedAtNs && event.atNs - *nudgedAtNs < 15 * constantNs,
              replayStartNs(event, m_sequence.pole()),
              event.atNs + constantNs / 10};
    const Settings& settings = m_run->plan.settings;
    const auto clip = std::make_shared<FrameSequence>(m_effective.size(), settings.get(key::pole),
                                                      settings.nsOf(key::interval));
    for (std::size_t i = 0; i < m_effective.size(); ++i) {
        fall.labels.push_back(label(i, endNs - stallNs));
        for (const PoleFrame& frame : replayOf(event, i)) {
            clip->add(frame);
        }
    }
    if (!clip->frames(series).empty()) {
        fall.fromNs = firstUpright(*clip, fall);
        fall.clip = clip;
    }
    m_falls.push_back(std::move(fall));
}

void PendulumPlayback::take(const Update& update, std::int64_t ownNs) {
    for (const Event& event : update.events) {
        takeEvent(event);
    }
    for (const PoleFrame& frame : update.frames) {
        m_sequence.add(frame);
        // A frame may stand for the cycles of some milliseconds before it.
        if (frame.series < m_maximaNs.size() &&
            (!m_switchChanges[frame.series] ||
             frame.atNs - frame.lateNs > m_switchChanges[frame.series]->atNs + 20'000'000)) {
            m_maximaNs[frame.series] = std::max(m_maximaNs[frame.series], frame.lateNs);
        }
    }
    // A controller that has finished does not count as stalled.
    const std::int64_t durationNs = m_run->plan.settings.nsOf(key::duration);
    std::int64_t knownNs = durationNs > 0 ? std::min(update.endNs, durationNs) : update.endNs;
    for (std::size_t i = 0; update.ending && i < m_sequence.pendulums(); ++i) {
        knownNs =
            std::min(knownNs, m_sequence.frames(i).empty() ? 0 : m_sequence.frames(i).back().atNs);
    }
    m_knownNs = std::max(m_knownNs, knownNs);
    m_playhead.arrive(m_knownNs, ownNs);
    m_sequence.forgetBefore(m_knownNs - sequenceLengthNs);
}

PendulumLabel PendulumPlayback::label(std::size_t series, std::int64_t atNs) const {
    return labelOfPendulum(scene(), std::prev(m_effective.at(series).upper_bound(atNs))->second,
                           m_run->facts);
}

std::vector<const Fall*> PendulumPlayback::replays() const {
    std::vector<const Fall*> replays;
    for (const Fall& fall : m_falls) {
        replays.insert(replays.end(), fall.clip ? 1 : 0, &fall);
    }
    return replays;
}

std::int64_t PendulumPlayback::fallsBy(std::size_t series, std::int64_t atNs) const {
    const auto total = m_run->metrics.find(m_sequence.pendulums() == 1 ? "falls"
                                           : series == 0               ? "falls_a"
                                                                       : "falls_b");
    const bool allShown = m_run->state != RunState::Running && atNs >= m_knownNs;
    const auto later = std::ranges::count_if(m_falls, [&](const Fall& fall) {
        return fall.series == series && fall.atNs > atNs && !allShown;
    });
    return total == m_run->metrics.end() ? 0 : std::max<std::int64_t>(total->second, later) - later;
}

} // namespace latlab
