// All that tuning can change on an emulated board, to compare before and after.
#pragma once

#include "tests/support/board.h"

namespace latlab::test {

/// Every tunable file, the mounts, the cgroups, and each lasting thread's policy, priority, CPUs
/// and group.
Facts stateOf(const Board& board);

/// Takes what "tune undo" printed.
void checkRestored(const Board& board, const Facts& before, const Json& undone);

} // namespace latlab::test
