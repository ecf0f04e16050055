// Collects the facts about its target that a run stores. The desktop evaluates them.
#pragma once

#include "agent/common/wire/messages.h"

namespace latlab::agent {

Facts collectFacts();

} // namespace latlab::agent
