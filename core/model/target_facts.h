// What a target's raw facts mean.
#pragma once

#include "agent/common/util/units.h"
#include "agent/common/wire/messages.h"

namespace latlab {

/// "PREEMPT_RT", "PREEMPT", "PREEMPT_DYNAMIC (full)", "No preemption" and so on.
std::string kernelType(const Facts& facts);
/// The same, with "preempt=full" for the longest form.
std::string shortKernelType(const Facts& facts);

/// The release and the type, as far as they are known.
std::string kernelText(const Facts& facts);

/// The hypervisor that runs this virtual machine, or empty text for real hardware.
std::string hypervisorOf(const Facts& facts);

/// True if the processor is emulated in software, so that no result describes real hardware.
bool isEmulated(const Facts& facts);

/// The ways in which this machine makes any run's results misleading.
std::vector<Warning> warningsAbout(const Facts& facts);

/// The known facts that matter most, as labels and values for people.
std::vector<std::pair<std::string, std::string>> describeTarget(const Facts& facts);

/// Empty if the facts do not list the CPUs.
CpuList usableCpusOf(const Facts& facts);

} // namespace latlab
