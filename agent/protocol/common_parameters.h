// The parameters that several tests have, and the checks that go with them.
#pragma once

#include "agent/protocol/describe.h"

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
/// The hold on idle states, and then the sensors.
Parameters surroundings();
/// What ends the list of most tests that have measuring threads.
Parameters threadBasics();

/// Refuses two lengths, and one that is shorter than the setting named `cycle`, if there is that.
void checkLength(const Settings& settings, const char* cycle);
void checkCycles(const Settings& settings);

} // namespace latlab::describe
