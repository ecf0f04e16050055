#include "core/import/sample_runs.h"

#include "core/util/resources.h"

namespace latlab {

ImportRequest sampleRuns() {
    return {.pasted = resourceText("samples.latlab"), .options = {.tags = {"sample"}}};
}

} // namespace latlab
