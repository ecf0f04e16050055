// Experiments on made-up boards, carried out without any.
#pragma once

#include "core/experiment/experiment.h"
#include "tests/support/samples.h"

namespace latlab::test {

/// Heavy-tailed samples, each much like the one before, with a typical one of this size.
Tally correlatedSamples(Random& random, int count, double scaleNs);

/// Makes all trials that it lacks. Each takes as long as it is planned to, and half a second.
Experiment simulated(Experiment experiment, const std::function<Tally(const Trial&)>& measure);

} // namespace latlab::test
