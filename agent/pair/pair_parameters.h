// The parameters that the tests between two machines share.
#pragma once

#include "agent/common/catalog/common_parameters.h"

namespace latlab::describe {

Parameter peerChoice(const char* help);
Parameter oneCpu(const char* help);
Parameter plantedDelay(const char* help);
Parameter baudChoice(const char* help);
/// The last parameters of such a test.
Parameters pairBasics();

} // namespace latlab::describe
