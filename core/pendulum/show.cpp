#include "core/pendulum/show.h"

#include "agent/protocol/balancer.h"

#include <algorithm>

namespace latlab {
namespace {

constexpr std::int64_t filmLengthNs = 20'000'000'000;
constexpr std::size_t maxReplayable = 40;

/// A replay must not open with the pole still lying from the fall before.
std::int64_t firstUpright(const Film& film, const Fall& fall) {
    const std::int64_t stepNs = std::max<std::int64_t>((fall.atNs - fall.fromNs) / 200, 1);
    for (std::int64_t atNs = fall.fromNs; atNs < std::min(fall.atNs, fall.toNs); atNs += stepNs) {
        if (!film.poseAt(fall.series, atNs).state.isDown()) {
            return atNs;
        }
    }
    return fall.fromNs;
}

} // namespace

std::string Switches::label() const {
    return priority && mlockall && affinity   ? "Tuned"
           : priority || mlockall || affinity ? "Partly tuned"
                                              : "Not tuned";
}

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

std::int64_t stallLimitOf(const Settings& settings) {
    return stallLimitNs(settings.number("pole"), settings.nsOf("interval"));
}

PendulumShow::PendulumShow(std::shared_ptr<const Run> run)
    : m_run(std::move(run)), m_film(m_run->series.size(), m_run->plan.settings.number("pole"),
                                    m_run->plan.settings.nsOf("interval")),
      m_limitNs(stallLimitOf(m_run->plan.settings)), m_nudgedAtNs(m_run->series.size()),
      m_fallsSeen(m_run->series.size()), m_priorityChanges(m_run->series.size()) {
    for (const Series& series : m_run->series) {
        Settings& inForce = m_inForce.emplace_back()[0] = series.info.inForce;
        inForce.values["pinned"] =
            m_inForce.size() == 1 && m_run->plan.settings.flag("pinned") && series.info.cpu;
    }
}

void PendulumShow::takeEvent(const Event& event) {
    const auto found = std::ranges::find(m_run->series, event.subject,
                                         [](const Series& one) { return one.info.name; });
    if (found == m_run->series.end()) {
        return;
    }
    const auto series = static_cast<std::size_t>(found - m_run->series.begin());
    if (event.kind == "setting") {
        Settings now = event.settings;
        const Settings& before = m_inForce[series].rbegin()->second;
        now.values.insert(before.values.begin(), before.values.end());
        const bool hadPriority = switches(series).priority;
        m_inForce[series][event.atNs] = std::move(now);
        if (switches(series).priority != hadPriority) {
            m_priorityChanges[series] = {event.atNs, m_fallsSeen[series]};
        }
    } else if (event.kind == "nudge") {
        m_nudgedAtNs[series] = event.atNs;
    } else if (event.kind == "fall") {
        const auto constantNs = static_cast<std::int64_t>(m_film.pole().timeConstantNs());
        const std::int64_t endNs =
            std::clamp<std::int64_t>(event.settings.nsOf("stall_end"), 0, m_run->elapsedNs);
        const std::int64_t stallNs =
            std::clamp<std::int64_t>(event.settings.nsOf("stall"), 0, endNs);
        ++m_fallsSeen[series];
        if (auto& change = m_priorityChanges[series]; change && endNs - stallNs < change->atNs) {
            ++change->fallsBefore;
        }
        const auto nudgedAtNs = m_nudgedAtNs[series];
        m_falls.push_back({series, event.atNs, stallNs, endNs,
                           nudgedAtNs && event.atNs - *nudgedAtNs < 15 * constantNs,
                           std::min(endNs - stallNs, event.atNs) - 2 * constantNs,
                           event.atNs + constantNs});
        for (std::size_t i = 0; i < m_inForce.size(); ++i) {
            m_falls.back().switches.push_back(switches(i, endNs - stallNs));
        }
    }
}

void PendulumShow::take(const Update& update, std::int64_t ownNs) {
    for (const PoleFrame& frame : update.frames) {
        m_film.add(frame);
    }
    for (const Event& event : update.events) {
        takeEvent(event);
    }
    // A controller that has finished is not a stalled one.
    const std::int64_t durationNs = m_run->plan.settings.nsOf("duration");
    std::int64_t knownNs = durationNs > 0 ? std::min(update.endNs, durationNs) : update.endNs;
    for (std::size_t i = 0; update.ending && i < m_film.pendulums(); ++i) {
        knownNs = std::min(knownNs, m_film.frames(i).empty() ? 0 : m_film.frames(i).back().atNs);
    }
    m_knownNs = std::max(m_knownNs, knownNs);
    m_playhead.arrive(m_knownNs, ownNs);
    for (Fall& fall : m_falls) {
        if (!fall.clip && (update.ending || m_knownNs >= fall.toNs)) {
            fall.toNs = std::min(fall.toNs, m_knownNs);
            fall.fromNs = firstUpright(m_film, fall);
            fall.clip = std::make_shared<Film>(m_film.clip(fall.fromNs, fall.toNs));
        }
    }
    while (m_falls.size() > maxReplayable) {
        m_falls.pop_front();
    }
    m_film.forgetBefore(m_knownNs - filmLengthNs);
}

Switches PendulumShow::switches(std::size_t series, std::int64_t atNs) const {
    const Settings& inForce = std::prev(m_inForce.at(series).upper_bound(atNs))->second;
    const auto policy = inForce.valueOr<std::string>("policy", "other");
    const auto cpus = inForce.valueOr<std::string>("cpus", "");
    Switches switches{policy != "other", inForce.valueOr("mlockall", false),
                      inForce.valueOr("pinned", false)};
    switches.detail = (policy == "deadline" ? "deadline policy"
                       : switches.priority
                           ? "real-time priority " + std::to_string(inForce.numberOr("priority", 0))
                           : "ordinary thread") +
                      (switches.mlockall ? ", locked memory, " : ", unlocked, ") +
                      (cpus.find_first_of(",-") == std::string::npos ? "CPU " : "CPUs ") + cpus;
    return switches;
}

std::int64_t PendulumShow::fallsBy(std::size_t series, std::int64_t atNs) const {
    const auto total = m_run->metrics.find(m_film.pendulums() == 1 ? "falls"
                                           : series == 0           ? "falls_a"
                                                                   : "falls_b");
    const bool allShown = m_run->state != RunState::Running && atNs >= m_knownNs;
    const auto later = std::ranges::count_if(m_falls, [&](const Fall& fall) {
        return fall.series == series && fall.atNs > atNs && !allShown;
    });
    return total == m_run->metrics.end() ? 0 : std::max<std::int64_t>(total->second, later) - later;
}

} // namespace latlab
