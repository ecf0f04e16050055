#include "agent/tests/pendulum_steering.h"

#include "agent/common/catalog/catalog.h"
#include "agent/common/catalog/pendulum_scene.h"
#include "agent/common/physics/balancer.h"
#include "agent/common/util/text.h"
#include "agent/common/wire/fall_replay.h"
#include "agent/system/clock.h"
#include "agent/system/cpus.h"
#include "agent/system/cpusets.h"
#include "agent/system/limit_advice.h"

#include <cmath>
#include <sched.h>

namespace latlab::key {
constexpr Key<bool> rightwards{"rightwards"};
} // namespace latlab::key

namespace latlab::agent {
namespace {

/// Two frames for each screen refresh.
constexpr std::int64_t frameGapNs = 8 * nsPerMs;
/// Twelve seconds or more.
constexpr std::size_t maxRecentFrames = 1500;
constexpr int maxSteerings = 10'000;
constexpr std::int64_t maxFallEvents = 10'000;

void switchMemory(SharedPendulum& shared, bool locked) {
    const auto await = [&shared](std::int64_t ns) {
        for (const std::int64_t limitNs = nowNs() + ns;
             shared.actionError < 0 && nowNs() < limitNs;) {
            sleepNs(nsPerMs);
        }
    };
    shared.actionError = -1;
    shared.pendingAction = locked ? MemoryAction::Lock : MemoryAction::Unlock;
    shared.requested.post();
    await(nsPerSecond);
    // Withdraw the pending action, so that it cannot happen later without an event.
    if (shared.pendingAction.exchange(MemoryAction::None) == MemoryAction::None) {
        await(3 * nsPerSecond);
    }
    if (const int error = shared.actionError; error != 0) {
        throw targetFailure(
            "memory-not-locked",
            error < 0 ? "The worker could not change mlockall, because it got no CPU time."
                      : "The target refused mlockall: " + errorText(error) + ".",
            error < 0 ? "Try again."
                      : "As root, the agent has no limit. " + lockLimitAdvice().sentence);
    }
}

} // namespace

PendulumSteering::PendulumSteering(const Settings& settings, CpuList cpus)
    : m_settings(settings), m_cpus(std::move(cpus)), m_pole(settings.get(key::pole)),
      m_limitNs(stallLimitNs(settings.get(key::pole), settings.nsOf(key::interval))),
      m_tracks(settings.get(key::twin) ? 2 : 1), m_shared(m_tracks.size()) {}

std::string PendulumSteering::name(std::size_t series) const {
    return count() == 1 ? "Pendulum" : series == 0 ? "Pendulum A" : "Pendulum B";
}

CpuList PendulumSteering::cpusOf(std::size_t series, bool pinned) const {
    const auto fromLast = [this](std::size_t steps) {
        return CpuList{m_cpus[m_cpus.size() - 1 - steps % m_cpus.size()]};
    };
    if (sceneOf(m_settings) == Scene::Affinity) {
        return fromLast(pinned ? 0 : 1);
    }
    return pinned ? fromLast(series) : m_cpus;
}

void PendulumSteering::admit(std::size_t series) {
    if (series >= count()) {
        throw settingFailure("The run has no such pendulum.", "");
    }
    if (++m_requests > maxSteerings) {
        throw usageFailure("too-many-marks", "A run can have at most 10,000 nudges and switches.",
                           "Start another.");
    }
}

/// Works from outside the controller, which may be starved. Returns the effective settings.
Settings PendulumSteering::change(std::size_t series, const std::string& name,
                                  const Value& value) const {
    SharedPendulum& shared = m_shared[series];
    if (name == "mlockall") {
        switchMemory(shared, std::get<bool>(value));
        return {{{name, value}}};
    }
    if (name == key::inherit.name) {
        shared.inherits = std::get<bool>(value);
        return {{{name, value}}};
    }
    if (name == "pinned") {
        if (const int error =
                placeThread(shared.pid, shared.tid, cpusOf(series, std::get<bool>(value)));
            error != 0) {
            throw targetFailure("affinity-refused",
                                "The target refused the affinity: " + errorText(error) + ".", "");
        }
        return {{{name, value}, {key::cpus.name, formatCpuList(affinity(shared.tid))}}};
    }
    Scheduling asked{policyNamed(std::get<std::string>(value))};
    if (asked.policy == SCHED_DEADLINE) {
        throw usageFailure("not-live", "SCHED_DEADLINE can be chosen only at the start.", "");
    }
    asked.priority =
        asked.policy == SCHED_OTHER ? 0 : static_cast<int>(m_settings.get(key::priority));
    if (const int error = applyScheduling(asked, shared.tid); error != 0) {
        throw explainRefusal(asked, error, currentRights());
    }
    const Scheduling granted = currentScheduling(shared.tid);
    return {{{name, policyName(granted.policy)}, {key::priority.name, granted.priority}}};
}

void PendulumSteering::adjust(const Adjust& request, std::int64_t atNs, Update& update) {
    admit(request.series);
    if (m_shared[request.series].over) { // its thread id may have been reused
        return;
    }
    for (const auto& [setting, value] : request.settings.values) {
        const Parameter& parameter = findTest("pendulum").parameter(setting);
        if (!parameter.live) {
            throw usageFailure("not-live",
                               "The setting " + setting + " cannot change during a run.",
                               "Stop it, and start another.");
        }
        update.events.push_back(
            {atNs, Event::Kind::Setting, name(request.series),
             change(request.series, setting, parseSetting(parameter, valueText(value)))});
        m_warnings.add(update, "settings-changed",
                       "Settings were switched during the run, so its results mix samples from "
                       "before and after the change.");
    }
}

void PendulumSteering::nudge(const Nudge& request, std::int64_t atNs, Update& update) {
    admit(request.series);
    m_shared[request.series].nudge = request.rightwards ? 1 : -1;
    update.events.push_back({atNs,
                             Event::Kind::Nudge,
                             name(request.series),
                             {{{key::rightwards.name, request.rightwards}}}});
}

void PendulumSteering::sendLast(std::size_t series, Update& update) {
    Track& track = m_tracks[series];
    if (std::exchange(track.lastWasSent, true)) {
        return;
    }
    track.frames.push_back({series, track.last.atNs, std::exchange(track.unsentLateNs, 0),
                            track.lastFollowsSent, track.last.state});
    track.sentAtNs = track.last.atNs;
    if (update.frames.size() < maxFrames) {
        update.frames.push_back(track.frames.back());
    }
    if (track.frames.size() > maxRecentFrames) {
        track.frames.pop_front();
    }
}

void PendulumSteering::noteFall(std::size_t series, const CycleRing::Cycle& cycle, Update& update) {
    Track& track = m_tracks[series];
    PoleState state = track.last.state;
    const std::int64_t atNs = track.last.atNs + m_pole.advance(state, cycle.atNs - track.last.atNs);
    const CycleRing::Cycle& longest = track.stalls.front();
    if (cycle.falls <= maxReplayedFalls) {
        m_newFalls.push_back(update.events.size());
    }
    if (cycle.falls <= maxFallEvents) {
        update.events.push_back({atNs,
                                 Event::Kind::Fall,
                                 name(series),
                                 {{{key::stall.name, Nanoseconds(longest.lateNs)},
                                   {key::stallEnd.name, Nanoseconds(longest.atNs)}}}});
    } else if (cycle.falls == maxFallEvents + 1) {
        update.warn("falls-unmarked",
                    name(series) +
                        " has its first 10,000 falls on the timeline. The rest are only counted.");
    }
    track.stalls.clear();
}

void PendulumSteering::take(std::size_t series, const CycleRing::Cycle& cycle, Update& update) {
    Track& track = m_tracks[series];
    // A stall did not cause the fall if it came after the motor could no longer catch the pole, or
    // so much earlier that the pole had recovered.
    const PoleState& before = track.last.state;
    const auto memoryNs = static_cast<std::int64_t>(12 * m_pole.timeConstantNs());
    if (track.stalls.empty() || std::abs(before.angle + before.turning) < CartPole::maxCommand) {
        std::erase_if(track.stalls, [&](const CycleRing::Cycle& stall) {
            return stall.lateNs <= cycle.lateNs || stall.atNs < track.last.atNs - memoryNs ||
                   stall.state.isDown();
        });
        track.stalls.push_back(cycle);
    }
    if (cycle.falls > track.last.falls) {
        noteFall(series, cycle, update);
    }
    // Both ends of a gap are sent, so that the desktop can compute the motion in between.
    const bool breaks = cycle.atNs - track.last.atNs >= frameGapNs ||
                        cycle.state.isDown() != track.last.state.isDown();
    if (breaks) {
        sendLast(series, update);
    }
    track.lastFollowsSent = std::exchange(track.lastWasSent, false);
    track.last = cycle;
    track.unsentLateNs = std::max(track.unsentLateNs, cycle.lateNs);
    if (breaks || cycle.atNs - track.sentAtNs >= frameGapNs) {
        sendLast(series, update);
    }
}

/// A replay shows both pendulums, so it waits until the cycles of both have been taken.
void PendulumSteering::addReplays(Update& update) {
    for (const std::size_t position : std::exchange(m_newFalls, {})) {
        Event& fall = update.events.at(position);
        for (std::size_t series = 0; series < count(); ++series) {
            const auto& frames = m_tracks[series].frames;
            auto first =
                std::ranges::upper_bound(frames, replayStartNs(fall, m_pole), {}, &PoleFrame::atNs);
            auto last = std::ranges::upper_bound(frames, fall.atNs, {}, &PoleFrame::atNs);
            if (last != frames.begin()) {
                first -= first == frames.begin() ? 0 : 1;
                last += last == frames.end() ? 0 : 1;
                addReplay(fall, series, {first, last});
            }
        }
    }
}

void PendulumSteering::addMetrics(Update& update) const {
    update.metrics["stall_limit_ns"] = m_limitNs;
    update.metrics["falls"] = 0;
    for (std::size_t series = 0; series < count(); ++series) {
        update.metrics["falls"] += m_tracks[series].last.falls;
        if (count() > 1) {
            update.metrics[series == 0 ? "falls_a" : "falls_b"] = m_tracks[series].last.falls;
        }
    }
}

void PendulumSteering::report(Update& update) {
    for (std::size_t series = 0; series < count(); ++series) {
        for (const auto& cycle : m_shared[series].cycles.takeFrom(m_tracks[series].cursor)) {
            take(series, cycle, update);
        }
        sendLast(series, update);
    }
    addReplays(update);
    addMetrics(update);
}

/// The pole keeps moving even if its controller never woke again.
void PendulumSteering::finish(std::size_t series, std::int64_t stalledUntilNs, Update& update) {
    CycleRing::Cycle end = m_tracks[series].last;
    const bool wasDown = end.state.isDown();
    const std::int64_t heldNs = std::max<std::int64_t>(stalledUntilNs - end.atNs, 0);
    m_pole.advance(end.state, heldNs);
    end.atNs += heldNs;
    end.lateNs = std::max<std::int64_t>(heldNs - m_settings.nsOf(key::interval), 0);
    end.falls += end.state.isDown() && !wasDown ? 1 : 0;
    take(series, end, update);
    addReplays(update);
    addMetrics(update);
}

} // namespace latlab::agent
