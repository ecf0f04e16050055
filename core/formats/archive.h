// The .latlab file, which carries whole runs: gzipped lines of JSON. docs/storage.md has the
// format.
#pragma once

#include "core/lab/whole_run.h"

#include <span>

namespace latlab {

/// A released version is read for ever. New keys need no new version.
inline constexpr int archiveVersion = 1;
/// Unpacked.
inline constexpr std::size_t maxArchiveBytes = std::size_t{2} << 30U;

/// Refuses what could not be read again.
std::string archiveOf(std::span<const WholeRun> runs);

} // namespace latlab
