// What limits the user's program.
#include "agent/common/util/text.h"
#include "agent/survey/sources.h"
#include "agent/system/files.h"
#include "agent/system/mounts.h"

#include <array>

namespace latlab::agent {
namespace {

/// These limits also apply to every cgroup below the one that sets them.
constexpr std::array inheritedLimits{
    "cpu.max",     "cpu.cfs_quota_us", "cpu.cfs_period_us",     "memory.max",
    "memory.high", "memory.current",   "memory.limit_in_bytes", "memory.usage_in_bytes"};
constexpr std::array cpusetFiles{"cpuset.cpus.effective", "cpuset.effective_cpus"};

void readGroup(const std::string& mount, std::string group, Snapshot& snapshot) {
    noteFile(mount + group + "/cpu.rt_runtime_us", snapshot);
    noteFile(mount + group + "/cpu.rt_period_us", snapshot);
    for (bool hasCpuset = false;; group.resize(group.rfind('/'))) {
        for (const char* name : inheritedLimits) {
            noteFile(mount + group + '/' + name, snapshot);
        }
        for (const char* name : cpusetFiles) { // the nearest group that has the controller decides
            if (const auto cpus = hasCpuset ? std::nullopt : readText(mount + group + '/' + name)) {
                snapshot.facts["process_cpuset"] = printable(*cpus);
                hasCpuset = true;
            }
        }
        if (group.empty()) {
            return;
        }
    }
}

} // namespace

void readProgramLimits(int pid, Snapshot& snapshot) {
    const std::string folder = "/proc/" + std::to_string(pid) + '/';
    noteFile(folder + "status", snapshot);
    noteFile(folder + "limits", snapshot);
    std::vector<Mount> mounts = allMounts();
    if (mounts.empty()) {
        mounts.push_back({"/sys/fs/cgroup", "cgroup2", {}});
    }
    // Each line is "ID:CONTROLLERS:PATH", with no controllers under version 2.
    for (const std::string& line : readLines(folder + "cgroup")) {
        const auto fields = split(line, ':');
        if (fields.size() < 3 || !fields[2].starts_with('/')) {
            continue;
        }
        const std::string path = line.substr(fields[0].size() + fields[1].size() + 2);
        const auto mount = std::ranges::find_if(mounts, [&](const Mount& one) {
            return fields[1].empty()
                       ? one.type == "cgroup2"
                       : one.type == "cgroup" &&
                             std::ranges::count(one.options, split(fields[1], ',').front()) > 0;
        });
        if (mount != mounts.end()) {
            readGroup(mount->folder, path == "/" ? "" : path, snapshot);
        }
    }
}

} // namespace latlab::agent
