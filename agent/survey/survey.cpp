#include "agent/survey/survey.h"

#include "agent/common/util/failure.h"
#include "agent/common/util/text.h"
#include "agent/survey/capabilities.h"
#include "agent/survey/sources.h"
#include "agent/system/clock.h"
#include "agent/system/threads.h"
#include "agent/trace/facts.h"

#include <algorithm>

namespace latlab::agent {
namespace {

int processCalled(const std::string& wanted, const std::vector<ThreadFacts>& threads) {
    constexpr std::size_t keptNameBytes = 15; // all that the kernel keeps of a name
    const bool isPath = wanted.starts_with('/') || wanted.starts_with("./");
    std::vector<std::string> pids;
    for (const ThreadFacts& thread : threads) {
        if (std::to_string(thread.tid) == wanted) {
            return thread.pid;
        }
        if (thread.tid == thread.pid &&
            thread.name == wanted.substr(isPath ? wanted.rfind('/') + 1 : 0, keptNameBytes)) {
            pids.push_back(std::to_string(thread.pid));
        }
    }
    if (pids.empty()) {
        throw usageFailure("no-such-process",
                           "No process " + inQuotes(wanted) + " runs on the target.",
                           "Start it first, and give its id or its name as ps shows it.");
    }
    if (pids.size() > 1) {
        throw usageFailure("ambiguous-process",
                           "Several processes are named " + inQuotes(wanted) + ": " +
                               printable(join(pids, ", "), 200) + ".",
                           "Give one of these ids.");
    }
    return std::stoi(pids.front());
}

std::vector<ThreadActivity> activityOf(int pid) {
    std::vector<ThreadActivity> all;
    for (const ThreadFacts& thread : threadsOf(pid)) {
        if (const auto activity = readActivity(pid, thread.tid)) {
            all.push_back(*activity);
        }
    }
    return all;
}

/// A thread that began or ended in between is left out.
std::vector<ThreadActivity> activitySince(const std::vector<ThreadActivity>& before, int pid) {
    std::vector<ThreadActivity> since;
    for (const ThreadActivity& old : before) {
        auto now = readActivity(pid, old.tid);
        if (!now) {
            continue;
        }
        now->faults = std::max<std::int64_t>(now->faults - old.faults, 0);
        if (now->migrations) {
            now->migrations =
                std::max<std::int64_t>(*now->migrations - old.migrations.value_or(0), 0);
        }
        since.push_back(*now);
    }
    return since;
}

} // namespace

Snapshot takeSnapshot(const Survey& survey) {
    Snapshot snapshot;
    if (survey.interruptsOnly) {
        readCounters(snapshot);
        readIrqAffinities(snapshot);
        return snapshot;
    }
    snapshot.facts = collectFacts();
    tryLockingMemory(snapshot.facts); // while this process is still small
    tryRealTimePriority(survey.priority, snapshot.facts);
    timeTheClock(snapshot.facts);
    snapshot.threads = allThreads();
    if (!survey.process.empty()) {
        snapshot.watchedPid = processCalled(survey.process, snapshot.threads);
    }
    readSettings(snapshot);
    snapshot.devices = findLoopDevices(survey.devices, snapshot.watchedPid);
    readDeviceSettings(snapshot);
    for (const std::string& path : survey.knownFiles) {
        snapshot.files.erase(path);
    }

    if (survey.window.count() > 0) { // sleep, so that our own activity is not counted
        Snapshot start;
        readCounters(start);
        snapshot.earlier = std::move(start.files);
        const auto before = activityOf(snapshot.watchedPid);
        const std::int64_t startNs = nowNs();
        sleepNs(survey.window.count());
        snapshot.windowNs = nowNs() - startNs;
        snapshot.watched = activitySince(before, snapshot.watchedPid);
    }
    readCounters(snapshot);
    readIrqAffinities(snapshot);
    if (snapshot.watchedPid != 0) {
        readProgramLimits(snapshot.watchedPid, snapshot);
    }
    return snapshot;
}

} // namespace latlab::agent
