// What a target's raw facts mean.
#pragma once

#include "agent/protocol/messages.h"
#include "agent/protocol/units.h"

namespace latlab {

/// A fact's value, or empty text.
std::string fact(const Facts& facts, const std::string& name);

/// "PREEMPT_RT", "PREEMPT", "PREEMPT_DYNAMIC (full)", "No preemption" and so on.
std::string kernelType(const Facts& facts);

/// The release and the type, as far as they are known.
std::string kernelText(const Facts& facts);

/// Who runs this virtual machine, or empty text for real hardware.
std::string hypervisorOf(const Facts& facts);

/// True if the processor itself is software, so that no figure describes hardware.
bool isEmulated(const Facts& facts);

/// The ways in which this machine makes any run's figures misleading.
std::vector<Warning> warningsAbout(const Facts& facts);

/// The known facts that matter most, as labels and values for people.
std::vector<std::pair<std::string, std::string>> describeTarget(const Facts& facts);

/// None if the facts do not tell.
CpuList usableCpusOf(const Facts& facts);

} // namespace latlab
