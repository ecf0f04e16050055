// Times the sections with interrupts off and with preemption off, on a kernel that has events for
// them. They use their own trace instance, so that their many events do not push out wake-ups.
#pragma once

#include "agent/measure/test_plan.h"

namespace latlab::agent {

/// The metric that counts the events of sections that were lost.
inline constexpr const char* lostSectionsMetric = "lost_section_events";

/// Adds a series for each CPU and each kind of section that the kernel reports, and a task that
/// fills them. It takes the plan's next metric.
void addSections(TestPlan& plan, const TraceInstance& probe, const CpuList& cpus,
                 std::int64_t durationNs);

} // namespace latlab::agent
