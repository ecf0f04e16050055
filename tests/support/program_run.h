// A made-up run of a followed program, for tests of what is said about it.
#pragma once

#include "core/model/run.h"

namespace latlab::test {

/// It has just begun.
Run emptyProgramRun();

/// All of that run. Its thread "control" has priority 80 and a period of 1 ms. One job of 2 ms
/// missed its deadline through `delay`. The only job that was kept took 300 µs and only ran.
Update programUpdate(const JobPart& delay);

} // namespace latlab::test
