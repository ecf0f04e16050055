// The settings of what the agent does with the kernel's trace.
#pragma once

#include "agent/protocol/parameters.h"

namespace latlab {

/// Adds the settings that explain spikes, for a test whose samples are one task's waits.
Activity explainable(Activity test);
/// True for "explain" and for the settings that only it uses.
bool isExplainSetting(std::string_view name);
void checkExplaining(const Settings& settings);

/// What the wakeup test has beside the settings that all tests share.
std::vector<Parameter> recordingParameters();
/// The names and ids in its setting "tasks".
std::vector<std::string> taskWords(const Settings& settings);
void checkRecording(const Settings& settings);

} // namespace latlab
