// A few runs that come with the lab, measured on its practice boards. packaging/make-samples
// measures them anew.
#pragma once

#include "core/import/import_request.h"

namespace latlab {

/// Importing them twice adds nothing, since each has its UUID.
ImportRequest sampleRuns();

} // namespace latlab
