// Sample runs, measured on the practice boards. packaging/make-samples measures them again.
#pragma once

#include "core/import/import_request.h"

namespace latlab {

/// Importing them twice adds nothing, since each has its UUID.
ImportRequest sampleRuns();

} // namespace latlab
