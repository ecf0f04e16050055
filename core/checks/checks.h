// The checks. Each is a pure function of the evidence, and fills in a finding that has its id.
#pragma once

#include "core/checks/evidence.h"

namespace latlab {

struct Check {
    const char* id;
    void (*judge)(const Evidence&, Finding&);
};
using Checks = std::vector<Check>;

Checks clockChecks();
Checks priorityChecks();
Checks memoryChecks();
Checks isolationChecks();
Checks interruptChecks();
Checks kernelChecks();
Checks hardwareChecks();
Checks thermalChecks();
/// Only for a snapshot that watched a process.
Checks processChecks();

void checkCpuset(const Evidence& evidence, Finding& finding);

/// These judge the limits of the user's program, where others judge those of the lab's own login.
void checkProgramLimits(const Evidence& evidence, Finding& finding);
void judgeProgramRights(const Evidence& evidence, Finding& finding);
void judgeProgramLockLimit(const Evidence& evidence, Finding& finding);
/// The real-time CPUs that its cpuset does not allow.
CpuList closedToProgram(const Evidence& evidence);
/// Below this, RLIMIT_MEMLOCK is likely to stop a locked program.
inline constexpr std::int64_t ampleLockLimitKib = std::int64_t{256} * 1024;

/// It runs last, since it verifies what the others suggest.
void checkBootParameters(const Evidence& evidence, const std::vector<std::string>& suggested,
                         Finding& finding);

/// Shared by a running kernel and a configuration file.
void judgeDebugOptions(const KernelConfig& config, Finding& finding);
/// "Xenomai 3", "EVL" and so on, or empty text.
std::string coKernelIn(const KernelConfig& config);
std::string coKernelSentence(const std::string& name);

/// "name (FIFO 80)".
std::string threadText(const ThreadFacts& thread);

} // namespace latlab
