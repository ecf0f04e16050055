// The .latlab file: whole runs as gzipped lines of JSON. docs/storage.md has the format.
#pragma once

#include "core/model/whole_run.h"

#include <span>

namespace latlab {

/// Throws if the result could not be imported again.
std::string archiveOf(std::span<const WholeRun> runs);

} // namespace latlab
