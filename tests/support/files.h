// Files for the importers, and importing from memory.
#pragma once

#include "core/analysis/figures.h"
#include "core/import/import.h"

namespace latlab::test {

/// Of a file under tests/data.
std::string dataPath(const std::string& name);
std::string dataFile(const std::string& name);

std::string gzipped(const std::string& bytes);

/// The one run in these bytes. Throws if there are more.
Run imported(const std::string& bytes, const ImportOptions& options = {});

bool warns(const Run& run, const std::string& id);

} // namespace latlab::test
