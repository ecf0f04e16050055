// The resource limits, capabilities and cgroups of the user's program.
#include "core/checks/checks.h"
#include "core/checks/thread_priorities.h"

#include <charconv>
#include <linux/capability.h>

namespace latlab {
namespace {

constexpr std::int64_t noLimit = INT64_MAX;

/// The soft limit on the line of /proc/PID/limits with this title.
std::optional<std::int64_t> softLimit(const Evidence& evidence, Finding& finding,
                                      std::string_view title) {
    finding.cite(evidence.programFile("limits"));
    for (const auto& line :
         split(evidence.peek(evidence.programFile("limits")).value_or(""), '\n')) {
        if (const auto words = line.starts_with(title) ? wordsOf(line.substr(title.size()))
                                                       : std::vector<std::string>();
            !words.empty()) {
            return words.front() == "unlimited" ? noLimit : parseInteger(words.front());
        }
    }
    return std::nullopt;
}

bool programHas(const Evidence& evidence, unsigned capability) {
    const std::string mask =
        fieldIn(evidence.peek(evidence.programFile("status")).value_or(""), "CapEff").value_or("");
    std::uint64_t bits = 0;
    std::from_chars(mask.data(), mask.data() + mask.size(), bits, 16);
    return (bits >> capability & 1U) != 0;
}

std::string besidePath(const std::string& path, const char* name) {
    return path.substr(0, path.rfind('/') + 1) + name;
}

std::string fractionText(std::int64_t runtimeUs, std::int64_t periodUs) {
    return roundedTime(static_cast<double>(runtimeUs) * 1e3) + " of every " +
           roundedTime(static_cast<double>(periodUs) * 1e3);
}

void warnOfLimit(Finding& finding, const std::string& found, const std::string& fix) {
    finding.status = Status::Warn;
    finding.also(found);
    if (!contains(finding.fix, fix)) {
        finding.fix += (finding.fix.empty() ? "" : " ") + fix;
    }
}

void judgeCpuLimits(const Evidence& evidence, Finding& finding) {
    const auto warnOfQuota = [&](const std::string& path, std::optional<std::int64_t> quotaUs,
                                 std::optional<std::int64_t> periodUs) {
        finding.cite(path);
        if (quotaUs && periodUs && *quotaUs > 0) {
            warnOfLimit(finding,
                        "Its cgroup stops its normal threads once they have run for " +
                            fractionText(*quotaUs, *periodUs) + ".",
                        "Remove the CPU quota (CPUQuota= in a service).");
        }
    };
    for (const std::string& path : evidence.paths("/", "/cpu.max")) {
        const auto words = split(evidence.peek(path).value_or(""), ' ');
        warnOfQuota(path, parseInteger(words.front()), parseInteger(words.back()));
    }
    for (const std::string& path : evidence.paths("/", "/cpu.cfs_quota_us")) {
        warnOfQuota(path, evidence.number(path),
                    evidence.number(besidePath(path, "cpu.cfs_period_us")));
    }
    for (const std::string& path : evidence.paths("/", "/cpu.rt_runtime_us")) {
        const std::int64_t runtimeUs = evidence.number(path).value_or(-1);
        const std::int64_t periodUs =
            evidence.number(besidePath(path, "cpu.rt_period_us")).value_or(0);
        finding.cite(path);
        if (runtimeUs > 0 && runtimeUs < periodUs / 20 * 19) { // the system's own limit is 95%
            warnOfLimit(finding,
                        "Its cgroup stops its real-time threads once they have run for " +
                            fractionText(runtimeUs, periodUs) + ".",
                        "Raise cpu.rt_runtime_us, or run it in the root cgroup.");
        }
    }
}

void judgeMemoryLimits(const Evidence& evidence, Finding& finding) {
    for (const auto& [limitName, useName] : {std::pair("/memory.high", "memory.current"),
                                             {"/memory.max", "memory.current"},
                                             {"/memory.limit_in_bytes", "memory.usage_in_bytes"}}) {
        for (const std::string& path : evidence.paths("/", limitName)) {
            const auto limit = evidence.number(path);
            const auto used = evidence.number(besidePath(path, useName));
            if (limit && used && *used > *limit / 10 * 8) {
                finding.cite(path);
                warnOfLimit(finding,
                            "Its cgroup uses " + std::to_string(*used >> 20) + " of the " +
                                std::to_string(*limit >> 20) +
                                " MiB that it is allowed. At the limit, an allocation waits for "
                                "memory to be reclaimed.",
                            "Raise the memory limit (MemoryMax= and MemoryHigh= in a service).");
            }
        }
    }
}

} // namespace

void checkProgramLimits(const Evidence& evidence, Finding& finding) {
    const auto spinUs = softLimit(evidence, finding, "Max realtime timeout");
    if (spinUs && *spinUs != noLimit) {
        warnOfLimit(finding,
                    "RLIMIT_RTTIME kills it once a real-time thread has run for " +
                        roundedTime(static_cast<double>(*spinUs) * 1e3) + " without sleeping.",
                    "Make sure that no thread works or polls for that long, or raise the limit "
                    "(LimitRTTIME= in a service).");
    }
    judgeCpuLimits(evidence, finding);
    judgeMemoryLimits(evidence, finding);
    if (const CpuList closed = closedToProgram(evidence); !closed.empty()) {
        warnOfLimit(finding, "Its cpuset keeps it off " + cpusText(closed) + ".",
                    "Add those CPUs to its cpuset (AllowedCPUs= in a service).");
    }
    if (finding.found.empty()) {
        finding.is(spinUs ? Status::Pass : Status::Unknown,
                   spinUs ? "No resource limit and no cgroup restricts the program."
                          : "Its resource limits cannot be read.");
    }
}

const RegisteredCheck processLimitsCheck(
    "process-limits", "Your program's limits", CheckStep::Priority, 30, 88, checkProgramLimits,
    "A resource limit or a cgroup can stop or kill a program whatever its priority. A service "
    "often gets them from its unit file, so they differ from those of a login.",
    {.needsProgram = true});

void judgeProgramRights(const Evidence& evidence, Finding& finding) {
    const auto limit = softLimit(evidence, finding, "Max realtime priority");
    const std::string priority = std::to_string(evidence.intent.priority);
    if (evidence.work.front().thread != nullptr) {
        return finding.is(Status::Pass, "Your program has been granted a real-time priority.");
    }
    for (const std::string& path : evidence.paths("/", "/cpu.rt_runtime_us")) {
        if (evidence.read(finding, path) == "0") {
            finding.commands = {"echo 800000 > " + shellWord(path)};
            return finding.is(Status::Fail, "Your program's cgroup has no real-time budget.",
                              "Give the cgroup a budget, or run the program in the root cgroup.");
        }
    }
    if (programHas(evidence, CAP_SYS_NICE) || limit >= evidence.intent.priority) {
        return finding.is(Status::Pass, "Your program may take priority " + priority + ".");
    }
    if (!limit) {
        return finding.is(Status::Unknown, "Your program's resource limits cannot be read.");
    }
    finding.is(Status::Fail,
               "Your program lacks the capability CAP_SYS_NICE, and its RLIMIT_RTPRIO of " +
                   std::to_string(*limit) + " is below priority " + priority + ".",
               "Raise the limit where it is started: LimitRTPRIO=99 in a service, or \"ulimit -r "
               "99\" in a script that root runs.");
}

void judgeProgramLockLimit(const Evidence& evidence, Finding& finding) {
    const auto limit = softLimit(evidence, finding, "Max locked memory");
    if (programHas(evidence, CAP_IPC_LOCK) || limit == noLimit) {
        return finding.is(Status::Pass, "Your program may lock any amount of memory.");
    }
    if (!limit) {
        return finding.is(Status::Unknown, "Your program's resource limits cannot be read.");
    }
    const std::int64_t limitKib = *limit / 1024;
    const std::int64_t sizeKib = memoryKib(evidence.snapshot, "VmSize").value_or(0);
    finding.is(limitKib < sizeKib             ? Status::Fail
               : limitKib < ampleLockLimitKib ? Status::Warn
                                              : Status::Pass,
               "Your program has mapped " + std::to_string(sizeKib) +
                   " KiB, and its RLIMIT_MEMLOCK is " + std::to_string(limitKib) + " KiB.");
    if (finding.needsWork()) {
        finding.also("Past the limit mlockall fails, and a locked program cannot allocate.");
        finding.fix = "Raise the limit where it is started: LimitMEMLOCK=infinity in a service, or "
                      "\"ulimit -l unlimited\" in a script that root runs.";
    }
}

CpuList closedToProgram(const Evidence& evidence) {
    const auto allowed = cpusInList(evidence.fact("process_cpuset"));
    // The lab can move a thread into its own shield.
    return !allowed || allowed->empty()
               ? CpuList()
               : without(evidence.intent.cpus, together(*allowed, evidence.shielded));
}

} // namespace latlab
