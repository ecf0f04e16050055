// The parameters that several loads have.
#pragma once

#include "agent/common/catalog/describe.h"

namespace latlab::describe {

Parameter loadCpus();
Parameter workerCount();
Parameter busyPercent();
Parameter sizeInMib(const char* help);

} // namespace latlab::describe
