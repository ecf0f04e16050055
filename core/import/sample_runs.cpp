#include "core/import/sample_runs.h"

#include "core/checks/check_texts.h"

namespace latlab {

ImportRequest sampleRuns() {
    return {.pasted = resourceText("samples.latlab"), .options = {.tags = {"sample"}}};
}

} // namespace latlab
