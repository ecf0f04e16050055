// The checks. Each is a pure function of the evidence, and fills in a finding that has its id.
#pragma once

#include "core/checks/evidence.h"
#include "core/model/check_texts.h"

#include <functional>

namespace latlab {

/// One that finds nothing to say, as about a device that the board lacks, leaves `found` empty.
using Judge = std::function<void(const Evidence&, Finding&)>;

/// The fields of CheckText that many checks leave at their defaults.
struct CheckOptions {
    std::string risk{};
    bool canChange = false;
    bool forCpus = false;
    bool needsProgram = false;
};

/// One of these follows each check's function, and adds the check to the checklist. CheckText
/// explains the arguments.
struct RegisteredCheck {
    RegisteredCheck(const char* id, const char* title, CheckStep step, int position, int weight,
                    Judge judge, const char* why, const CheckOptions& options = {});
};

/// Makes the finding a warning with this fix, and keeps what was found.
inline void advise(Finding& finding, std::string fix) {
    finding.status = Status::Warn;
    finding.fix = std::move(fix);
}

/// These check the limits of the user's program. Other checks cover those of the lab's own login.
void judgeProgramRights(const Evidence& evidence, Finding& finding);
void judgeProgramLockLimit(const Evidence& evidence, Finding& finding);
/// The real-time CPUs that the program's cpuset does not allow.
CpuList closedToProgram(const Evidence& evidence);
/// An RLIMIT_MEMLOCK below this is likely to stop a program that locks its memory.
inline constexpr std::int64_t ampleLockLimitKib = std::int64_t{256} * 1024;

/// It runs last, since it verifies what the others suggest.
void checkBootParameters(const Evidence& evidence, const std::vector<std::string>& suggested,
                         Finding& finding);

/// Shared by a running kernel and a configuration file.
void judgeDebugOptions(const KernelConfig& config, Finding& finding);
/// "Xenomai 3", "EVL" and so on, or empty text.
std::string coKernelIn(const KernelConfig& config);
/// Names the co-kernel, if there is one, and makes a failure only a warning.
void noteCoKernel(const std::string& name, Finding& finding);

/// "name (FIFO 80)".
std::string threadText(const ThreadFacts& thread);

} // namespace latlab
