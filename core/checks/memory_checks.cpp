// Step three: locking memory, and the ways in which the kernel moves pages anyway.
#include "core/checks/checks.h"

#include <algorithm>

namespace latlab {
namespace {

void checkMemoryLock(const Evidence& evidence, Finding& finding) {
    if (evidence.snapshot.watchedPid != 0) {
        return judgeProgramLockLimit(evidence, finding);
    }
    finding.cite("a test call of mlockall");
    finding.cite("getrlimit(RLIMIT_MEMLOCK)");
    const std::string outcome = evidence.fact("mlockall");
    if (outcome.empty()) {
        return finding.is(Status::Unknown, "The agent did not try it.");
    }
    const auto limitKib = parseInteger(evidence.fact("memlock_limit_kib"));
    const std::string limit =
        "RLIMIT_MEMLOCK is " + (limitKib ? std::to_string(*limitKib) + " KiB" : "unlimited");
    if (outcome != "granted") {
        finding.is(Status::Fail, "mlockall failed (" + outcome + "): " + limit +
                                     ", and even the agent needs " +
                                     evidence.fact("mlockall_needs_kib") + " KiB.");
    } else if (evidence.fact("cap_ipc_lock") == "1") {
        return finding.is(Status::Pass, "mlockall worked. " + limit +
                                            ", and the capability CAP_IPC_LOCK lifts any limit.");
    } else if (!limitKib || *limitKib >= ampleLockLimitKib) {
        return finding.is(Status::Pass, "mlockall worked, and " + limit + ".");
    } else {
        finding.is(Status::Warn,
                   "mlockall worked, but " + limit +
                       ". A thread's default stack alone takes 8192 KiB, and past "
                       "the limit a locked program cannot allocate or start threads.");
    }
    finding.fix = trimmed(evidence.fact("memlock_fix") + " A service needs LimitMEMLOCK=infinity.");
    if (const std::string command = evidence.fact("memlock_command"); !command.empty()) {
        finding.commands = {command};
    }
}

const RegisteredCheck memoryLockCheck(
    "memory-lock", "Memory locking", CheckStep::Memory, 10, 90, checkMemoryLock,
    "Touching a page that is not in RAM stops a thread for microseconds, or for milliseconds if "
    "a disk is involved. mlockall loads all of a program's pages and keeps them there.");

void checkSwap(const Evidence& evidence, Finding& finding) {
    const auto table = evidence.peek("/proc/swaps");
    if (!table) {
        return evidence.explainAbsence(finding, "/proc/swaps", "The kernel is built without swap.");
    }
    finding.cite("/proc/swaps");
    std::vector<std::string> areas;
    for (const std::string& line : split(*table, '\n')) {
        if (line.starts_with('/')) {
            areas.push_back(printable(wordsOf(line).front(), 80));
        }
    }
    if (areas.empty()) {
        return finding.is(Status::Pass, "No swap is in use.");
    }
    finding.is(Status::Warn, "Swap is on, in " + listText(areas) + ".",
               "Lock your program's memory. Switch swap off only if the rest fits in RAM; the lab "
               "does not do that for you, because it can cause an out-of-memory kill.");
    finding.commands = {"swapoff -a"};
}

const RegisteredCheck
    swapCheck("swap", "Swap", CheckStep::Memory, 30, 20, checkSwap,
              "With swap, memory that is not locked can end up on a disk. Locked memory is safe, "
              "but a program that your program waits for can still be swapped out.");

/// A feature with one file, which passes with any value but those given.
struct Feature {
    const char* path;
    const char* name;
    std::vector<std::string> harmful;
    const char* cure;
};

void checkFeature(const Evidence& evidence, Finding& finding, const Feature& feature) {
    const std::string value = chosenWord(evidence.read(finding, feature.path).value_or(""));
    const std::string name = feature.name;
    if (value.empty()) {
        return evidence.explainAbsence(finding, feature.path,
                                       "The kernel is built without " + name + ".");
    }
    const bool harmful = std::ranges::count(feature.harmful, value) > 0;
    const std::string setting = !parseInteger(value) ? "set to " + inQuotes(value)
                                : harmful            ? "on"
                                                     : "off";
    finding.is(Status::Pass, "The kernel has " + name + ' ' + setting + ".");
    if (harmful) {
        advise(finding, parseInteger(value) ? "Switch it off."
                                            : "Use huge pages only in programs that ask for them.");
        finding.offerWrite(feature.path, feature.cure);
    }
}

void checkHugePages(const Evidence& evidence, Finding& finding) {
    checkFeature(evidence, finding,
                 {"/sys/kernel/mm/transparent_hugepage/enabled",
                  "transparent huge pages",
                  {"always"},
                  "madvise"});
}

const RegisteredCheck hugePagesCheck(
    "huge-pages", "Transparent huge pages", CheckStep::Memory, 40, 35, checkHugePages,
    "The kernel merges small pages into huge ones in the background, and stalls threads that "
    "touch them meanwhile. Locking memory does not prevent it.",
    {.canChange = true});

void checkKsm(const Evidence& evidence, Finding& finding) {
    checkFeature(evidence, finding, {"/sys/kernel/mm/ksm/run", "same-page merging", {"1"}, "0"});
}

const RegisteredCheck ksmCheck(
    "ksm", "Same-page merging", CheckStep::Memory, 50, 30, checkKsm,
    "KSM shares identical pages between programs that allow it. The next write to such a page "
    "faults and copies it.",
    {.canChange = true});

void checkNumaBalancing(const Evidence& evidence, Finding& finding) {
    checkFeature(evidence, finding,
                 {"/proc/sys/kernel/numa_balancing", "NUMA balancing", {"1", "2", "3"}, "0"});
}

const RegisteredCheck numaBalancingCheck(
    "numa-balancing", "NUMA balancing", CheckStep::Memory, 60, 35, checkNumaBalancing,
    "To learn where memory is used, the kernel unmaps pages on purpose. The next access faults, "
    "even if the memory is locked.",
    {.canChange = true});

} // namespace
} // namespace latlab
