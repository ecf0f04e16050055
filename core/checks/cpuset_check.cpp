// The cpuset shield, which the lab offers as a stronger way to isolate a CPU.
#include "core/checks/checks.h"

namespace latlab {
namespace {

/// The cgroup version that a shield would have, or zero if the kernel shows no cpusets.
int cpusetVersion(const Evidence& evidence) {
    if (const auto mounted = parseInteger(evidence.fact("cpuset_version"))) {
        return mounted == 1 ? 1 : 2;
    }
    bool built = evidence.config && evidence.config->has("CPUSETS");
    for (const std::string& line : split(evidence.peek("/proc/cgroups").value_or(""), '\n')) {
        built = line.starts_with("cpuset") ? line.ends_with('1') : built;
    }
    return !built ? 0 : evidence.kernelIsAtLeast(6, 1) ? 2 : 1;
}

std::vector<std::string> shieldCommands(const Evidence& evidence, int version) {
    const std::string cpus = formatCpuList(evidence.intent.cpus);
    const std::string mount = evidence.fact("cpuset_mount");
    const std::string own = ownCpusetMount;
    const std::string enter = mount.empty() ? "mkdir " + own + " && mount -t " +
                                                  (version == 1 ? "cgroup -o cpuset" : "cgroup2") +
                                                  " none " + own + " && cd " + own
                                            : "cd " + shellWord(mount);
    if (version == 1) {
        return {enter + " && mkdir latlab latlab-outside",
                "cat cpuset.mems | tee latlab/cpuset.mems > latlab-outside/cpuset.mems",
                "echo " + cpus + " > latlab/cpuset.cpus",
                "echo " + formatCpuList(evidence.others) + " > latlab-outside/cpuset.cpus",
                "for t in $(cat tasks); do echo $t > latlab-outside/tasks; done",
                "echo 0 | tee latlab/cpuset.sched_load_balance > cpuset.sched_load_balance"};
    }
    return {enter, "echo +cpuset > cgroup.subtree_control && mkdir latlab",
            "echo threaded > latlab/cgroup.type && echo +cpuset > latlab/cgroup.subtree_control",
            "echo " + cpus + " > latlab/cpuset.cpus",
            "echo isolated > latlab/cpuset.cpus.partition"};
}

} // namespace

void checkCpuset(const Evidence& evidence, Finding& finding) {
    if (evidence.hasNothingToIsolate(finding)) {
        return;
    }
    const CpuList& cpus = evidence.intent.cpus;
    const int version = cpusetVersion(evidence);
    finding.cite(evidence.shielded.empty() ? "/proc/cgroups"
                                           : evidence.fact("cpuset_mount") + '/' + shieldName);
    if (within(cpus, evidence.shielded)) {
        return finding.is(Status::Pass, "A cpuset shields " + cpusText(evidence.shielded) +
                                            ". A thread runs there only once it has joined it.");
    }
    if (!evidence.shielded.empty()) {
        return finding.is(Status::Warn,
                          "The shield is on " + cpusText(evidence.shielded) +
                              ", which moves other work to your CPUs.",
                          "Remove it, or choose those CPUs.");
    }
    finding.is(Status::NotApplicable, "There is no shield, and none is required.");
    if (version == 0) {
        finding.status = evidence.peek("/proc/cmdline") ? finding.status : Status::Unknown;
        finding.also("The kernel shows no sign of cpusets.");
    } else if (version == 2 && !evidence.kernelIsAtLeast(6, 1)) {
        finding.also("Under cgroup v2, a shield can crash a kernel before 6.1.");
    } else if (contains(evidence.fact("private_mounts"), "/proc")) {
        finding.also("A shield needs /proc to be mounted.");
    } else if (!within(cpus, evidence.isolated)) {
        finding.fix = "To enforce the isolation, shield " + cpusText(cpus) +
                      ". Threads that are already pinned there move into the shield. Later ones "
                      "have to join it, as the exported C code does.";
        finding.offer({Change::Kind::Shield, "", formatCpuList(cpus)});
        finding.commands = shieldCommands(evidence, version);
    }
}

const RegisteredCheck cpusetCheck(
    "cpuset", "Cpuset shield", CheckStep::Affinity, 20, 5, checkCpuset,
    "A cpuset is stronger than moving the other tasks away: the kernel enforces it, so no "
    "program can pin itself to your CPUs by mistake. Few systems need it.",
    {.risk = "Your own program cannot pin itself there either: taskset and sched_setaffinity fail "
             "until the thread has joined the cpuset, which needs root.",
     .canChange = true,
     .forCpus = true});

} // namespace latlab
