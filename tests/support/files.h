// Files for the importers, and importing from memory.
#pragma once

#include "core/analysis/statistics.h"
#include "core/import/import.h"

namespace latlab::test {

/// Of a file under tests/data.
std::string dataPath(const std::string& name);
std::string dataFile(const std::string& name);

std::string gzipped(const std::string& bytes);

/// The one run in these bytes. Throws if there are more.
Run imported(const std::string& bytes, const ImportOptions& options = {});

bool warns(const Run& run, const std::string& id);

/// The folder of other people's files, which are no part of the project and may be absent.
std::string corpusFolder();

} // namespace latlab::test
