// The parameters that several tests have, and the checks that go with them.
#pragma once

#include "agent/common/catalog/describe.h"

namespace latlab::describe {

using Parameters = std::vector<Parameter>;
Parameters operator+(Parameters first, const Parameters& second);

Parameter measuredCpus();
Parameter schedulingPolicy();
Parameter realTimePriority(std::int64_t lowest = 1);
Parameter cycleInterval(Nanoseconds initial, Nanoseconds min = std::chrono::microseconds(10),
                        Nanoseconds max = std::chrono::seconds(10));
Parameter runDuration();
Parameter loopCount();
Parameter memoryLock();
Parameter policyFallback();
/// The parameters that disable deep idle states and that record the sensors.
Parameters surroundings(bool keepsCpusAwake = true);
/// The last parameters of most tests that have measuring threads.
Parameters threadBasics();

/// Refuses a duration together with a loop count, and a duration shorter than the setting `cycle`.
void checkLength(const Settings& settings, Key<Nanoseconds> cycle);
void checkCycles(const Settings& settings);

/// For the tests that poll the clock in bursts.
Parameters spinParameters(Nanoseconds threshold, Nanoseconds finest);
void checkSpin(const Settings& settings);

} // namespace latlab::describe
