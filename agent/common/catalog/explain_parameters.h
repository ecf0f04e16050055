// The settings that explain spikes, which several tests have.
#pragma once

#include "agent/common/catalog/parameters.h"

namespace latlab {

std::vector<Parameter> explainParameters();
/// True for "explain" and for the settings that only it uses.
bool isExplainSetting(std::string_view name);
void checkExplaining(const Settings& settings);

} // namespace latlab
