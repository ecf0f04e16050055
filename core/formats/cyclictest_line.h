// cyclictest's command line, to and from the timer test's settings.
#pragma once

#include "core/lab/run_request.h"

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
/// What comes before the word cyclictest, such as sudo, and after the command is passed over.
/// Where the line is silent, the settings are cyclictest's defaults and not the lab's.
PastedLine parseCyclictestLine(const std::string& line);

} // namespace latlab
