// The loads that are on during a run. They all end with this object.
#pragma once

#include "agent/common/util/line_buffer.h"
#include "agent/loads/load_job.h"
#include "agent/system/process.h"
#include "agent/system/shared_memory.h"

#include <list>

namespace latlab::agent {

/// Completes a load's settings, and throws if this target lacks its CPUs.
LoadPlan checkedLoad(const LoadPlan& load);

/// The caller must adopt orphans. Each function notes what it did, at the given time, in the
/// update.
class LoadSet {
public:
    /// What the loads must know about the test that runs with them.
    struct Neighbour {
        CpuList cpus;
        double realTimeFraction = 0;
        std::vector<pid_t> processes;
        Nanoseconds timeout{};
        const std::atomic<std::int64_t>& startNs;
    };

    explicit LoadSet(Neighbour test) : m_test(std::move(test)) {}
    LoadSet(const LoadSet&) = delete;
    LoadSet& operator=(const LoadSet&) = delete;
    ~LoadSet();

    void switchOn(const LoadPlan& load, std::int64_t atNs, Update& update);
    void switchOff(const std::string& name, std::int64_t atNs, Update& update);
    /// Reads the loads' output, and reports the loads that have ended by themselves.
    void follow(std::int64_t atNs, Update& update);
    /// Forgets what was done before the run began.
    void startCounting();
    /// Notes the rate of each kind of load since it was last noted. A time range that is too short
    /// to give a rate is left for the next call, unless it is all that an ending load has.
    void noteRates(std::int64_t atNs, Update& update, bool allEnd = false);
    void endAll(std::int64_t atNs, Update& update);

private:
    struct Running {
        Running(std::string name, LoadJob prepared, const CpuList& cpus, std::int64_t atNs);

        void takeOutput(std::int64_t atNs, Update& update);
        void noteProgress(std::int64_t atNs);
        void warnIfShort(std::int64_t atNs, Update& update) const;

        std::string name;
        LoadJob job;
        SharedArray<Gauge> gauge{1};
        LineBuffer lines{4096};
        std::int64_t startNs;
        std::int64_t readAtNs;
        std::uint64_t countRead = 0;
        std::uint64_t countFollowed = 0;
        std::int64_t progressAtNs; ///< When its gauge was last seen to have risen.
        std::int64_t followedAtNs;
        std::int64_t standstillNs = 0; ///< The sum of the long times in which it did not rise.
        std::string unfound;           ///< The shell's message about a missing program.
        bool ends = false;
        ProcessTree processes;
    };

    /// Returns whether it ended any load.
    bool endWhere(const std::function<bool(Running&)>& chosen, std::int64_t atNs, Update& update);

    Neighbour m_test;
    std::list<Running> m_running;
};

} // namespace latlab::agent
