// cyclictest's command line, to and from the timer test's settings.
#pragma once

#include "core/model/run_request.h"

namespace latlab {

struct CyclictestLine {
    std::string line;   ///< Empty if cyclictest cannot do this.
    std::string remark; ///< Why not, or what the line leaves out.
};
CyclictestLine cyclictestLine(const RunPlan& plan);

struct PastedLine {
    TypedSettings settings;
    std::vector<std::string> remarks; ///< On what has no counterpart, or may surprise.
};
/// Reads the line as cyclictest would, even where that is surprising. Before the word cyclictest,
/// only the CPUs of taskset or numactl are used. Settings that the line omits get cyclictest's
/// defaults, not the lab's. The target's CPUs are empty if they are not known.
PastedLine parseCyclictestLine(const std::string& line, const CpuList& targetCpus = {});

} // namespace latlab
