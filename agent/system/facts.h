// Collects what a run needs to remember about its target. The desktop does the judging.
#pragma once

#include "agent/protocol/messages.h"

namespace latlab::agent {

Facts collectFacts();

bool kernelIsAtLeast(int major, int minor);

} // namespace latlab::agent
