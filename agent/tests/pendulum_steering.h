// The supervisor's side of the pendulum test: its switches, its frames and its falls.
#pragma once

#include "agent/measure/test_plan.h"
#include "agent/tests/shared_pendulum.h"

#include <deque>

namespace latlab::agent {

class PendulumSteering final : public Steering {
public:
    PendulumSteering(const Settings& settings, CpuList cpus);

    [[nodiscard]] std::size_t count() const { return m_tracks.size(); }
    [[nodiscard]] SharedPendulum& shared(std::size_t series) const { return m_shared[series]; }
    [[nodiscard]] std::string name(std::size_t series) const;
    [[nodiscard]] std::int64_t limitNs() const { return m_limitNs; }
    /// When pinned, each pendulum has its own CPU if there are two. In the affinity scene, all that
    /// are pinned share the last CPU, and the others have the one before it.
    [[nodiscard]] CpuList cpusOf(std::size_t series, bool pinned) const;
    void touch() const { m_shared.touch(); }

    void adjust(const Adjust& request, std::int64_t atNs, Update& update) override;
    void nudge(const Nudge& request, std::int64_t atNs, Update& update) override;
    void report(Update& update) override;
    void finish(std::size_t series, std::int64_t stalledUntilNs, Update& update) override;

private:
    struct Track {
        std::uint64_t cursor = 0;
        CycleRing::Cycle last;
        bool lastWasSent = true;
        bool lastFollowsSent = true;
        std::int64_t sentAtNs = 0;
        std::int64_t unsentLateNs = 0;
        std::deque<CycleRing::Cycle> stalls; ///< The recent ones, each longer than the next.
        std::deque<PoleFrame> frames;        ///< The recent ones.
    };

    void admit(std::size_t series);
    Settings change(std::size_t series, const std::string& name, const Value& value) const;
    void take(std::size_t series, const CycleRing::Cycle& cycle, Update& update);
    void sendLast(std::size_t series, Update& update);
    void noteFall(std::size_t series, const CycleRing::Cycle& cycle, Update& update);
    void addReplays(Update& update);
    void addMetrics(Update& update) const;

    const Settings& m_settings;
    CpuList m_cpus;
    CartPole m_pole;
    std::int64_t m_limitNs;
    std::vector<Track> m_tracks;
    SharedArray<SharedPendulum> m_shared;
    std::vector<std::size_t> m_newFalls; ///< Positions among the events of the update being made.
    int m_requests = 0;
    FirstWarnings m_warnings;
};

} // namespace latlab::agent
