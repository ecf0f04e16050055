// The current target's requirement in one line, above every page.
#pragma once

#include "app/widgets/widgets.h"
#include "core/session/target_list.h"

namespace latlab::app {

QWidget* makeRequirementBar(const TargetList& targets, const std::function<void()>& edit);

} // namespace latlab::app
